//! Crowds that a node must withstand. None of them heeds `Retry-After`.

use std::io::{self, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread;
use std::time::Duration;

use clap::ValueEnum;
use rps_contract::{Action, Commitment, Context, GameId, Hash};
use rps_node::{Ledger, RemoteLedger};
use rps_simulator::Key;
use serde_json::{Value, json};
use ureq::Agent;

use crate::Result;

/// As often as the page's script asks.
const TAB_POLL: Duration = Duration::from_millis(700);

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Kind {
    /// Each asks for the whole of game 1, again and again
    Readers,
    /// Each does as an open page does
    Tabs,
    /// Each follows the event stream
    Streams,
    /// Each sends batches of 1,000 commits that no game awaits, half of them forged
    Junk,
}

struct Crowd {
    url: String,
    junk: [String; 2],
    /// How many requests were served, were refused, and got no answer.
    counts: [AtomicU64; 3],
}

pub(crate) fn gather(url: &str, kind: Kind, members: u32, seconds: u64) -> Result<Value> {
    let status = RemoteLedger::new(url)?.status()?;
    let context = Context { chain_id: status.chain_id, now_ms: status.time_ms + 3_600_000 };
    let junk = [false, true].map(|is_forged| junk(&context, is_forged));
    let crowd = Arc::new(Crowd { url: url.into(), junk, counts: Default::default() });
    for member in 0..members {
        let crowd = Arc::clone(&crowd);
        thread::Builder::new().stack_size(256 << 10).spawn(move || {
            thread::sleep(TAB_POLL * member / members);
            crowd.attend(kind, member as usize)
        })?;
    }
    thread::sleep(Duration::from_secs(seconds));
    let [served, refused, failed] = crowd.counts.each_ref().map(|n| n.load(Ordering::Relaxed));
    Ok(json!({ "crowd served": served, "crowd refused": refused, "crowd unanswered": failed }))
}

fn junk(context: &Context, is_forged: bool) -> String {
    let key = Key::named("junk");
    let commit = |index: u64| {
        let commitment = Commitment::Portable { digest: Hash([1; 32]) };
        let action = Action::CommitMove { game: GameId(index + 1), round: 1, commitment };
        let mut signed = key.authorize(context, 0, action);
        signed.signature.0[32] ^= u8::from(is_forged);
        const_hex::encode(signed.to_bytes())
    };
    json!({ "transactions": Vec::from_iter((0..1_000).map(commit)) }).to_string()
}

impl Crowd {
    fn attend(&self, kind: Kind, member: usize) {
        let config =
            Agent::config_builder().input_buffer_size(16 << 10).output_buffer_size(16 << 10);
        let (agent, mut shown) = (config.build().new_agent(), Value::Null);
        let get = |path: &str| self.count(agent.get(format!("{}{path}", self.url)).call());
        let drain = |mut body: Box<dyn Read>| io::copy(&mut body, &mut io::sink()).is_ok();
        loop {
            match kind {
                Kind::Readers => _ = get("/v1/games/1").map(drain),
                Kind::Streams => _ = get("/v1/events/stream").map(drain),
                Kind::Junk => {
                    let batch = agent.post(format!("{}/v1/transactions/batch", self.url));
                    let sent = batch.content_type("application/json").send(&self.junk[member % 2]);
                    self.count(sent).map(drain);
                }
                Kind::Tabs => {
                    let pulse = get("/pulse").and_then(|body| serde_json::from_reader(body).ok());
                    let height =
                        pulse.map_or(shown.clone(), |pulse: Value| pulse["height"].clone());
                    if height != shown && get("/").is_some_and(drain) {
                        shown = height;
                    }
                }
            }
            if matches!(kind, Kind::Tabs | Kind::Streams) {
                thread::sleep(TAB_POLL);
            }
        }
    }

    fn count(
        &self,
        reply: std::result::Result<ureq::http::Response<ureq::Body>, ureq::Error>,
    ) -> Option<Box<dyn Read>> {
        let place = match reply {
            Ok(_) => 0,
            Err(ureq::Error::StatusCode(_)) => 1,
            Err(_) => 2,
        };
        self.counts[place].fetch_add(1, Ordering::Relaxed);
        Some(Box::new(io::BufReader::new(reply.ok()?.into_body().into_reader())))
    }
}
