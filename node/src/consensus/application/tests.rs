use rps_client::Clock;
use rps_contract::{Amount, Context, GameId, Move, SignedTransaction, Terms};
use rps_simulator::{Genesis, Simulator};
use tendermint_proto::v0_38::abci::{
    RequestCheckTx, RequestFinalizeBlock, RequestPrepareProposal, ResponseFinalizeBlock,
};

use super::*;

/// An application, and a simulator on the same genesis that signs transactions for it.
struct Bench {
    app: Application,
    twin: Simulator,
    alice: Key,
    bob: Key,
    home: tempfile::TempDir,
}

impl Bench {
    fn new() -> Self {
        Self::of(true)
    }

    fn of(may_rest: bool) -> Self {
        let (alice, bob, home) =
            (Key::named("alice"), Key::named("bob"), tempfile::tempdir().unwrap());
        let genesis =
            Genesis::new(Hash([1; 32]), [&alice, &bob].map(|key| (key.address(), Amount(1_000))))
                .unwrap();
        let ledger =
            LocalLedger::from_genesis(home.path(), &genesis, Clock::Consensus, None).unwrap();
        let app = Application::new(&ledger, may_rest, watch::Sender::default()).unwrap();
        Self { app, twin: Simulator::from_genesis(genesis), alice, bob, home }
    }

    fn sign(&self, key: &Key, nonce: u64, action: Action) -> Vec<u8> {
        key.authorize(&Context { chain_id: self.twin.head().chain_id, now_ms: 0 }, nonce, action)
            .to_bytes()
    }

    fn payment(&self, nonce: u64, units: u64) -> Vec<u8> {
        self.sign(
            &self.alice,
            nonce,
            Action::Transfer { to: self.bob.address(), amount: Amount(units) },
        )
    }

    fn finalize(&self, seconds: i64, txs: &[Vec<u8>]) -> ResponseFinalizeBlock {
        let (height, time) = (self.app.height() as i64 + 1, Some(Timestamp { seconds, nanos: 0 }));
        let txs = txs.iter().cloned().map(Into::into).collect();
        self.app.finalize_block(&RequestFinalizeBlock { txs, height, time, ..Default::default() })
    }

    fn decide(&self, seconds: i64, txs: &[Vec<u8>]) {
        self.finalize(seconds, txs);
        self.app.commit();
    }

