//! The parts of the benchmark that must be as quick as what they measure. `run.py` calls them.

mod crowd;

use std::error::Error;
use std::fs::File;
use std::hint::black_box;
use std::path::PathBuf;
use std::thread;
use std::time::{Duration, Instant};

use clap::Parser;
use rayon::prelude::*;
use rps_client::Arena;
use rps_contract::{
    Action, Amount, Context, GameId, Hash, Hint, Move, RoundId, SignedTransaction, Terms,
};
use rps_node::{Ledger, RemoteLedger};
use rps_simulator::log::{Format, LogWriter};
use rps_simulator::{Genesis, Key, PendingBlock, Simulator, Verified};
use serde_json::{Value, json};
use solana_ed25519::ed_sigs::{Signature, VerificationKeyBytes, batch};

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

const PLAYERS: usize = 100;
const CONNECTIONS: usize = 4;
const BATCH: usize = 500;

#[derive(Parser)]
enum Tool {
    /// Only verifies and hashes, for 1,000 keys in batches of 4,096
    Floor { count: usize },
    /// Writes a log of transfers in which no key signs twice
    DistinctKeys { count: usize, out: PathBuf },
    /// Prints the secret of a simulated player
    Secret { name: String },
    /// Sends signed transfers to a node in batches of this size
    Batches { url: String, count: usize, size: usize },
    /// Has a simulated player offer so many games for one unit, with these timeouts
    Offers { url: String, name: String, count: u64, timeout_s: u64 },
    /// Plays game 1 of a new node, through 1,000 drawn rounds
    LongMatch { url: String },
    /// Has so many spectators or spammers press on a node
    Crowd { url: String, kind: crowd::Kind, members: u32, seconds: u64 },
    /// Has 100 players play through a node at once, a transaction at a time
    Players { url: String, games_each: usize },
}

fn main() -> Result<()> {
    let figures = match Tool::parse() {
        Tool::Floor { count } => floor(count),
        Tool::DistinctKeys { count, out } => distinct_keys(count, File::create(out)?),
        Tool::Secret { name } => Ok(json!(*Key::named(&name).to_text())),
        Tool::Batches { url, count, size } => batches(&url, count, size),
        Tool::Offers { url, name, count, timeout_s } => {
            offers(&url, &Key::named(&name), count, timeout_s)
        }
        Tool::LongMatch { url } => long_match(&url),
        Tool::Crowd { url, kind, members, seconds } => crowd::gather(&url, kind, members, seconds),
        Tool::Players { url, games_each } => players(&url, games_each),
    };
    println!("{}", figures?);
    Ok(())
}

fn keys(label: &str, count: usize) -> Vec<Key> {
    (0..count).into_par_iter().map(|index| Key::named(&format!("{label}-{index}"))).collect()
}

fn rate(count: usize, start: Instant) -> f64 {
    count as f64 / start.elapsed().as_secs_f64()
}

/// The transfer of one unit that is number `index` in a round robin over `keys`.
fn transfer(keys: &[Key], context: &Context, index: usize) -> SignedTransaction {
    let action =
        Action::Transfer { to: keys[(index + 1) % keys.len()].address(), amount: Amount(1) };
    keys[index % keys.len()].authorize(context, (index / keys.len()) as u64, action)
}

fn floor(count: usize) -> Result<Value> {
    let (keys, context) = (keys("floor", 1_000), Context { chain_id: Hash([0; 32]), now_ms: 0 });
    let signed: Vec<_> =
        (0..count).into_par_iter().map(|index| transfer(&keys, &context, index)).collect();
    let start = Instant::now();
    let valid = signed.par_chunks(4_096).all(|chunk| {
        let mut verifier = batch::Verifier::new();
        for signed in chunk {
            let key = VerificationKeyBytes::from(signed.transaction.public_key.0);
            verifier.queue((
                key,
                Signature::from_bytes(&signed.signature.0),
                &signed.transaction.signing_message(),
            ));
            black_box(signed.hash());
        }
        verifier.verify().is_ok()
    });
    valid.then(|| json!({ "rate": rate(count, start) })).ok_or("a signature failed".into())
}

