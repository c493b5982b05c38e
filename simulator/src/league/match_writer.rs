//! Turning the transcripts of matches into planned transactions, with a block for each round.

use std::mem;

use rps_contract::{Action, Hash, RoundId, Seat, Terms};

use super::schedule::ScheduledMatch;
use super::transcript::{MatchTranscript, RoundAction};
use crate::Key;
use crate::key::FIXED_HINT;
use crate::planned::{PlannedBlock, PlannedTransaction};

const BLOCK_MS: u64 = 1_000;

/// An action, and the index of its sender's key.
struct PlayerAction {
    player: usize,
    action: Action,
}

pub(super) struct MatchWriter<'a> {
    chain_id: Hash,
    keys: &'a [Key],
    terms: Terms,
    /// The next nonce of each key.
    nonces: Vec<u64>,
    now_ms: u64,
    /// The blocks written since they were last taken.
    blocks: Vec<PlannedBlock>,
    transaction_count: usize,
}

impl<'a> MatchWriter<'a> {
    pub(super) fn new(chain_id: Hash, keys: &'a [Key], terms: Terms) -> Self {
        Self {
            chain_id,
            keys,
            terms,
            nonces: vec![0; keys.len()],
            now_ms: 0,
            blocks: Vec::new(),
            transaction_count: 0,
        }
    }

    /// How many transactions the blocks hold that have not been taken yet.
    pub(super) fn transaction_count(&self) -> usize {
        self.transaction_count
    }

    pub(super) fn take_blocks(&mut self) -> Vec<PlannedBlock> {
        self.transaction_count = 0;
        mem::take(&mut self.blocks)
    }

    /// Has each player open a room under their name, which is the only text that a log can hold.
    pub(super) fn write_names(&mut self, names: &[String]) {
        let terms = self.terms;
        let create_rooms = names.iter().enumerate().map(|(player, name)| PlayerAction {
            player,
            action: Action::CreateRoom { name: name.clone(), terms },
        });
        self.write_block(create_rooms);
    }

    pub(super) fn write_match(&mut self, fixture: &ScheduledMatch, transcript: &MatchTranscript) {
        let game = fixture.game;
        let terms = self.terms;
        let [creator, joiner] = fixture.players;
        let opponent = Some(self.keys[joiner].address());
        self.write_block([
            PlayerAction { player: creator, action: Action::CreateGame { terms, opponent } },
            PlayerAction { player: joiner, action: Action::JoinGame { game, terms } },
        ]);

        let completed =
            transcript.completed_rounds.iter().map(|moves| moves.map(RoundAction::Shows));
        for (round, plays) in (1..).zip(completed.chain(transcript.timed_out_round)) {
            let round_id = RoundId { chain_id: self.chain_id, game, round };
            let actions = self.round_actions(&round_id, fixture.players, plays);
            self.write_block(actions);
        }

        if transcript.timed_out_round.is_some() {
            self.now_ms += terms.commit_timeout_ms.max(terms.reveal_timeout_ms);
            let player = if transcript.is_late(Seat::One) { joiner } else { creator };
            self.write_block([PlayerAction { player, action: Action::ClaimTimeout { game } }]);
        }
    }

    /// The commits of one round, and then its reveals if both seats have committed.
    fn round_actions(
        &self,
        round_id: &RoundId,
        players: [usize; 2],
        plays: [RoundAction; 2],
    ) -> Vec<PlayerAction> {
        let RoundId { game, round, .. } = *round_id;
        let mut commits = Vec::new();
        let mut reveals = Vec::new();
        for seat in Seat::BOTH {
            let play = seat.pick(plays);
            let (RoundAction::Shows(gesture) | RoundAction::Withholds(gesture)) = play else {
                continue;
            };
            let player = seat.pick(players);
            let key = &self.keys[player];
            let commitment = key.commit(round_id, gesture, FIXED_HINT);
            let commit = Action::CommitMove { game, round, commitment };
            commits.push(PlayerAction { player, action: commit.clone() });
            if seat.other().pick(plays) == RoundAction::Copies {
                commits.push(PlayerAction { player: seat.other().pick(players), action: commit });
            }
            if matches!(play, RoundAction::Shows(_)) {
                let salt = round_id.salt(key.secret(), &FIXED_HINT);
                let reveal = Action::RevealMove { game, gesture: gesture.into(), salt };
                reveals.push(PlayerAction { player, action: reveal });
            }
        }
        let both_committed = commits.len() == 2;
        let mut actions = commits;
        if both_committed {
            actions.extend(reveals);
        }
        actions
    }

    fn write_block(&mut self, actions: impl IntoIterator<Item = PlayerAction>) {
        let transactions: Vec<_> =
            actions.into_iter().map(|action| self.assign_nonce(action)).collect();
        self.now_ms += BLOCK_MS;
        self.transaction_count += transactions.len();
        self.blocks.push(PlannedBlock { time_ms: self.now_ms, transactions });
    }

    fn assign_nonce(
        &mut self,
        PlayerAction { player, action }: PlayerAction,
    ) -> PlannedTransaction {
        let nonce = self.nonces[player];
        self.nonces[player] += 1;
        PlannedTransaction { player, nonce, action }
    }
}
