//! Restricting a generated action to what the Aptos Move game has.

use rps_contract::{Amount, GameId, Terms};

use super::portable::{PortableCommitment, PortableCommitments};
use super::random::RandomDigits;
use super::tables::BETS;
use crate::proof::reference::ReferenceModel;
use crate::scenario::accounts::AccountIndex;
use crate::scenario::step::{CommitSource, Intent, RevealSource};

/// Random values to put in place of the parts of an action that the Move game lacks.
pub(super) struct Replacements<'a> {
    commitment: &'a PortableCommitment,
    /// Whether a commit that copies another one is left as a copy.
    keeps_copy: bool,
    bet: Amount,
}

impl<'a> Replacements<'a> {
    pub(super) fn draw(random: &mut RandomDigits, portable: &'a PortableCommitments) -> Self {
        Self {
            commitment: portable.pick_for_move_game(random),
            keeps_copy: random.one_in(2),
            bet: Amount(random.pick(&BETS)),
        }
    }

    /// An action of the Move game that is as close to `intent` as possible.
    pub(super) fn restrict(
        &self,
        sender: AccountIndex,
        intent: Intent,
        model: &ReferenceModel,
    ) -> Intent {
        match intent {
            Intent::Join { game, .. } => Intent::Join { game, expected_bet: None },
            Intent::Commit { game, source, .. } => {
                let source = match source {
                    CommitSource::CopyOf(_) if self.keeps_copy => source,
                    _ => CommitSource::Portable(self.commitment.digest),
                };
                Intent::Commit { game, source, round: None }
            }
            Intent::Reveal { game, source: RevealSource::CommitBy(_) } => {
                Intent::Reveal { game, source: self.commitment.reveal_source() }
            }
            Intent::Reveal { .. } | Intent::Claim { .. } | Intent::Cancel { .. } => intent,
            Intent::Create { terms, .. } => create_or_cancel(sender, terms.bet, model),
            Intent::Transfer { .. }
            | Intent::CreateRoom { .. }
            | Intent::UpdateRoom { .. }
            | Intent::CloseRoom { .. }
            | Intent::Enter { .. } => create_or_cancel(sender, self.bet, model),
        }
    }
}

/// In the Move game an account has one game at a time, so one that has a game tries to cancel it.
fn create_or_cancel(sender: AccountIndex, bet: Amount, model: &ReferenceModel) -> Intent {
    match live_game_created_by(sender, model) {
        Some(game) => Intent::Cancel { game },
        None => Intent::Create { terms: Terms::new(bet), opponent: None },
    }
}

fn live_game_created_by(account: AccountIndex, model: &ReferenceModel) -> Option<GameId> {
    model
        .games_with_ids()
        .find(|(_, game)| game.players[0] == account && game.outcome.is_none())
        .map(|(id, _)| id)
}
