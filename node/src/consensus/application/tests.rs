//! Tests of the application, with the test in the engine's role.

use rps_client::{Clock, Ledger};
use rps_contract::{
    Amount, Commitment, Context, GameId, Move, Salt, SignedTransaction, Terms, compute_hash,
};
use rps_simulator::{Genesis, Simulator};
use tendermint_proto::v0_38::abci::{
    RequestCheckTx, RequestFinalizeBlock, RequestPrepareProposal, ResponseFinalizeBlock,
};

use super::*;
use crate::consensus::mempool::wake_up_call;

/// An application, and a simulator on the same genesis to compare it with.
struct TestValidator {
    app: Application,
    simulator: Simulator,
    alice: Key,
    bob: Key,
    home: tempfile::TempDir,
}

impl TestValidator {
    fn new() -> Self {
        Self::with_policy(RestPolicy::WhenIdle)
    }

    fn with_policy(rest_policy: RestPolicy) -> Self {
        let alice = Key::named("alice");
        let bob = Key::named("bob");
        let home = tempfile::tempdir().unwrap();
        let balances = [(alice.address(), Amount(1_000)), (bob.address(), Amount(1_000))];
        let genesis = Genesis::new(Hash([1; 32]), balances).unwrap();
        let ledger =
            LocalLedger::from_genesis(home.path(), &genesis, Clock::Consensus, None).unwrap();
        let app = Application::new(&ledger, rest_policy, watch::Sender::default()).unwrap();
        Self { app, simulator: Simulator::from_genesis(genesis), alice, bob, home }
    }

    fn sign(&self, key: &Key, nonce: u64, action: Action) -> Vec<u8> {
        let context = Context { chain_id: self.simulator.head().chain_id, now_ms: 0 };
        key.authorize(&context, nonce, action).to_bytes()
    }

    /// A transfer from Alice to Bob.
    fn payment(&self, nonce: u64, units: u64) -> Vec<u8> {
        self.sign(
            &self.alice,
            nonce,
            Action::Transfer { to: self.bob.address(), amount: Amount(units) },
        )
    }

    fn finalize(&self, seconds: i64, txs: &[Vec<u8>]) -> ResponseFinalizeBlock {
        let height = self.app.height() as i64 + 1;
        let time = Some(Timestamp { seconds, nanos: 0 });
        let txs = txs.iter().cloned().map(Into::into).collect();
        self.app.finalize_block(&RequestFinalizeBlock { txs, height, time, ..Default::default() })
    }

    fn finalize_and_commit(&self, seconds: i64, txs: &[Vec<u8>]) {
        self.finalize(seconds, txs);
        self.app.commit();
    }

