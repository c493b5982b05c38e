//! Which reads a partly indexed log can answer. Any other is an error, and never an incomplete
//! answer.

use rps_client::{Code, Error, GameFilter};
use rps_contract::{Address, GameId, PhaseName};

/// What to index of a log, since indexing all of it costs more than verifying it does.
///
/// The status, the accounts, the rooms and the list of live games are always indexed. The default
/// scope has no more than those.
#[derive(Clone, Debug, Default)]
pub struct IndexScope {
    /// Where every game stands, finished ones too. A dry run needs this.
    pub all_games: bool,
    /// With `all_games`: finding a player's finished games.
    pub games_by_player: bool,
    /// One game, with its events.
    pub game: Option<GameId>,
    /// One block, with its transactions.
    pub block: Option<u64>,
    /// The transactions whose hashes start with these bytes.
    pub transaction_prefix: Option<Vec<u8>>,
    /// The history of each account whose address starts with any of these.
    pub history_prefixes: Vec<Vec<u8>>,
    /// The leaderboard.
    pub leaderboard: bool,
}

/// What one read needs, beyond what is always indexed.
#[derive(Clone, Copy, Debug)]
pub(super) enum Need<'a> {
    GameSummary(GameId),
    GameEvents(GameId),
    Games(&'a GameFilter),
    DryRun,
    Block(u64),
    TransactionsStartingWith(&'a [u8]),
    History(Address),
    Leaderboard,
    WholeLog,
}

impl IndexScope {
    pub(super) fn covers(&self, need: Need<'_>) -> bool {
        match need {
            Need::GameSummary(id) => self.all_games || self.game == Some(id),
            Need::GameEvents(id) => self.game == Some(id),
            Need::Games(filter) => self.covers_games(filter),
            Need::DryRun => self.all_games,
            // The genesis is always kept.
            Need::Block(height) => height == 0 || self.block == Some(height),
            Need::TransactionsStartingWith(bytes) => {
                self.transaction_prefix.as_ref().is_some_and(|prefix| bytes.starts_with(prefix))
            }
            Need::History(address) => {
                self.history_prefixes.iter().any(|prefix| address.0.starts_with(prefix))
            }
            Need::Leaderboard => self.leaderboard,
            Need::WholeLog => false,
        }
    }

    fn covers_games(&self, filter: &GameFilter) -> bool {
        let only_live =
            filter.live || filter.phase.is_some_and(|phase| phase != PhaseName::Complete);
        let covers_player = filter.player.is_none() || self.games_by_player;
        only_live || (self.all_games && covers_player)
    }

    pub(super) fn check(&self, need: Need<'_>) -> Result<(), Error> {
        if self.covers(need) {
            return Ok(());
        }
        let message = "the log was indexed only in part, and not for this: \
                       `rps import` restores it as a ledger that answers everything";
        Err(Error::new(Code::NotIndexed, message))
    }
}