fn distinct_keys(count: usize, out: File) -> Result<Value> {
    let keys = keys("distinct", count);
    let genesis = Genesis::new(Hash([0; 32]), keys.iter().map(|key| (key.address(), Amount(1))))?;
    let (start, mut head) = (Simulator::from_genesis(genesis.clone()), genesis.head());
    let context = Context { chain_id: head.chain_id, now_ms: 0 };
    // Each pays itself, so every block can run on the genesis state.
    let signed = keys.par_iter().map(|key| transfer(std::slice::from_ref(key), &context, 0));
    let mut log = LogWriter::new(out, Format::Binary, &genesis)?;
    for block in Verified::all(signed.collect()).chunks(100) {
        let mut pending = PendingBlock::new(head, 0)?;
        for verified in block {
            pending.push(start.state(), verified.clone()?)?;
        }
        let sealed = pending.seal();
        log.block(&sealed.block)?;
        head = sealed.head;
    }
    log.finish()?;
    Ok(json!({ "transactions": count }))
}

/// Runs `work` on a thread for each item, and collects the results.
fn each<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> Result<R> + Sync) -> Result<Vec<R>> {
    thread::scope(|scope| {
        let threads: Vec<_> = items.iter().map(|item| scope.spawn(|| work(item))).collect();
        threads.into_iter().map(|thread| thread.join().map_err(|_| "a client panicked")?).collect()
    })
}

/// Funded keys, and a context whose transactions last for an hour.
fn funded(url: &str, label: &str) -> Result<(Vec<Key>, Context)> {
    let keys = keys(label, PLAYERS);
    each(&keys, |key| Ok(RemoteLedger::new(url)?.fund(key.address(), Amount::coins(100))?))?;
    let status = RemoteLedger::new(url)?.status()?;
    Ok((keys, Context { chain_id: status.chain_id, now_ms: status.time_ms + 3_600_000 }))
}

fn batches(url: &str, count: usize, size: usize) -> Result<Value> {
    let (keys, context) = funded(url, "batch")?;
    let bodies = keys.par_chunks(PLAYERS / CONNECTIONS).map(|keys| {
        let hex = (0..count / CONNECTIONS)
            .map(|index| const_hex::encode(transfer(keys, &context, index).to_bytes()));
        hex.collect::<Vec<_>>()
            .chunks(size)
            .map(|batch| json!({ "transactions": batch }).to_string())
            .collect()
    });
    let (bodies, node): (Vec<Vec<String>>, _) = (bodies.collect(), RemoteLedger::new(url)?);
    let (before, start) = (node.status()?.transactions, Instant::now());
    each(&bodies, |bodies| {
        let agent = ureq::Agent::new_with_defaults();
        for body in bodies {
            let request =
                agent.post(format!("{url}/v1/transactions/batch")).content_type("application/json");
            request.send(body)?.body_mut().read_to_vec()?;
        }
        Ok(())
    })?;
    let (rate, landed) = (rate(count, start), node.status()?.transactions - before);
    (landed == count as u64)
        .then(|| json!({ "rate": rate }))
        .ok_or(format!("only {landed} landed").into())
}

fn offers(url: &str, key: &Key, count: u64, timeout_s: u64) -> Result<Value> {
    let (node, mut terms) = (RemoteLedger::new(url)?, Terms::new(Amount(1)));
    (terms.commit_timeout_ms, terms.reveal_timeout_ms) = (timeout_s * 1_000, timeout_s * 1_000);
    let (status, offer) = (node.status()?, Action::CreateGame { terms, opponent: None });
    let context = Context { chain_id: status.chain_id, now_ms: status.time_ms };
    let signed =
        Vec::from_iter((0..count).map(|nonce| key.authorize(&context, nonce, offer.clone())));
    for batch in signed.chunks(BATCH) {
        node.submit_all(batch)?;
        // This waits for the last, however long validators take.
        batch.last().map(|last| node.submit(last)).transpose()?;
    }
    Ok(json!(count))
}

