//! A remote ledger as an arena: each node is heard, and none is waited for long.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use rps_contract::{Address, GameId, PhaseName, RoomId, SignedTransaction};

use super::nodes::{FIRST_WAIT, Surveyed, answered};
use super::quorum::Verdict;
use super::transport::Call;
use super::{GameQuery, RemoteLedger};
use crate::lock::lock;
use crate::reports::{AccountReport, GameList, GameReport, GameSummary, RoomReport, TxReport};
use crate::{Arena, Code, Error, ErrorKind, GameFilter, Paging, View};

/// A million live games on one key, or a node that makes them up.
const MAX_PAGES: usize = 1_000;
/// A player cannot wait long on a node's say-so, since a deadline may be 10 s away.
const LONGEST_PAUSE: Duration = Duration::from_secs(5);
/// A node that has no room for long requests still takes so many transactions in one.
const SHORT_BATCH: usize = 32;

/// What one node says of a player.
pub(super) struct Witness {
    pub(super) surveyed: Surveyed,
    account: AccountReport,
    games: BTreeMap<GameId, GameSummary>,
}

impl RemoteLedger {
    /// Each node's status, and the player's account there.
    pub(super) fn witnesses(&self, player: Address, wait: Duration) -> Result<Vec<Witness>, Error> {
        let (surveyed, call) =
            (self.nodes.survey(wait)?, Call::get(&format!("/v1/accounts/{player}"), ()));
        let calls = Vec::from_iter(surveyed.iter().map(|surveyed| (surveyed.node, call.clone())));
        let mut accounts = BTreeMap::from_iter(answered(self.nodes.ask(&calls, wait))?);
        let witness = |surveyed: Surveyed| {
            Some(Witness {
                account: accounts.remove(&surveyed.node)?,
                surveyed,
                games: BTreeMap::new(),
            })
        };
        Ok(surveyed.into_iter().filter_map(witness).collect())
    }

    /// The view without its games.
    pub(super) fn outline(&self, witnesses: &[Witness]) -> Result<View, Error> {
        let vouched =
            |count: fn(&Witness) -> u64| self.nodes.quorum.vouched(witnesses.iter().map(count));
        let nonce = vouched(|witness| witness.account.nonce);
        let witness = witnesses
            .iter()
            .find(|witness| witness.account.nonce == nonce)
            .ok_or_else(Error::busy)?;
        Ok(View {
            chain_id: witness.surveyed.status.chain_id,
            height: vouched(|witness| witness.surveyed.status.height),
            time_ms: vouched(|witness| witness.surveyed.status.time_ms),
            account: witness.account.clone(),
            games: Vec::new(),
            unconfirmed: BTreeSet::new(),
        })
    }

    /// Pages through the player's live games on each node, until a quorum has shown them all.
    fn with_games(&self, player: Address, witnesses: Vec<Witness>) -> Result<Vec<Witness>, Error> {
        let page = |cursor| {
            Call::get(
                "/v1/games",
                GameQuery {
                    filter: GameFilter::live_games_of(player),
                    paging: Paging::LARGEST.at(cursor),
                },
            )
        };
        let mut unfinished = BTreeMap::from_iter(
            witnesses.into_iter().map(|witness| (witness.surveyed.node, witness)),
        );
        let (mut calls, mut finished) =
            (Vec::from_iter(unfinished.keys().map(|&node| (node, page(None)))), Vec::new());
        for _ in 0..MAX_PAGES {
            let lists = match answered::<GameList>(
                self.nodes.ask(&std::mem::take(&mut calls), self.nodes.brief_wait()),
            ) {
                Err(_) if !finished.is_empty() => break,
                lists => lists?,
            };
            for (node, list) in lists {
                let games = list.games.into_iter().filter(|game| game.seat_of(player).is_some());
                unfinished.entry(node).and_modify(|witness| {
                    witness.games.extend(games.map(|game| (game.game, game)))
                });
                match list.next {
                    Some(next) => calls.push((node, page(Some(next)))),
                    None => finished.extend(unfinished.remove(&node)),
                }
            }
            if calls.is_empty() || finished.len() >= self.nodes.quorum.needed {
                break;
            }
        }
        Ok(finished)
    }

    /// Adds a game to the view as a quorum shows it, or failing that, as the furthest node does.
    fn weigh(&self, id: GameId, witnesses: &[Witness], asked_at: Duration, view: &mut View) {
        let (quorum, now, mut doubts) =
            (self.nodes.quorum, self.nodes.timer.now(), lock(&self.doubts));
        let shown: Vec<&GameSummary> =
            witnesses.iter().filter_map(|witness| witness.games.get(&id)).collect();
        let agreed = quorum.agreed(&shown).map(|place| shown[place]);
        let running = || witnesses.iter().filter(|witness| !witness.surveyed.is_frozen);
        let furthest = running()
            .filter_map(|witness| witness.games.get(&id))
            .max_by_key(|game| game.progress());
        let is_over = witnesses.len() - shown.len() >= quorum.needed;
        let Some(game) = agreed.or(furthest.filter(|_| !is_over)) else { return };
        let game = GameSummary { time_ms: view.time_ms, ..game.clone() };
        let is_safe = if agreed.is_some() || running().count() >= quorum.needed {
            doubts.heard(&game, agreed.is_some(), now);
            agreed.is_some()
        } else {
            doubts.relents(&game, asked_at, now)
        };
        view.unconfirmed.extend((!is_safe && game.phase == PhaseName::Reveal).then_some(id));
        view.games.push(game);
    }
}