    /// The result code of `CheckTx`.
    fn check(&self, tx: Vec<u8>) -> u32 {
        self.app.check_transactions(&[RequestCheckTx { tx: tx.into(), r#type: 0 }])[0].code
    }

    fn propose(&self, txs: &[Vec<u8>], max_tx_bytes: i64) -> Vec<Vec<u8>> {
        let txs = txs.iter().cloned().map(Into::into).collect();
        let proposal = self.app.prepare_proposal(&RequestPrepareProposal {
            txs,
            max_tx_bytes,
            ..Default::default()
        });
        proposal.txs.into_iter().map(Into::into).collect()
    }
}

#[test]
fn a_refused_transaction_in_a_decided_block_gets_a_stable_code_and_no_place_in_ours() {
    let mut validator = TestValidator::new();
    let mut forged = validator.payment(1, 1);
    *forged.last_mut().unwrap() ^= 1;
    let txs = [
        b"junk".to_vec(),
        validator.payment(0, 5),
        validator.payment(0, 5),
        forged,
        validator.payment(1, 5_000),
    ];
    let decided = validator.finalize(100, &txs);
    assert_eq!(
        decided.tx_results.iter().map(|result| result.code).collect::<Vec<_>>(),
        [1, 0, 5, 2, 7]
    );
    validator.simulator.submit(SignedTransaction::from_bytes(&txs[1]).unwrap()).unwrap();
    assert_eq!(decided.app_hash, validator.simulator.head().hash.0[..]);
}

#[test]
fn nothing_is_kept_before_commit_and_info_tells_what_is() {
    let validator = TestValidator::new();
    let decided = validator.finalize(100, &[validator.payment(0, 5)]);
    assert_eq!(validator.app.info().last_block_height, 0);
    assert_eq!(validator.finalize(100, &[validator.payment(0, 5)]), decided);
    validator.app.commit();
    let ledger = LocalLedger::open(validator.home.path()).unwrap();
    let restarted =
        Application::new(&ledger, RestPolicy::WhenIdle, watch::Sender::default()).unwrap();
    let info = restarted.info();
    assert_eq!(info.last_block_height, 1);
    assert_eq!(info.last_block_app_hash, decided.app_hash);
}

#[test]
fn checking_takes_consecutive_nonces_and_starts_again_at_each_commit() {
    let validator = TestValidator::new();
    let offers = [(0, 1), (1, 1), (1, 1), (1, 2)];
    assert_eq!(
        offers.map(|(nonce, units)| validator.check(validator.payment(nonce, units))),
        [0, 0, 0, 5]
    );
    validator.finalize_and_commit(100, &[validator.payment(0, 1)]);
    assert_eq!([2, 1].map(|nonce| validator.check(validator.payment(nonce, 1))), [5, 0]);
}

#[test]
fn time_follows_the_engine_by_at_most_three_seconds_a_block() {
    let validator = TestValidator::new();
    let times = [1_000, 1_002, 9_000, 8_000, 8_001].map(|seconds| {
        validator.finalize_and_commit(seconds, &[]);
        validator.app.read_or_halt(Database::head).time_ms
    });
    assert_eq!(times, [0, 2_000, 5_000, 5_000, 6_000]);
}

#[test]
fn a_proposal_is_filtered_and_capped_with_commits_first() {
    let validator = TestValidator::new();
    let terms = Terms::new(Amount(1));
    let game = GameId(1);
    let create = validator.sign(&validator.alice, 0, Action::CreateGame { terms, opponent: None });
    validator.finalize_and_commit(
        100,
        &[create, validator.sign(&validator.bob, 0, Action::JoinGame { game, terms })],
    );
    let commit = |key: &Key, nonce| {
        let digest = compute_hash(Move::Rock, &Salt(key.address().0.into()));
        let commitment = Commitment::Portable { digest };
        validator.sign(key, nonce, Action::CommitMove { game, round: 1, commitment })
    };
    let payment = validator.payment(1, 1);
    let alice_commit = commit(&validator.alice, 2);
    let bob_commit = commit(&validator.bob, 1);
    let mempool = [
        payment.clone(),
        b"junk".to_vec(),
        alice_commit.clone(),
        validator.payment(9, 1),
        bob_commit.clone(),
    ];
    assert_eq!(validator.propose(&mempool, 1 << 20), [bob_commit.clone(), payment, alice_commit]);
    assert_eq!(validator.propose(&mempool, 200), [bob_commit]);
}

#[test]
fn a_replica_refuses_local_writes() {
    let validator = TestValidator::new();
    let ledger = LocalLedger::open(validator.home.path()).unwrap();
    let claim = Action::ClaimTimeout { game: GameId(1) };
    assert_eq!(ledger.send(&validator.alice, claim).unwrap_err().code(), "read_only");
    assert_eq!(ledger.advance_time(1).unwrap_err().code(), "read_only");
}

#[test]
fn a_storage_failure_stops_the_node_and_is_never_answered() {
    let validator = TestValidator::new();
    validator.finalize(100, &[validator.payment(0, 5)]);
    let database = rusqlite::Connection::open(validator.home.path().join("ledger.db")).unwrap();
    database.execute_batch("DROP TABLE history").unwrap();
    let app = validator.app.clone();
    let commit = thread::spawn(move || app.commit());
    while validator.app.inner.status.borrow().failure.is_none() {
        assert!(!commit.is_finished());
        thread::yield_now();
    }
    assert_eq!(validator.app.info().last_block_height, 0);
}

#[test]
fn the_app_hash_stands_still_exactly_while_no_deadline_lies_ahead() {
    let validator = TestValidator::new();
    let mut terms = Terms::new(Amount(1));
    terms.join_timeout_ms = Some(10_000);
    let offer = validator.sign(&validator.alice, 1, Action::CreateGame { terms, opponent: None });
    let mut last_hash = validator.app.info().last_block_app_hash;
    let mut changes = |seconds, txs: &[Vec<u8>]| {
        let hash = validator.finalize(seconds, txs).app_hash;
        validator.app.commit();
        assert_eq!(validator.app.info().last_block_app_hash, hash);
        let has_changed = hash != last_hash;
        last_hash = hash;
        has_changed
    };
    assert!(!changes(0, &[]));
    assert!(changes(1, &[validator.payment(0, 5)]));
    assert!(!changes(2, &[]));
    assert!(!changes(3, &[validator.payment(7, 5)]));
    assert!(changes(4, &[offer]));
    // The offer can be joined at 14 s, and the block of 15 s is the first in which it has ended.
    let later = [7, 10, 13, 14, 15, 16, 17].map(|seconds| changes(seconds, &[]));
    assert_eq!(later, [true, true, true, true, true, false, false]);
    assert!(!validator.app.is_block_due());
}

#[test]
fn the_app_hash_of_a_first_version_network_is_always_its_head() {
    let validator = TestValidator::with_policy(RestPolicy::Never);
    for seconds in 0..3 {
        let hash = validator.finalize(seconds, &[]).app_hash;
        validator.app.commit();
        assert_eq!(hash, validator.app.read_or_halt(Database::head).hash.0[..]);
    }
    assert!(validator.app.is_block_due());
}

#[test]
fn a_wake_up_call_lasts_until_its_height_is_past_and_is_never_proposed() {
    let validator = TestValidator::new();
    validator.finalize_and_commit(100, &[]);
    assert_eq!([0, 1, 2, 3].map(|height| validator.check(wake_up_call(height))), [1, 0, 0, 1]);
    assert!(validator.propose(&[wake_up_call(1)], 1 << 20).is_empty());
    assert!(!validator.app.has_waiting_transactions());
}

#[test]
fn what_a_lost_engine_held_no_longer_counts() {
    let validator = TestValidator::new();
    assert_eq!([1, 2].map(|units| validator.check(validator.payment(0, units))), [0, 5]);
    validator.app.reset_mempool();
    assert_eq!(validator.check(validator.payment(0, 2)), 0);
}
