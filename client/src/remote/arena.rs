//! The remote ledger as a player's [`Arena`]. Every node is asked, and none is waited for long.

use std::collections::BTreeSet;
use std::time::Duration;

use rps_contract::{Address, GameId, PhaseName, RoomId, SignedTransaction};

use super::node_view::NodeView;
use super::nodes::{INITIAL_TIMEOUT, successes};
use super::quorum::BestAnswer;
use super::transport::NodeRequest;
use super::{GameQuery, RemoteLedger};
use crate::lock::lock;
use crate::reports::{GameList, GameReport, GameSummary, RoomReport, TxReport};
use crate::{Arena, Code, Error, ErrorKind, GameFilter, Paging, View};

/// A player obeys `Retry-After` only for this long, since a deadline may be 10 s away.
const MAX_REQUESTED_PAUSE: Duration = Duration::from_secs(5);
/// A node that is too busy for long requests still takes a batch of this many transactions.
const SHORT_BATCH_LEN: usize = 32;

impl Arena for RemoteLedger {
    fn view(&self, player: Address) -> Result<View, Error> {
        self.nodes.timer.sleep(self.nodes.requested_pause().min(MAX_REQUESTED_PAUSE));
        let requested_at = self.nodes.timer.now();
        let mut node_views = self
            .read_node_views(player, self.nodes.player_timeout())
            .and_then(|node_views| self.add_live_games(player, node_views))
            .map_err(|error| self.view_error(error))?;

        // Frozen nodes are ignored only if a quorum is running. Otherwise it is more likely that
        // the chain has halted, and that the nodes whose clocks run are lying.
        if running(&node_views).count() >= self.nodes.quorum.size {
            node_views.retain(|node_view| !node_view.node.is_frozen);
        }

        let mut view = self.view_without_games(&node_views)?;
        if self.nodes.is_single() {
            for node_view in node_views {
                view.games.extend(node_view.games.into_values().rev());
            }
            return Ok(view);
        }
        lock(&self.quorum_waits).follow_chain(view.chain_id);
        let ids: BTreeSet<GameId> =
            node_views.iter().flat_map(|node_view| node_view.games.keys().copied()).collect();
        for id in ids.into_iter().rev() {
            self.add_game(&mut view, id, &node_views, requested_at);
        }
        Ok(view)
    }

    fn await_block(&self, height: u64) -> Result<(), Error> {
        self.nodes.await_block(height).map_err(transient_unless_refused)
    }

    /// A player stops following a game that it believes to be over, so that takes a quorum.
    fn game_since(&self, game: GameId, height: u64) -> Result<GameReport, Error> {
        let request = NodeRequest::get(&format!("/v1/games/{game}"), [("from", height)]);
        let results = self.nodes.request_all::<GameReport>(&request, self.nodes.player_timeout());
        let reports = successes(results).map_err(transient_unless_refused)?;

        let summaries: Vec<_> = reports.values().map(|report| &report.summary).collect();
        let agreed = self.nodes.quorum.latest_agreed(&summaries);
        let latest = (0..summaries.len()).max_by_key(|&index| summaries[index].progress());
        let report = agreed
            .or(latest)
            .and_then(|index| reports.into_values().nth(index))
            .ok_or_else(Error::busy)?;

        if report.summary.outcome.is_some() {
            let now = self.nodes.timer.now();
            let mut waits = lock(&self.quorum_waits);
            if agreed.is_none() && !waits.should_accept_ending_anyway(game, now) {
                let message = format!("too few nodes say that game {game} is over");
                return Err(Error::new(Code::Pending, message));
            }
            waits.forget(game);
        }
        Ok(report)
    }

    /// Only the preferred node is asked, since a false offer cannot be joined.
    fn offers(&self, paging: Paging) -> Result<GameList, Error> {
        let query = GameQuery { filter: GameFilter::in_phase(PhaseName::Waiting), paging };
        let timeout = self.nodes.player_timeout();
        let node = self.nodes.preferred_node(timeout)?;
        let request = NodeRequest::get("/v1/games", query).to_node(node);
        // Unlike `request_one`, this limits the whole exchange to `timeout` if there are several
        // nodes.
        let mut results = self.nodes.request_each(&[request], timeout);
        let result = results.remove(&node).ok_or_else(Error::busy)?;
        result.map_err(transient_unless_refused)
    }

