//! Signing one step's actions as a batch, and handling the result of each.

use std::time::Duration;

use rps_contract::{Action, Context, GameId, RefusalCode};

use super::Player;
use super::due::DueAction;
use crate::reports::TxReport;
use crate::{Code, Error, View};

/// The most transactions that a node takes in one request.
pub(super) const MAX_BATCH: usize = 1_000;

/// One action of a batch.
struct BatchItem<'a> {
    action: &'a Action,
    /// The player's game that it is for, or `None` if it joins a new one.
    game: Option<GameId>,
}

/// Orders a batch: any entry into a room, then the moves, then the joins.
///
/// Entering a room twice would open two games. So an entry takes the very next nonce, where a
/// second try either collides with the first or comes after its game is seen.
fn arrange<'a>(due: &'a [DueAction], joins: &'a [Action]) -> Vec<BatchItem<'a>> {
    let new_games = joins.iter().map(|action| BatchItem { action, game: None });
    let (mut batch, offer_joins): (Vec<_>, Vec<_>) =
        new_games.partition(|item| matches!(item.action, Action::EnterRoom { .. }));
    batch.extend(due.iter().map(|due| BatchItem { action: &due.action, game: Some(due.game) }));
    batch.extend(offer_joins);
    batch.truncate(MAX_BATCH);
    batch
}

impl Player<'_> {
    /// Sends the actions as one batch, and returns whether any landed.
    pub(super) fn send(
        &mut self,
        view: &View,
        read_at: Duration,
        due: &[DueAction],
        joins: &[Action],
    ) -> Result<bool, Error> {
        let batch = arrange(due, joins);
        let actions = batch.iter().map(|item| item.action.clone()).collect();
        let results = self.sign_and_submit(view, read_at, actions)?;

        let mut any_landed = false;
        let mut first_error = None;
        for (item, result) in batch.iter().zip(results) {
            any_landed |= result.is_ok();
            if let Err(error) = self.handle_result(item.game, result) {
                first_error.get_or_insert(error);
            }
        }
        match first_error {
            // It is no outage if something landed, or if the node has only yet to decide.
            Some(error) if !any_landed && error.typed_code() != Code::Pending => Err(error),
            _ => Ok(any_landed),
        }
    }

    /// `game` is as in [`BatchItem`]. A refusal is noted, and any other error is returned.
    fn handle_result(
        &mut self,
        game: Option<GameId>,
        result: Result<TxReport, Error>,
    ) -> Result<(), Error> {
        let error = match result {
            Ok(receipt) => {
                if let Some(id) = game.or(receipt.game()) {
                    self.tracked.entry(id).or_default().refusals = 0;
                }
                return Ok(());
            }
            Err(error) => error,
        };
        let Some(id) = game else { return self.handle_failed_join(error) };
        let tracked = self.tracked.entry(id).or_default();
        if !error.is_refused() {
            return Err(error);
        }
        // A bad nonce is the fault of an earlier action in the batch, and not of this game.
        if error.refusal() != Some(RefusalCode::BadNonce) {
            tracked.refusals += 1;
        }
        Ok(())
    }

    /// Signs `actions` with consecutive nonces, and sends them. `read_at` is when `view` was read.
    pub(super) fn sign_and_submit(
        &self,
        view: &View,
        read_at: Duration,
        actions: Vec<Action>,
    ) -> Result<Vec<Result<TxReport, Error>>, Error> {
        if actions.is_empty() {
            return Ok(Vec::new());
        }
        // The expiry counts from now, since a person may have thought for longer than a transaction
        // lasts.
        let elapsed_ms = self.timer.since(read_at).as_secs().saturating_mul(1_000);
        let context =
            Context { chain_id: view.chain_id, now_ms: view.time_ms.saturating_add(elapsed_ms) };
        let mut batch = Vec::with_capacity(actions.len());
        for (offset, action) in (0..).zip(actions) {
            let nonce = view.account.nonce.saturating_add(offset);
            batch.push(self.key.authorize(&context, nonce, action));
        }
        self.arena.submit_all(&batch)
    }
}
