//! Writing matches down as transactions: a block for each round.

use rps_contract::{Action, Hash, Move, RoundId, Seat, Terms};

use super::{Fixture, Play, Transcript};
use crate::Key;
use crate::key::FIXED_HINT;
use crate::planned::{PlannedBlock, Turn};

const BLOCK_MS: u64 = 1_000;

pub(super) struct Scribe<'a> {
    chain_id: Hash,
    keys: &'a [Key],
    terms: Terms,
    nonces: Vec<u64>,
    now_ms: u64,
    blocks: Vec<PlannedBlock>,
    turns: usize,
}

impl<'a> Scribe<'a> {
    pub(super) fn new(chain_id: Hash, keys: &'a [Key], terms: Terms) -> Self {
        Self {
            chain_id,
            keys,
            terms,
            nonces: vec![0; keys.len()],
            now_ms: 0,
            blocks: Vec::new(),
            turns: 0,
        }
    }

    /// How many turns wait to be taken.
    pub(super) fn turns(&self) -> usize {
        self.turns
    }

    pub(super) fn take(&mut self) -> Vec<PlannedBlock> {
        self.turns = 0;
        std::mem::take(&mut self.blocks)
    }

    /// A room's name is the only text that a log can hold.
    pub(super) fn open_rooms(&mut self, names: &[String]) {
        let terms = self.terms;
        self.block(
            names.iter().map(|name| Action::CreateRoom { name: name.clone(), terms }).enumerate(),
        );
    }

    pub(super) fn enter(&mut self, fixture: &Fixture, transcript: &Transcript) {
        let (&Fixture { game, players: [host, guest], .. }, terms) = (fixture, self.terms);
        let opponent = Some(self.keys[guest].address());
        self.block([
            (host, Action::CreateGame { terms, opponent }),
            (guest, Action::JoinGame { game, terms }),
        ]);

        let rounds = transcript.rounds.iter().map(|moves| moves.map(Play::Shows));
        for (round, plays) in (1..).zip(rounds.chain(transcript.broken_round)) {
            let actions = self.round(
                &RoundId { chain_id: self.chain_id, game, round },
                fixture.players,
                plays,
            );
            self.block(actions);
        }
        if transcript.broken_round.is_some() {
            self.now_ms += terms.commit_timeout_ms.max(terms.reveal_timeout_ms);
            let claimant = if transcript.missed_round(Seat::One).is_some() { guest } else { host };
            self.block([(claimant, Action::ClaimTimeout { game })]);
        }
    }

    fn round(&self, id: &RoundId, players: [usize; 2], plays: [Play; 2]) -> Vec<(usize, Action)> {
        let (RoundId { game, round, .. }, mut commits, mut reveals) = (*id, Vec::new(), Vec::new());
        for seat in Seat::BOTH {
            let (Play::Shows(gesture) | Play::Withholds(gesture)) = seat.pick(plays) else {
                continue;
            };
            let (player, key) = (seat.pick(players), &self.keys[seat.pick(players)]);
            let commit =
                Action::CommitMove { game, round, commitment: key.commit(id, gesture, FIXED_HINT) };
            commits.push((player, commit.clone()));
            if seat.other().pick(plays) == Play::Copies {
                commits.push((seat.other().pick(players), commit));
            }
            if seat.pick(plays) == Play::Shows(gesture) {
                reveals.push((player, reveal(key, id, gesture)));
            }
        }
        if commits.len() == 2 {
            commits.append(&mut reveals);
        }
        commits
    }

    fn block(&mut self, actions: impl IntoIterator<Item = (usize, Action)>) {
        let turn = |(player, action): (usize, Action)| {
            self.nonces[player] += 1;
            Turn { player, nonce: self.nonces[player] - 1, action }
        };
        let turns = Vec::from_iter(actions.into_iter().map(turn));
        self.now_ms += BLOCK_MS;
        self.turns += turns.len();
        self.blocks.push(PlannedBlock { time_ms: self.now_ms, turns });
    }
}

fn reveal(key: &Key, id: &RoundId, gesture: Move) -> Action {
    Action::RevealMove {
        game: id.game,
        gesture: gesture.into(),
        salt: id.salt(key.secret(), &FIXED_HINT),
    }
}