    /// A room that is gone or closed ends a bot's play, so that takes a quorum too.
    fn find_room(&self, room: RoomId) -> Result<RoomReport, Error> {
        let request = NodeRequest::get(&format!("/v1/rooms/{room}"), ());
        let results = self.nodes.request_all::<RoomReport>(&request, self.nodes.player_timeout());
        let answers: Vec<_> = results.values().collect();
        let best = self.nodes.quorum.best_answer(&answers, |report| (report.terms, report.closed));
        if !best.has_quorum && best.result.as_ref().is_ok_and(|report| report.closed) {
            return Err(Error::new(Code::Pending, format!("too few nodes agree on room {room}")));
        }
        result_for_player(best)
    }

    fn submit_all(
        &self,
        batch: &[SignedTransaction],
    ) -> Result<Vec<Result<TxReport, Error>>, Error> {
        let submit =
            |batch| self.broadcast(batch, INITIAL_TIMEOUT).into_iter().map(result_for_player);
        let mut results: Vec<_> = submit(batch).collect();
        if batch.len() > SHORT_BATCH_LEN && results.iter().all(is_busy) {
            // The iterator is lazy, so no short batch is sent after one in which something failed.
            let retried = batch.chunks(SHORT_BATCH_LEN).flat_map(submit);
            for (index, result) in retried.enumerate() {
                if result.is_err() {
                    break;
                }
                results[index] = result;
            }
        }
        Ok(results)
    }
}

impl RemoteLedger {
    /// A usage error stops a player only at the start, when nothing is at stake. Any other failure
    /// to read a view is reported as an outage.
    fn view_error(&self, error: Error) -> Error {
        if error.kind() == ErrorKind::Usage && !self.nodes.is_chain_known() {
            return error;
        }
        Error::new(Code::Network, error)
    }

    /// Adds a game to `view` as a quorum shows it, or else as the most advanced running node does.
    /// If it is not safe to reveal in it yet, it is also listed as unconfirmed.
    fn add_game(
        &self,
        view: &mut View,
        id: GameId,
        node_views: &[NodeView],
        requested_at: Duration,
    ) {
        let quorum = self.nodes.quorum;
        let now = self.nodes.timer.now();
        let mut waits = lock(&self.quorum_waits);

        let summaries: Vec<&GameSummary> =
            node_views.iter().filter_map(|node_view| node_view.games.get(&id)).collect();
        let agreed = quorum.latest_agreed(&summaries).map(|index| summaries[index]);
        let quorum_omits_game = node_views.len() - summaries.len() >= quorum.size;
        if agreed.is_none() && quorum_omits_game {
            return;
        }
        let latest = running(node_views)
            .filter_map(|node_view| node_view.games.get(&id))
            .max_by_key(|game| game.progress());
        let Some(game) = agreed.or(latest) else { return };
        let game = GameSummary { time_ms: view.time_ms, ..game.clone() };

        let may_reveal = if agreed.is_some() {
            waits.record_agreement(&game, now);
            true
        } else if running(node_views).count() >= quorum.size {
            waits.record_enough_answers(game.game);
            false
        } else {
            waits.should_reveal_anyway(&game, requested_at, now)
        };
        if game.phase == PhaseName::Reveal && !may_reveal {
            view.unconfirmed.insert(id);
        }
        view.games.push(game);
    }
}

/// The views of the nodes that are not frozen.
fn running(node_views: &[NodeView]) -> impl Iterator<Item = &NodeView> {
    node_views.iter().filter(|node_view| !node_view.node.is_frozen)
}

fn is_busy(result: &Result<TxReport, Error>) -> bool {
    result.as_ref().is_err_and(|error| error.typed_code() == Code::Busy)
}

/// A refusal that too few nodes give may be false and must not end play, so it becomes `pending`.
fn result_for_player<T>(answer: BestAnswer<T>) -> Result<T, Error> {
    match answer.result {
        Ok(value) => Ok(value),
        Err(error) if answer.has_quorum => Err(transient_unless_refused(error)),
        Err(error) => Err(Error::new(Code::Pending, error)),
    }
}

/// Whatever goes wrong at a node, a player must keep trying. Only a refusal by the rules is final.
fn transient_unless_refused(error: Error) -> Error {
    if error.is_refused() || error.is_transient() {
        error
    } else {
        Error::new(Code::Network, error)
    }
}
