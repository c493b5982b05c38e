//! A target in another process: one JSON request on each line, and one reply.

use std::fmt::Display;
use std::process::Command;
use std::time::Duration;

use rps_client::{Code, Error, describe};
use rps_simulator::target::{Account, Action, Hello, Shape, Step, Target, TargetError, Verdict};
use serde::de::{self, DeserializeOwned};
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value, json};

use crate::Result;
use crate::system::process::{NoAnswer, Program, in_own_group};

const HELLO: &str = r#"{"type":"hello","version":1}"#;
const MAX_REPLY_BYTES: usize = 64 << 10;
/// As much of a reply as an error repeats.
const SHOWN_CHARS: usize = 300;

type Answered<T> = std::result::Result<T, TargetError>;

pub(super) struct Pipe {
    program: Program,
    patience: Duration,
    request: String,
    reply: Option<String>,
}

/// A reply, and how a right one looks.
trait Reply: DeserializeOwned {
    const EXAMPLE: &str;
}

#[derive(Deserialize)]
struct Greeting {
    shape: Shape,
    bet: Coins,
    fee: Coins,
    time_to_act_ms: u64,
    timeouts_ms: Vec<u64>,
}

impl Reply for Greeting {
    const EXAMPLE: &str = r#"{"shape":"separate","bet":"1000","fee":"0","time_to_act_ms":300000,"timeouts_ms":[300000]}"#;
}

#[derive(Deserialize)]
struct Done {}

impl Reply for Done {
    const EXAMPLE: &str = "{}";
}

impl Reply for Verdict {
    const EXAMPLE: &str = r#"{"accepted":true} or {"accepted":false,"reason":"too early"}"#;
}

#[derive(Deserialize)]
struct Balances {
    alice: Coins,
    bob: Coins,
    carol: Coins,
}

impl Reply for Balances {
    const EXAMPLE: &str = r#"{"alice":"9000","bob":"9000","carol":"10000"}"#;
}

struct Coins(u128);

impl<'de> Deserialize<'de> for Coins {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        let amount = Value::deserialize(deserializer)?;
        let coins = amount.as_str().and_then(|digits| digits.parse().ok()).map(Self);
        coins.ok_or_else(|| {
            de::Error::custom("an amount is a string of decimal digits, below 2^120")
        })
    }
}

impl Pipe {
    pub(super) fn start(name: &str, arguments: &[String], patience: Duration) -> Result<Self> {
        let mut command = Command::new(name);
        let program = Program::start(in_own_group(command.args(arguments)), MAX_REPLY_BYTES).map_err(|why| {
            let fix = "name a program that can be run; a script needs its interpreter, as in `rps fuzz -- python3 adapter.py`";
            Error::new(Code::BadTarget, exchange(format_args!("cannot start {name}: {why}"), HELLO, None, fix))
        })?;
        Ok(Self { program, patience, request: String::new(), reply: None })
    }

    pub(super) fn close(self) {
        self.program.dismiss();
    }

    /// An error of the search in words, with the exchange that led to it.
    pub(super) fn explain(&self, error: &TargetError) -> String {
        match error {
            TargetError::BadHello(limit) => {
                self.failure("the target describes no game that could be played", limit).to_string()
            }
            _ => error.to_string(),
        }
    }

    fn ask<T: Reply>(&mut self, request: String) -> Answered<T> {
        self.program.say(&request);
        let answer = self.program.hear(self.patience);
        (self.request, self.reply) = (request, None);
        let line = answer.map_err(|why| self.unanswered(why))?;
        let object = serde_json::from_str::<Map<String, Value>>(self.reply.insert(line));
        let object = object.map_err(|_| {
            let fix =
                "print one JSON object for each request, on one line; send logs to standard error";
            self.failure("the target printed something that is not a reply", fix)
        })?;
        T::deserialize(Value::Object(object)).map_err(|why| {
            let fix =
                format!("answer like {}, and print nothing else to standard output", T::EXAMPLE);
            self.failure(format_args!("the target's reply does not fit the request: {why}"), &fix)
        })
    }

    fn unanswered(&mut self, why: NoAnswer) -> TargetError {
        match why {
            NoAnswer::Ended => {
                let status = self.program.status_within(Duration::from_secs(1));
                let status =
                    status.map_or("it closed its output".into(), |status| status.to_string());
                let fix = "mend what its own error above says; it must answer every line until its input ends";
                self.failure(format_args!("the target ended without answering ({status})"), fix)
            }
            NoAnswer::TimedOut => {
                let waited = describe::duration(self.patience.as_millis() as u64);
                let fix = "end each reply with a newline and flush it; if the target is only slow, raise --reply-timeout";
                self.failure(format_args!("the target gave no answer within {waited}"), fix)
            }
            NoAnswer::TooLong(start) => {
                self.reply = Some(start);
                self.failure(
                    "the target's reply is longer than 64 KiB",
                    "shorten it, and end it with a newline",
                )
            }
            NoAnswer::Interrupted => {
                TargetError::Failed("the search was stopped before its end".into())
            }
        }
    }

    fn failure(&self, what: impl Display, fix: &str) -> TargetError {
        TargetError::Failed(exchange(what, &self.request, self.reply.as_deref(), fix))
    }
}

fn exchange(what: impl Display, request: &str, reply: Option<&str>, fix: &str) -> String {
    let reply = match reply {
        None => "none".into(),
        Some("") => "an empty line".into(),
        Some(line) => String::from_iter(
            line.chars().take(SHOWN_CHARS).chain(line.chars().nth(SHOWN_CHARS).map(|_| '…')),
        ),
    };
    format!("{what}\n  request  {request}\n  reply    {reply}\n  fix      {fix}")
}

impl Target for Pipe {
    fn hello(&mut self) -> Answered<Hello> {
        let Greeting { shape, bet, fee, time_to_act_ms, timeouts_ms } = self.ask(HELLO.into())?;
        let mut hello = Hello::new(shape, bet.0, time_to_act_ms);
        (hello.fee, hello.timeouts_ms) = (fee.0, timeouts_ms);
        Ok(hello)
    }

    fn reset(&mut self) -> Answered<()> {
        self.ask(r#"{"type":"reset"}"#.into()).map(|Done {}| ())
    }

    fn wait(&mut self, ms: u64) -> Answered<()> {
        self.ask(json!(Step::Wait { ms }).to_string()).map(|Done {}| ())
    }

    fn act(&mut self, sender: Account, action: Action) -> Answered<Verdict> {
        self.ask(json!(Step::Act { action, sender }).to_string())
    }

    fn balances(&mut self) -> Answered<[u128; 3]> {
        let Balances { alice, bob, carol } = self.ask(r#"{"type":"balances"}"#.into())?;
        Ok([alice.0, bob.0, carol.0])
    }
}