/// A refusal that too few nodes give may be false, and must not end anyone's play.
fn heeded<T>((result, is_vouched): Verdict<T>) -> Result<T, Error> {
    result.map_err(|why| if is_vouched { as_outage(why) } else { Error::new(Code::Pending, why) })
}

/// Whatever goes wrong at a node, its player must go on trying: only the rules' word is final.
fn as_outage(error: Error) -> Error {
    if error.is_refused() || error.is_transient() {
        error
    } else {
        Error::new(Code::Network, error)
    }
}

impl Arena for RemoteLedger {
    fn view(&self, player: Address) -> Result<View, Error> {
        self.nodes.timer.sleep(self.nodes.pause_asked_for().min(LONGEST_PAUSE));
        let asked_at = self.nodes.timer.now();
        let witnesses = self.witnesses(player, self.nodes.brief_wait());
        let mut witnesses = witnesses
            .and_then(|witnesses| self.with_games(player, witnesses))
            .map_err(|error| match error {
                // Only at the start, when nothing is at stake.
                _ if error.kind() == ErrorKind::Usage && self.nodes.is_unmet() => error,
                _ => Error::new(Code::Network, error),
            })?;
        // Without a quorum that runs, it is more likely that the chain has halted, and the rest lie.
        let running = witnesses.iter().filter(|witness| !witness.surveyed.is_frozen).count();
        witnesses
            .retain(|witness| !witness.surveyed.is_frozen || running < self.nodes.quorum.needed);
        let mut view = self.outline(&witnesses)?;
        if self.nodes.is_single() {
            view.games.extend(
                witnesses.into_iter().flat_map(|witness| witness.games.into_values().rev()),
            );
            return Ok(view);
        }
        let ids =
            BTreeSet::from_iter(witnesses.iter().flat_map(|witness| witness.games.keys().copied()));
        ids.into_iter().rev().for_each(|id| self.weigh(id, &witnesses, asked_at, &mut view));
        Ok(view)
    }

    fn await_block(&self, height: u64) -> Result<(), Error> {
        self.nodes.await_block(height).map_err(as_outage)
    }

    /// A player who believes that a game is over walks away from it, so that takes a quorum.
    fn game_since(&self, game: GameId, height: u64) -> Result<GameReport, Error> {
        let calls =
            self.nodes.for_all(&Call::get(&format!("/v1/games/{game}"), [("from", height)]));
        let reports = answered::<GameReport>(self.nodes.ask(&calls, self.nodes.brief_wait()))
            .map_err(as_outage)?;
        let shown = Vec::from_iter(reports.iter().map(|(_, report)| &report.summary));
        let agreed = self.nodes.quorum.agreed(&shown);
        let place = agreed.or((0..shown.len()).max_by_key(|&place| shown[place].progress()));
        let (_, report) = reports.into_iter().nth(place.unwrap_or(0)).ok_or_else(Error::busy)?;
        let now = self.nodes.timer.now();
        if report.summary.outcome.is_some()
            && !lock(&self.doubts).accepts_ending(game, agreed.is_some(), now)
        {
            return Err(Error::new(
                Code::Pending,
                format!("too few nodes say that game {game} is over"),
            ));
        }
        Ok(report)
    }

    /// The elected node alone is asked, since a false offer cannot be joined.
    fn offers(&self, paging: Paging) -> Result<GameList, Error> {
        let query = GameQuery { filter: GameFilter::in_phase(PhaseName::Waiting), paging };
        let (call, wait) = (Call::get("/v1/games", query), self.nodes.brief_wait());
        let answer = self.nodes.ask(&[(self.nodes.elected(wait)?, call)], wait).pop();
        answer.map_or_else(|| Err(Error::busy()), |(_, answer)| answer.map_err(as_outage))
    }

    /// A room that is gone or closed ends a bot's play, so that takes a quorum too.
    fn find_room(&self, room: RoomId) -> Result<RoomReport, Error> {
        let calls = self.nodes.for_all(&Call::get(&format!("/v1/rooms/{room}"), ()));
        let answers = self.nodes.ask::<RoomReport>(&calls, self.nodes.brief_wait());
        let answers = Vec::from_iter(answers.iter().map(|(_, answer)| answer));
        match self.nodes.quorum.best(&answers, |room| (room.terms, room.closed)) {
            (Ok(report), false) if report.closed => {
                Err(Error::new(Code::Pending, format!("too few nodes agree on room {room}")))
            }
            verdict => heeded(verdict),
        }
    }

    fn submit_all(
        &self,
        batch: &[SignedTransaction],
    ) -> Result<Vec<Result<TxReport, Error>>, Error> {
        let send = |batch| self.broadcast(batch, FIRST_WAIT).into_iter().map(heeded);
        let mut results: Vec<_> = send(batch).collect();
        let is_busy = |result: &Result<_, Error>| {
            result.as_ref().is_err_and(|why| why.typed_code() == Code::Busy)
        };
        if batch.len() > SHORT_BATCH && results.iter().all(is_busy) {
            let pieces = batch.chunks(SHORT_BATCH).flat_map(send);
            for (place, result) in pieces.enumerate().take_while(|(_, result)| result.is_ok()) {
                results[place] = result;
            }
        }
        Ok(results)
    }
}
