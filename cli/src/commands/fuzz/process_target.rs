//! A [`Target`] in another process, which answers each line of JSON with one of its own.
//! `docs/fuzzing.md` has the protocol.

use std::fmt::Display;
use std::process::Command;
use std::time::Duration;

use rps_client::{Code, Error};
use rps_contract::format_duration;
use rps_simulator::target::{
    Account, Action, Hand, Hello, OnPayment, Shape, Support, Target, TargetError, TargetStep,
    Verdict,
};
use serde::de::{self, DeserializeOwned};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::system::process::{self, LineProcess, ReadLineError};
use crate::system::signals;

const HELLO_REQUEST: &str = r#"{"type":"hello","version":1}"#;
const RESET_REQUEST: &str = r#"{"type":"reset"}"#;
const BALANCES_REQUEST: &str = r#"{"type":"balances"}"#;
const MAX_REPLY_BYTES: usize = 64 * 1_024;
/// How much of a reply an error repeats.
const MAX_QUOTED_CHARS: usize = 300;
/// How long to wait for the exit status of a target whose output has closed.
const EXIT_TIMEOUT: Duration = Duration::from_secs(1);

/// The running adapter for someone's contract. Dropping this kills it and its process group.
pub(super) struct ProcessTarget {
    process: LineProcess,
    reply_timeout: Duration,
    /// The latest exchange is kept for error messages.
    last_request: String,
    last_reply: Option<String>,
}

impl ProcessTarget {
    pub(super) fn start(
        program: &str,
        arguments: &[String],
        reply_timeout: Duration,
    ) -> Result<Self, Error> {
        let mut command = Command::new(program);
        command.args(arguments);
        process::use_own_group(&mut command);
        let process = LineProcess::spawn(&mut command, MAX_REPLY_BYTES).map_err(|error| {
            let problem = format!("cannot start {program}: {error}");
            let fix = "name a program that can be run; a script needs its interpreter, as in `rps fuzz -- python3 adapter.py`";
            Error::new(Code::BadTarget, describe_exchange(problem, HELLO_REQUEST, None, fix))
        })?;
        Ok(Self { process, reply_timeout, last_request: String::new(), last_reply: None })
    }

    /// Runs `work` on the target and then ends it, so that it prints nothing after the result.
    pub(super) fn run<T>(
        mut self,
        work: impl FnOnce(&mut Self) -> Result<T, TargetError>,
    ) -> Result<T, Error> {
        match work(&mut self) {
            Ok(value) => {
                self.process.shut_down();
                Ok(value)
            }
            Err(error) => Err(self.command_error(&error)),
        }
    }

    /// The error with which the command ends after `error`.
    fn command_error(&self, error: &TargetError) -> Error {
        let code = if signals::is_stop_requested() { Code::Interrupted } else { Code::BadTarget };
        match error {
            TargetError::BadHello(limit) => {
                let problem = "the target describes no game that could be played";
                Error::new(code, self.exchange_error(problem, limit))
            }
            _ => Error::new(code, error),
        }
    }

    fn request_step<T: TargetReply>(&mut self, step: TargetStep) -> Result<T, TargetError> {
        self.request(step.to_json())
    }

    /// Sends a request, and parses the reply.
    fn request<T: TargetReply>(&mut self, request: String) -> Result<T, TargetError> {
        self.process.write_line(&request);
        self.last_request = request;
        self.last_reply = None;
        let line = match self.process.read_line(self.reply_timeout) {
            Ok(line) => line,
            Err(error) => return Err(self.read_error(error)),
        };
        // serde would also read a struct from an array.
        let is_object = line.trim_start().starts_with('{');
        let parsed = serde_json::from_str(&line);
        self.last_reply = Some(line);
        match parsed {
            Ok(reply) if is_object => Ok(reply),
            Err(error) if is_object && error.is_data() => Err(self.exchange_error(
                format!("the target's reply does not fit the request: {error}"),
                &format!("answer like {}, and print nothing else to standard output", T::EXAMPLE),
            )),
            _ => Err(self.exchange_error(
                "the target printed something that is not a reply",
                "print one JSON object for each request, on one line; send logs to standard error",
            )),
        }
    }

    fn read_error(&mut self, error: ReadLineError) -> TargetError {
        match error {
            ReadLineError::Closed => {
                let status = match self.process.wait_for_exit(EXIT_TIMEOUT) {
                    Some(status) => status.to_string(),
                    None => "it closed its output".to_owned(),
                };
                self.exchange_error(
                    format!("the target ended without answering ({status})"),
                    "fix the error that it printed above; it must answer every line until its input ends",
                )
            }
            ReadLineError::TimedOut => {
                let timeout = format_duration(self.reply_timeout.as_millis() as u64);
                self.exchange_error(
                    format!("the target gave no answer within {timeout}"),
                    "end each reply with a newline and flush it; if the target is only slow, raise --reply-timeout",
                )
            }
            ReadLineError::TooLong(start) => {
                self.last_reply = Some(start);
                self.exchange_error(
                    "the target's reply is longer than 64 KiB",
                    "shorten it, and end it with a newline",
                )
            }
            ReadLineError::Interrupted => {
                TargetError::Failed("the search was stopped by a signal".into())
            }
        }
    }

