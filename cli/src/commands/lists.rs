//! `games`, `history` and `leaderboard`.

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use rps_client::GameFilter;
use rps_client::reports::{GameSummary, HistoryEntry, Standing};
use rps_contract::{Outcome, PhaseName, RoomId, Seat};
use rps_node::IndexScope;
use serde::de::DeserializeOwned;
use serde_json::json;

use crate::Result;
use crate::args::room_id;
use crate::render::listing::{Columns, ListArgs, Listing};
use crate::render::present;
use crate::session::Session;

/// One of these names, in any case.
fn one_of<T: DeserializeOwned + Clone + Send + Sync + 'static>(
    names: &'static [&str],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(names)
        .try_map(|name| serde_json::from_value::<T>(name.to_lowercase().into()))
}

#[derive(Args)]
pub(crate) struct Games {
    /// Only games in this phase
    #[arg(long, value_parser = one_of::<PhaseName>(&["waiting", "commit", "reveal", "complete"]), ignore_case = true)]
    phase: Option<PhaseName>,
    /// Only games that ended in this way
    #[arg(long, value_parser = one_of::<Outcome>(&["won", "draw", "forfeit", "abandoned", "cancelled"]), ignore_case = true)]
    outcome: Option<Outcome>,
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
    list: ListArgs,
}

impl Games {
    pub(super) fn run(self, session: &Session) -> Result {
        session.index_only(IndexScope {
            all_games: true,
            games_by_player: self.player.is_some(),
            ..IndexScope::default()
        });
        let mut filter = GameFilter::default();
        (filter.phase, filter.live, filter.room) = (self.phase, self.live, self.room);
        filter.outcome = self.outcome;
        filter.player = self.player.map(|name| session.account(Some(&name))).transpose()?;
        let (ledger, names) = (session.ledger()?, session.names());
        let row = |game: &GameSummary| {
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
        };
        let listing = Listing {
            about: json!({}),
            name: "games",
            columns: Columns::of(
                "game phase pot winner outcome round score deadline_ms terms player1 player2 invited room \
                 joinable committed revealed commitments time_ms",
            ),
            header: &["Game", "Phase", "Player 1", "Player 2", "Bet", "Score", "Standing"],
            row: &row,
            if_empty: "No game matches.",
        };
        listing.show(session.output, self.list, |paging| {
            ledger.games(&filter, paging).map(|list| (list.games, list.next))
        })
    }
}

#[derive(Args)]
pub(crate) struct History {
    /// A key's name or an address [default: the signer]
    account: Option<String>,
    #[command(flatten)]
    list: ListArgs,
}

impl History {
    pub(super) fn run(self, session: &Session) -> Result {
        session.index_only(IndexScope {
            history_prefixes: session.might_mean(self.account.as_deref()),
            ..IndexScope::default()
        });
        let (address, ledger) = (session.account(self.account.as_deref())?, session.ledger()?);
        let row = |entry: &HistoryEntry| {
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
        };
        let listing = Listing {
            about: json!({ "address": address }),
            name: "history",
            columns: Columns::of(
                "tx height time_ms sender nonce change balance action.type action.to action.amount action.game \
                 action.round action.move action.salt action.commitment action.opponent action.room action.name \
                 action.terms events",
            ),
            header: &["Block", "Game", "Change", "Balance", "What happened"],
            row: &row,
            if_empty: "Nothing has happened to this account.",
        };
        listing.show(session.output, self.list, |paging| {
            ledger.history(address, paging).map(|list| (list.history, list.next))
        })
    }
}

#[derive(Args)]
pub(crate) struct Leaderboard {
    #[command(flatten)]
    list: ListArgs,
}

impl Leaderboard {
    pub(super) fn run(self, session: &Session) -> Result {
        session.index_only(IndexScope { leaderboard: true, ..IndexScope::default() });
        let ledger = session.ledger()?;
        let row = |row: &Standing| {
            let [rank, wins, losses, draws] =
                [row.rank, row.wins, row.losses, row.draws].map(|count| count.to_string());
            let player =
                session.names().name(&row.address).map_or(row.address.to_string(), str::to_owned);
            vec![rank, player, wins, losses, draws, row.net.to_string()]
        };
        let listing = Listing {
            about: json!({}),
            name: "leaderboard",
            columns: Columns::of("rank address wins losses draws net"),
            header: &["Rank", "Player", "Won", "Lost", "Drawn", "Net"],
            row: &row,
            if_empty: "No game has finished yet.",
        };
        listing.show(session.output, self.list, |paging| {
            ledger.leaderboard(paging).map(|list| (list.leaderboard, list.next))
        })
    }
}
