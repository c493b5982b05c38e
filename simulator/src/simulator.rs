//! A whole ledger in one object, for tests.

use std::sync::Arc;
use std::time::Duration;
use std::{fmt, io};

use rps_contract::{
    Action, Amount, Context, Event, Game, GameId, Hash, Move, Phase, Refusal, RoundId, Salt,
    SignedTransaction, Terms,
};

use crate::key::FIXED_HINT;
use crate::log::{Format, LogWriter};
use crate::{
    Block, Genesis, Head, Key, PendingBlock, Receipt, SimulatorError, State, Verified, dry_run,
};

/// A ledger in memory, with a clock that moves only when told. Each transaction is its own block.
#[derive(Clone)]
pub struct Simulator {
    genesis: Arc<Genesis>,
    head: Head,
    state: State,
    blocks: Vec<Arc<(Block, Vec<Receipt>)>>,
}

/// Shows the head alone, so that a failed assertion stays readable.
impl fmt::Debug for Simulator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Simulator").field("head", &self.head).finish_non_exhaustive()
    }
}

/// A [`Simulator`] as it once was: state, nonces, blocks and time.
#[derive(Clone, Debug)]
pub struct Snapshot(Simulator);

type Sent = Result<Receipt, SimulatorError>;

impl Simulator {
    /// A ledger at time 0 on which these keys hold these balances.
    pub fn new<'a>(
        accounts: impl IntoIterator<Item = (&'a Key, Amount)>,
    ) -> Result<Self, SimulatorError> {
        let balances = accounts.into_iter().map(|(key, amount)| (key.address(), amount));
        Ok(Self::from_genesis(Genesis::new(Hash([0; 32]), balances)?))
    }

    /// A ledger at time 0.
    pub fn from_genesis(genesis: Genesis) -> Self {
        let head = genesis.head();
        let state = State::new(&genesis);
        Self { genesis: Arc::new(genesis), head, state, blocks: Vec::new() }
    }

    /// Signs `action` with the key's next nonce, and sends it.
    pub fn send(&mut self, key: &Key, action: Action) -> Sent {
        self.submit(self.sign(key, action))
    }

    /// Signs `action` with the key's next nonce, and sends nothing.
    pub fn sign(&self, key: &Key, action: Action) -> SignedTransaction {
        key.authorize(&self.context(), self.state.account(&key.address()).nonce, action)
    }

    /// Checks a signed transaction, and seals it into a block if it is accepted.
    pub fn submit(&mut self, signed: SignedTransaction) -> Sent {
        let mut pending = PendingBlock::new(self.head, self.head.time_ms)?;
        let receipt = pending.push(&self.state, Verified::new(signed)?)?.clone();
        self.keep(pending);
        Ok(receipt)
    }

    /// The events that `action` would have. Nothing is kept.
    pub fn dry_run(&self, key: &Key, action: &Action) -> Result<Vec<Event>, SimulatorError> {
        Ok(dry_run(&self.state, &self.context(), &key.address(), action)?)
    }

    /// Moves the clock forward by whole milliseconds, with an empty block.
    pub fn advance(&mut self, by: Duration) -> Result<(), SimulatorError> {
        let by_ms = u64::try_from(by.as_millis()).unwrap_or(u64::MAX);
        self.keep(PendingBlock::new(self.head, self.head.time_ms.saturating_add(by_ms))?);
        Ok(())
    }

    /// Remembers everything, for [`Simulator::revert`].
    pub fn snapshot(&self) -> Snapshot {
        Snapshot(self.clone())
    }

    /// Goes back to a snapshot, which stays usable.
    pub fn revert(&mut self, snapshot: &Snapshot) {
        self.clone_from(&snapshot.0);
    }

    /// Offers a game to anyone.
    pub fn create(&mut self, key: &Key, terms: Terms) -> Result<GameId, SimulatorError> {
        let receipt = self.send(key, Action::CreateGame { terms, opponent: None })?;
        receipt.events.iter().find_map(Event::game).ok_or(SimulatorError::Corrupt)
    }

    /// Joins a game on its own terms.
    pub fn join(&mut self, key: &Key, game: GameId) -> Sent {
        self.send(key, Action::JoinGame { game, terms: self.game(game)?.terms })
    }

    /// Makes a bound commitment in the current round.
    pub fn commit(&mut self, key: &Key, game: GameId, gesture: Move) -> Sent {
        let round = self.round_id(game)?;
        let commitment = key.commit(&round, gesture, FIXED_HINT);
        self.send(key, Action::CommitMove { game, round: round.round, commitment })
    }

    /// Opens the key's bound commitment.
    pub fn reveal(&mut self, key: &Key, game: GameId) -> Sent {
        let round = self.round_id(game)?;
        let found = self.game(game)?;
        let opening = match (found.phase, found.seat_of(&key.address())) {
            (Phase::Reveal { commitments, .. }, Some(seat)) => {
                key.open(&round, &seat.pick(commitments))
            }
            _ => None,
        };
        // With nothing to open, any reveal gets the contract to say why.
        let (gesture, salt) = opening.unwrap_or((Move::Rock, Salt(Vec::new())));
        self.send(key, Action::RevealMove { game, gesture: gesture.into(), salt })
    }

    /// What the key's account can spend.
    pub fn balance(&self, key: &Key) -> Amount {
        self.state.account(&key.address()).balance
    }

    /// The game, or the refusal `no_such_game`.
    pub fn game(&self, game: GameId) -> Result<&Game, SimulatorError> {
        Ok(self.state.game(game).ok_or(Refusal::NoSuchGame { game })?)
    }

    /// Every account, game and room.
    pub fn state(&self) -> &State {
        &self.state
    }

    /// The chain id, and the height, hashes and time of the last block.
    pub fn head(&self) -> Head {
        self.head
    }

    /// Writes the whole ledger as a log.
    pub fn export(&self, out: impl io::Write, format: Format) -> io::Result<()> {
        let mut writer = LogWriter::new(out, format, &self.genesis)?;
        for (block, _) in self.blocks_from(1) {
            writer.block(block)?;
        }
        writer.finish()
    }

    /// Each block from `height` on, with its receipts.
    pub fn blocks_from(&self, height: u64) -> impl Iterator<Item = (&Block, &[Receipt])> {
        let skipped = usize::try_from(height.saturating_sub(1)).unwrap_or(usize::MAX);
        self.blocks.iter().skip(skipped).map(|kept| (&kept.0, &kept.1[..]))
    }

    pub(crate) fn context(&self) -> Context {
        Context { chain_id: self.head.chain_id, now_ms: self.head.time_ms }
    }

    fn round_id(&self, game: GameId) -> Result<RoundId, SimulatorError> {
        let round = self.game(game)?.phase.play().map_or(1, |play| play.round);
        Ok(RoundId { chain_id: self.head.chain_id, game, round })
    }

    fn keep(&mut self, pending: PendingBlock) {
        let sealed = pending.seal();
        self.state.commit(&sealed.writes);
        self.head = sealed.head;
        self.blocks.push(Arc::new((sealed.block, sealed.receipts)));
    }
}