    fn check(&self, tx: Vec<u8>) -> u32 {
        self.app.check_all(&[RequestCheckTx { tx: tx.into(), r#type: 0 }])[0].code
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
    let mut bench = Bench::new();
    let mut forged = bench.payment(1, 1);
    *forged.last_mut().unwrap() ^= 1;
    let txs = [
        b"junk".to_vec(),
        bench.payment(0, 5),
        bench.payment(0, 5),
        forged,
        bench.payment(1, 5_000),
    ];
    let decided = bench.finalize(100, &txs);
    assert_eq!(
        decided.tx_results.iter().map(|result| result.code).collect::<Vec<_>>(),
        [1, 0, 5, 2, 7]
    );
    bench.twin.submit(SignedTransaction::from_bytes(&txs[1]).unwrap()).unwrap();
    assert_eq!(decided.app_hash, bench.twin.head().hash.0[..]);
}

#[test]
fn nothing_is_kept_before_commit_and_info_tells_what_is() {
    let bench = Bench::new();
    let decided = bench.finalize(100, &[bench.payment(0, 5)]);
    assert_eq!(bench.app.info().last_block_height, 0);
    assert_eq!(bench.finalize(100, &[bench.payment(0, 5)]), decided);
    bench.app.commit();
    let restarted = Application::new(
        &LocalLedger::open(bench.home.path()).unwrap(),
        true,
        watch::Sender::default(),
    )
    .unwrap();
    let info = restarted.info();
    assert_eq!((info.last_block_height, info.last_block_app_hash), (1, decided.app_hash));
}

#[test]
fn checking_takes_consecutive_nonces_and_starts_again_at_each_commit() {
    let bench = Bench::new();
    let offers = [(0, 1), (1, 1), (1, 1), (1, 2)];
    assert_eq!(offers.map(|(nonce, units)| bench.check(bench.payment(nonce, units))), [0, 0, 0, 5]);
    bench.decide(100, &[bench.payment(0, 1)]);
    assert_eq!([2, 1].map(|nonce| bench.check(bench.payment(nonce, 1))), [5, 0]);
}

#[test]
fn time_follows_the_engine_by_at_most_three_seconds_a_block() {
    let bench = Bench::new();
    let times = [1_000, 1_002, 9_000, 8_000, 8_001].map(|seconds| {
        bench.decide(seconds, &[]);
        bench.app.read(Database::head).time_ms
    });
    assert_eq!(times, [0, 2_000, 5_000, 5_000, 6_000]);
}

#[test]
fn a_proposal_is_filtered_and_capped_with_commits_first() {
    let (bench, terms, game) = (Bench::new(), Terms::new(Amount(1)), GameId(1));
    let create = bench.sign(&bench.alice, 0, Action::CreateGame { terms, opponent: None });
    bench.decide(100, &[create, bench.sign(&bench.bob, 0, Action::JoinGame { game, terms })]);
    let commit = |key: &Key, nonce| {
        let digest =
            rps_contract::compute_hash(Move::Rock, &rps_contract::Salt(key.address().0.into()));
        bench.sign(
            key,
            nonce,
            Action::CommitMove {
                game,
                round: 1,
                commitment: rps_contract::Commitment::Portable { digest },
            },
        )
    };
    let (payment, alices, bobs) =
        (bench.payment(1, 1), commit(&bench.alice, 2), commit(&bench.bob, 1));
    let mempool =
        [payment.clone(), b"junk".to_vec(), alices.clone(), bench.payment(9, 1), bobs.clone()];
    assert_eq!(bench.propose(&mempool, 1 << 20), [bobs.clone(), payment, alices]);
    assert_eq!(bench.propose(&mempool, 200), [bobs]);
}

#[test]
fn a_replica_refuses_local_writes() {
    use crate::Ledger;
    let bench = Bench::new();
    let ledger = LocalLedger::open(bench.home.path()).unwrap();
    let claim = Action::ClaimTimeout { game: GameId(1) };
    assert_eq!(ledger.send(&bench.alice, claim).unwrap_err().code(), "read_only");
    assert_eq!(ledger.advance_time(1).unwrap_err().code(), "read_only");
}

#[test]
fn a_storage_failure_stops_the_node_and_is_never_answered() {
    let bench = Bench::new();
    bench.finalize(100, &[bench.payment(0, 5)]);
    let database = rusqlite::Connection::open(bench.home.path().join("ledger.db")).unwrap();
    database.execute_batch("DROP TABLE history").unwrap();
    let app = bench.app.clone();
    let commit = thread::spawn(move || app.commit());
    while bench.app.0.pulse.borrow().failure.is_none() {
        assert!(!commit.is_finished());
        thread::yield_now();
    }
    assert_eq!(bench.app.info().last_block_height, 0);
}

#[test]
fn the_app_hash_stands_still_exactly_while_no_deadline_lies_ahead() {
    let (bench, mut terms) = (Bench::new(), Terms::new(Amount(1)));
    terms.join_timeout_ms = Some(10_000);
    let offer = bench.sign(&bench.alice, 1, Action::CreateGame { terms, opponent: None });
    let mut last = bench.app.info().last_block_app_hash;
    let mut changes = |seconds, txs: &[Vec<u8>]| {
        let hash = bench.finalize(seconds, txs).app_hash;
        bench.app.commit();
        assert_eq!(bench.app.info().last_block_app_hash, hash);
        std::mem::replace(&mut last, hash.clone()) != hash
    };
    assert!(!changes(0, &[]) && changes(1, &[bench.payment(0, 5)]) && !changes(2, &[]));
    assert!(!changes(3, &[bench.payment(7, 5)]) && changes(4, &[offer]));
    // The offer can be joined at 14 s, and the block of 15 s is the first in which it has ended.
    let later = [7, 10, 13, 14, 15, 16, 17].map(|seconds| changes(seconds, &[]));
    assert_eq!(later, [true, true, true, true, true, false, false]);
    assert!(!bench.app.is_block_due());
}

#[test]
fn the_app_hash_of_a_first_version_network_is_always_its_head() {
    let bench = Bench::of(false);
    for seconds in 0..3 {
        let hash = bench.finalize(seconds, &[]).app_hash;
        bench.app.commit();
        assert_eq!(hash, bench.app.read(Database::head).hash.0[..]);
    }
    assert!(bench.app.is_block_due());
}

#[test]
fn a_wake_up_call_lasts_until_its_height_is_past_and_is_never_proposed() {
    let (bench, call) = (Bench::new(), crate::consensus::mempool::wake_up_call);
    bench.decide(100, &[]);
    assert_eq!([0, 1, 2, 3].map(|height| bench.check(call(height))), [1, 0, 0, 1]);
    assert!(bench.propose(&[call(1)], 1 << 20).is_empty() && !bench.app.has_work());
}

#[test]
fn what_a_lost_engine_held_no_longer_counts() {
    let bench = Bench::new();
    assert_eq!([1, 2].map(|units| bench.check(bench.payment(0, units))), [0, 5]);
    bench.app.forget_mempool();
    assert_eq!(bench.check(bench.payment(0, 2)), 0);
}
