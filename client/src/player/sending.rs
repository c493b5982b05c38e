//! Signing one step's actions as a batch, and taking in what became of each.

use std::time::Duration;

use rps_contract::{Action, Context, RefusalCode};

use super::Player;
use super::due::Due;
use crate::reports::TxReport;
use crate::{Code, Error, View};

/// The most that a node takes in one request.
pub(super) const MAX_BATCH: usize = 1_000;

impl Player<'_> {
    /// Returns whether anything landed.
    ///
    /// Entering a room twice would open two games. So an entry takes the very next nonce, where a
    /// second try either meets the first or sees its game, and it goes before the moves.
    pub(super) fn send(
        &mut self,
        view: &View,
        seen_at: Duration,
        due: &[Due],
        seats: &[Action],
    ) -> Result<bool, Error> {
        let (entries, joins): (Vec<_>, Vec<_>) =
            seats.iter().partition(|seat| matches!(seat, Action::EnterRoom { .. }));
        let moves = due.iter().map(|due| (Some(due.game), &due.action));
        let unseated = |action| (None, action);
        let batch = Vec::from_iter(
            entries
                .into_iter()
                .map(unseated)
                .chain(moves)
                .chain(joins.into_iter().map(unseated))
                .take(MAX_BATCH),
        );
        let results =
            self.submit(view, seen_at, batch.iter().map(|(_, action)| (*action).clone()))?;
        let (mut landed, mut failure) = (false, Ok(()));
        for ((game, _), result) in batch.into_iter().zip(results) {
            landed |= result.is_ok();
            let followed = game
                .or(result.as_ref().ok().and_then(TxReport::game))
                .map(|id| self.followed.entry(id).or_default());
            match (result, followed) {
                (Ok(_), followed) => followed.into_iter().for_each(|game| game.refusals = 0),
                (Err(why), None) => failure = failure.and(self.note_unseated(why)),
                (Err(why), Some(game)) if why.is_refused() => {
                    game.refusals += u32::from(why.refusal() != Some(RefusalCode::BadNonce))
                }
                (Err(why), Some(_)) => failure = failure.and(Err(why)),
            }
        }
        // A transaction that a node has yet to decide on is no outage.
        failure
            .or_else(
                |why| if landed || why.typed_code() == Code::Pending { Ok(()) } else { Err(why) },
            )
            .map(|()| landed)
    }

    pub(super) fn submit(
        &self,
        view: &View,
        seen_at: Duration,
        actions: impl Iterator<Item = Action>,
    ) -> Result<Vec<Result<TxReport, Error>>, Error> {
        // A person may have thought for longer than a transaction lasts.
        let thought_ms = self.timer.since(seen_at).as_secs().saturating_mul(1_000);
        let context =
            Context { chain_id: view.chain_id, now_ms: view.time_ms.saturating_add(thought_ms) };
        let signed = (0..).zip(actions).map(|(place, action)| {
            self.key.authorize(&context, view.account.nonce.saturating_add(place), action)
        });
        match &Vec::from_iter(signed)[..] {
            [] => Ok(Vec::new()),
            batch => self.arena.submit_all(batch),
        }
    }
}