    /// An error that shows the latest request and reply.
    fn exchange_error(&self, problem: impl Display, fix: &str) -> TargetError {
        let reply = self.last_reply.as_deref();
        TargetError::Failed(describe_exchange(problem, &self.last_request, reply, fix))
    }
}

fn describe_exchange(
    problem: impl Display,
    request: &str,
    reply: Option<&str>,
    fix: &str,
) -> String {
    let reply = match reply {
        None => "none".to_owned(),
        Some("") => "an empty line".to_owned(),
        Some(line) => shorten(line),
    };
    format!("{problem}\n  request  {request}\n  reply    {reply}\n  fix      {fix}")
}

fn shorten(line: &str) -> String {
    let mut start: String = line.chars().take(MAX_QUOTED_CHARS).collect();
    if start.len() < line.len() {
        start.push('…');
    }
    start
}

impl Target for ProcessTarget {
    fn hello(&mut self) -> Result<Hello, TargetError> {
        let reply: HelloReply = self.request(HELLO_REQUEST.into())?;
        Ok(Hello {
            shape: reply.shape,
            bet: reply.bet.0,
            fee: reply.fee.0,
            time_to_act_ms: reply.time_to_act_ms,
            timeouts_ms: reply.timeouts_ms,
            supports: known_supports(reply.supports.unwrap_or_default()),
            wins: reply.wins,
            rounds: reply.rounds,
        })
    }

    fn reset(&mut self) -> Result<(), TargetError> {
        self.request::<EmptyReply>(RESET_REQUEST.into())?;
        Ok(())
    }

    fn wait(&mut self, ms: u64) -> Result<(), TargetError> {
        self.request_step::<EmptyReply>(TargetStep::Wait { ms })?;
        Ok(())
    }

    fn act(&mut self, sender: Account, action: Action) -> Result<Verdict, TargetError> {
        self.request_step(TargetStep::Act { action, sender })
    }

    fn balances(&mut self) -> Result<[u128; 3], TargetError> {
        let BalancesReply { alice, bob, carol } = self.request(BALANCES_REQUEST.into())?;
        Ok([alice.0, bob.0, carol.0])
    }

    fn join_with_stake(
        &mut self,
        sender: Account,
        hand: Hand,
        stake: u128,
    ) -> Result<Verdict, TargetError> {
        self.request_step(TargetStep::JoinWithStake { sender, hand, stake })
    }

    fn on_payment(&mut self, account: Account, then: OnPayment) -> Result<(), TargetError> {
        self.request_step::<EmptyReply>(TargetStep::OnPayment { account, then })?;
        Ok(())
    }
}

/// A name that this release does not know may be a later one's, and is ignored as a field would be.
fn known_supports(names: Vec<String>) -> Vec<Support> {
    let mut supports = Support::ALL.to_vec();
    supports.retain(|support| names.contains(&support.to_string()));
    supports
}

/// The reply to one kind of request.
trait TargetReply: DeserializeOwned {
    /// A correct reply, to show after a wrong one.
    const EXAMPLE: &str;
}

#[derive(Deserialize)]
struct HelloReply {
    shape: Shape,
    bet: DecimalAmount,
    fee: DecimalAmount,
    time_to_act_ms: u64,
    timeouts_ms: Vec<u64>,
    supports: Option<Vec<String>>,
    wins: Option<u32>,
    rounds: Option<u32>,
}

impl TargetReply for HelloReply {
    const EXAMPLE: &str = r#"{"shape":"separate","bet":"1000","fee":"0","time_to_act_ms":300000,"timeouts_ms":[300000]}"#;
}

#[derive(Deserialize)]
struct EmptyReply {}

impl TargetReply for EmptyReply {
    const EXAMPLE: &str = "{}";
}

impl TargetReply for Verdict {
    const EXAMPLE: &str = r#"{"accepted":true} or {"accepted":false,"reason":"too early"}"#;
}

#[derive(Deserialize)]
struct BalancesReply {
    alice: DecimalAmount,
    bob: DecimalAmount,
    carol: DecimalAmount,
}

impl TargetReply for BalancesReply {
    const EXAMPLE: &str = r#"{"alice":"9000","bob":"9000","carol":"10000"}"#;
}

/// An amount, which JSON holds as a string of decimal digits.
struct DecimalAmount(u128);

impl<'de> Deserialize<'de> for DecimalAmount {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = Value::deserialize(deserializer)?;
        match value.as_str().map(str::parse) {
            Some(Ok(amount)) => Ok(Self(amount)),
            _ => Err(de::Error::custom("an amount is a string of decimal digits, below 2^120")),
        }
    }
}