fn long_match(url: &str) -> Result<Value> {
    let ((keys, context), node) = (funded(url, "long")?, RemoteLedger::new(url)?);
    let (game, mut terms, hint) = (GameId(1), Terms::new(Amount(1)), Hint([0; 16]));
    (terms.rounds, terms.wins) = (1_000, 1_000);
    let mut batch = vec![
        keys[0].authorize(&context, 0, Action::CreateGame { terms, opponent: None }),
        keys[1].authorize(&context, 0, Action::JoinGame { game, terms }),
    ];
    for round in 1..=1_000 {
        let (id, nonce) =
            (RoundId { chain_id: context.chain_id, game, round }, 2 * u64::from(round));
        batch.extend(keys[..2].iter().map(|key| {
            let commitment = key.commit(&id, Move::Rock, hint);
            key.authorize(&context, nonce - 1, Action::CommitMove { game, round, commitment })
        }));
        batch.extend(keys[..2].iter().map(|key| {
            let (gesture, salt) = (Move::Rock.into(), id.salt(key.secret(), &hint));
            key.authorize(&context, nonce, Action::RevealMove { game, gesture, salt })
        }));
    }
    batch.chunks(BATCH).try_for_each(|batch| node.submit_all(batch).map(drop))?;
    Ok(json!(node.game_summary(game)?.outcome.ok_or("the match is not over")?))
}

fn players(url: &str, games_each: usize) -> Result<Value> {
    let (keys, context) = funded(url, "player")?;
    let start = Instant::now();
    let waits = each(keys.as_chunks::<2>().0, |pair| {
        let mut table =
            Pair { node: RemoteLedger::new(url)?, context, pair, sent: 0, waits: Vec::new() };
        (0..games_each).try_for_each(|_| table.play())?;
        Ok(table.waits)
    })?;
    let mut waits = waits.concat();
    let rate = rate(waits.len(), start);
    waits.sort();
    let [p50, p90, p99] =
        [50, 90, 99].map(|percent| waits[waits.len() * percent / 100].as_secs_f64() * 1e3);
    Ok(json!({ "rate": rate, "p50_ms": p50, "p90_ms": p90, "p99_ms": p99 }))
}

/// Two players, who commit at the same time and reveal at the same time.
struct Pair<'a> {
    node: RemoteLedger,
    context: Context,
    pair: &'a [Key; 2],
    /// Both have always sent the same number of transactions between steps.
    sent: u64,
    waits: Vec<Duration>,
}

impl Pair<'_> {
    fn play(&mut self) -> Result<()> {
        let ([host, guest], terms) = (self.pair, Terms::new(Amount(1)));
        let (game, created) = self.send(host, Action::CreateGame { terms, opponent: None })?;
        let (_, joined) = self.send(guest, Action::JoinGame { game, terms })?;
        self.waits.extend([created, joined]);
        self.sent += 1;
        let (round, hint) =
            (RoundId { chain_id: self.context.chain_id, game, round: 1 }, Hint([0; 16]));
        self.both(|key| Action::CommitMove {
            game,
            round: 1,
            commitment: key.commit(&round, Move::Rock, hint),
        })?;
        self.both(|key| Action::RevealMove {
            game,
            gesture: Move::Rock.into(),
            salt: round.salt(key.secret(), &hint),
        })
    }

    fn both(&mut self, action: impl Fn(&Key) -> Action + Sync) -> Result<()> {
        let waits = each(self.pair, |key| Ok(self.send(key, action(key))?.1))?;
        self.waits.extend(waits);
        self.sent += 1;
        Ok(())
    }

    fn send(&self, key: &Key, action: Action) -> Result<(GameId, Duration)> {
        let (signed, start) = (key.authorize(&self.context, self.sent, action), Instant::now());
        Ok((self.node.submit(&signed)?.game().ok_or("no game")?, start.elapsed()))
    }
}
