//! `games`, `history` and `leaderboard`.

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use rps_client::GameFilter;
use rps_contract::{PhaseName, RoomId, Seat};

use crate::args::{PageArgs, room_id};
use crate::output::Report;
use crate::session::Session;
use crate::{Result, present};

fn phase() -> impl TypedValueParser<Value = PhaseName> {
    let names = PossibleValuesParser::new(["waiting", "commit", "reveal", "complete"]);
    names.try_map(|name| serde_json::from_value::<PhaseName>(name.to_lowercase().into()))
}

#[derive(Args)]
pub(crate) struct Games {
    /// Only games in this phase
    #[arg(long, value_parser = phase(), ignore_case = true)]
    phase: Option<PhaseName>,
    /// Only games that are not complete
    #[arg(long)]
    live: bool,
    /// Only games of this account
    #[arg(long, value_name = "ACCOUNT")]
    player: Option<String>,
    /// Only games of this room
    #[arg(long, value_parser = room_id)]
    room: Option<RoomId>,
    #[command(flatten)]
    page: PageArgs,
}

impl Games {
    pub(super) fn run(self, session: &Session) -> Result {
        let mut filter = GameFilter::default();
        (filter.phase, filter.live, filter.room) = (self.phase, self.live, self.room);
        filter.player = self.player.map(|name| session.account(Some(&name))).transpose()?;
        let list = session.ledger()?.games(&filter, self.page.paging())?;
        let names = session.names();
        let rows = list.games.iter().map(|game| {
            let [one, two] = Seat::BOTH
                .map(|seat| game.player(seat).map(|player| names.of(&player)).unwrap_or_default());
            vec![
                game.game.to_string(),
                game.phase.to_string(),
                one,
                two,
                game.terms.bet.to_string(),
                game.score.to_string(),
                names.standing(game),
            ]
        });
        let table = present::table(
            &["Game", "Phase", "Player 1", "Player 2", "Bet", "Score", "Standing"],
            rows,
            "No game matches.",
        );
        Ok(Report::new(&list).lines(table).hints(present::next_page(list.next)))
    }
}

#[derive(Args)]
pub(crate) struct History {
    /// A key's name or an address [default: the signer]
    account: Option<String>,
    #[command(flatten)]
    page: PageArgs,
}

impl History {
    pub(super) fn run(self, session: &Session) -> Result {
        let address = session.account(self.account.as_deref())?;
        let list = session.ledger()?.history(address, self.page.paging())?;
        let rows = list.history.iter().map(|entry| {
            let (receipt, change) =
                (&entry.transaction, Some(entry.change).filter(|change| change.0 != 0));
            let [game, change] =
                [receipt.game().map(|id| id.to_string()), change.map(|change| change.to_string())]
                    .map(Option::unwrap_or_default);
            vec![
                receipt.height.to_string(),
                game,
                change,
                entry.balance.to_string(),
                present::paragraph(session.names(), &receipt.events),
            ]
        });
        let table = present::table(
            &["Block", "Game", "Change", "Balance", "What happened"],
            rows,
            "Nothing has happened to this account.",
        );
        Ok(Report::new(serde_json::json!({ "address": address }))
            .with(&list)
            .lines(table)
            .hints(present::next_page(list.next)))
    }
}

#[derive(Args)]
pub(crate) struct Leaderboard {
    #[command(flatten)]
    page: PageArgs,
}

impl Leaderboard {
    pub(super) fn run(self, session: &Session) -> Result {
        let list = session.ledger()?.leaderboard(self.page.paging())?;
        let rows = list.leaderboard.iter().map(|row| {
            let [rank, wins, losses, draws] =
                [row.rank, row.wins, row.losses, row.draws].map(|count| count.to_string());
            let player =
                session.names().name(&row.address).map_or(row.address.to_string(), str::to_owned);
            vec![rank, player, wins, losses, draws, row.net.to_string()]
        });
        let table = present::table(
            &["Rank", "Player", "Won", "Lost", "Drawn", "Net"],
            rows,
            "No game has finished yet.",
        );
        Ok(Report::new(&list).lines(table).hints(present::next_page(list.next)))
    }
}
