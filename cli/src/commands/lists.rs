//! `games`, `history` and `leaderboard`.

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use rps_client::GameFilter;
use rps_client::describe::Names;
use rps_client::reports::{GameSummary, HistoryEntry, Standing};
use rps_contract::{Outcome, PhaseName, RoomId, Seat};
use rps_node::IndexScope;
use serde::de::DeserializeOwned;
use serde_json::json;

use crate::Result;
use crate::args::room_id;
use crate::render::bot_names::{BotNames, Named};
use crate::render::games::event_paragraph;
use crate::render::listing::{CsvColumns, ListArgs, Listing};
use crate::session::Session;

const GAME_COLUMNS: &str = "game phase pot winner outcome round score deadline_ms terms player1 \
    player2 invited room joinable committed revealed commitments time_ms";
const HISTORY_COLUMNS: &str = "tx height time_ms sender nonce change balance action.type \
    action.to action.amount action.game action.round action.move action.salt action.commitment \
    action.opponent action.room action.name action.terms events";

/// Parses one of these names, in any case, as the value that has that name in JSON.
fn one_of<T: DeserializeOwned + Clone + Send + Sync + 'static>(
    names: &'static [&str],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(names)
        .try_map(|name| serde_json::from_value::<T>(name.to_lowercase().into()))
}

#[derive(Args)]
pub(crate) struct GamesArgs {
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

impl GamesArgs {
    pub(super) fn run(self, session: &Session) -> Result {
        session.limit_index(IndexScope {
            all_games: true,
            games_by_player: self.player.is_some(),
            ..IndexScope::default()
        });
        let filter = GameFilter {
            phase: self.phase,
            outcome: self.outcome,
            player: self.player.map(|name| session.resolve_account(Some(&name))).transpose()?,
            room: self.room,
            live: self.live,
        };
        let ledger = session.ledger()?;
        let names = session.names();
        let bots = BotNames::of(session);
        let listing = Listing {
            other_fields: json!({}),
            rows_field: "games",
            columns: bots.columns(GAME_COLUMNS, "player1_name player2_name winner_name"),
            header: &["Game", "Phase", "Player 1", "Player 2", "Bet", "Score", "Standing"],
            table_row: &|game: &Named<GameSummary>| game_row(names, &game.row),
            if_empty: "No game matches.",
        };
        listing.print(session.output, self.list, |paging| {
            let page = ledger.games(&filter, paging)?;
            Ok((page.games.into_iter().map(|game| bots.name_game(game)).collect(), page.next))
        })
    }
}

fn game_row(names: &Names, game: &GameSummary) -> Vec<String> {
    let player = |seat| game.player(seat).map(|address| names.of(&address)).unwrap_or_default();
    vec![
        game.game.to_string(),
        game.phase.to_string(),
        player(Seat::One),
        player(Seat::Two),
        game.terms.bet.to_string(),
        game.score.to_string(),
        names.standing(game),
    ]
}

#[derive(Args)]
pub(crate) struct HistoryArgs {
    /// A key's name or an address [default: your key, or --as]
    account: Option<String>,
    #[command(flatten)]
    list: ListArgs,
}

impl HistoryArgs {
    pub(super) fn run(self, session: &Session) -> Result {
        session.limit_index(IndexScope {
            history_prefixes: session.possible_address_prefixes(self.account.as_deref()),
            ..IndexScope::default()
        });
        let address = session.resolve_account(self.account.as_deref())?;
        let ledger = session.ledger()?;
        let listing = Listing {
            other_fields: json!({ "address": address }),
            rows_field: "history",
            columns: CsvColumns::of(HISTORY_COLUMNS),
            header: &["Block", "Game", "Change", "Balance", "What happened"],
            table_row: &|entry| history_row(session.names(), entry),
            if_empty: "Nothing has happened to this account.",
        };
        listing.print(session.output, self.list, |paging| {
            ledger.history(address, paging).map(|page| (page.history, page.next))
        })
    }
}

fn history_row(names: &Names, entry: &HistoryEntry) -> Vec<String> {
    let receipt = &entry.transaction;
    let game = receipt.game().map(|id| id.to_string()).unwrap_or_default();
    let change = if entry.change.0 == 0 { String::new() } else { entry.change.to_string() };
    vec![
        receipt.height.to_string(),
        game,
        change,
        entry.balance.to_string(),
        event_paragraph(names, &receipt.events),
    ]
}

#[derive(Args)]
pub(crate) struct LeaderboardArgs {
    #[command(flatten)]
    list: ListArgs,
}

impl LeaderboardArgs {
    pub(super) fn run(self, session: &Session) -> Result {
        session.limit_index(IndexScope { leaderboard: true, ..IndexScope::default() });
        let ledger = session.ledger()?;
        let bots = BotNames::of(session);
        let listing = Listing {
            other_fields: json!({}),
            rows_field: "leaderboard",
            columns: bots.columns("rank address wins losses draws net", "name"),
            header: &["Rank", "Player", "Won", "Lost", "Drawn", "Net"],
            table_row: &|standing: &Named<Standing>| {
                leaderboard_row(session.names(), &standing.row)
            },
            if_empty: "No game has finished yet.",
        };
        listing.print(session.output, self.list, |paging| {
            let page = ledger.leaderboard(paging)?;
            let rows = page.leaderboard.into_iter().map(|standing| bots.name_standing(standing));
            Ok((rows.collect(), page.next))
        })
    }
}

fn leaderboard_row(names: &Names, standing: &Standing) -> Vec<String> {
    let player = match names.name(&standing.address) {
        Some(name) => name.to_owned(),
        None => standing.address.to_string(),
    };
    vec![
        standing.rank.to_string(),
        player,
        standing.wins.to_string(),
        standing.losses.to_string(),
        standing.draws.to_string(),
        standing.net.to_string(),
    ]
}
