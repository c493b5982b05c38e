//! Making sense of a reply. A later node may add fields, events and actions, which are left out.

use rps_contract::{Action, Commitment, Event, Terms};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::transport::{Reply, Silence};
use crate::bodies::ErrorBody;
use crate::{Code, Error, ErrorKind, Problem};

/// Dropping a field costs a pass over its object.
const MAX_UNKNOWN_FIELDS: usize = 64;

/// What the node called `name` said, as a value or an error.
pub(super) fn understand<T: DeserializeOwned>(
    name: &str,
    reply: Result<Reply, Silence>,
) -> Result<T, Error> {
    match reply {
        Ok(Reply { status: 200, body, .. }) => parse(&body).ok_or_else(|| not_a_node(name, 200)),
        other => Err(failure(name, other)),
    }
}

pub(super) fn failure(name: &str, reply: Result<Reply, Silence>) -> Error {
    let unreachable = |cause: &str| {
        let why = format!(
            "no answer from the node at {name} ({cause}): check --node, and that `rps node` is running"
        );
        Error::new(Code::Network, why)
    };
    let Reply { status, body, .. } = match reply {
        Ok(reply) => reply,
        Err(Silence::Failed(cause)) => return unreachable(&cause),
        Err(Silence::TimedOut | Silence::NotAwaited) => return unreachable("it took too long"),
    };
    match (status, parse::<ErrorBody>(&body).map(|body| body.error)) {
        (_, Some(problem)) => {
            let kind = kind_of(status, Code::from_name(&problem.code));
            Error::from_problem(problem, kind)
        }
        // The rest are a proxy's, in words of its own.
        (429, None) => {
            Error::new(Code::RateLimited, format!("{name} takes no more requests for now (429)"))
        }
        (408 | 502..=504, None) => unreachable(&format!("status {status}")),
        (401 | 403, None) => Error::new(
            Code::NotANode,
            format!("{name} refuses this client ({status}): check the user and password in --node"),
        ),
        (_, None) => not_a_node(name, status),
    }
}

/// Goes by the status, since a later node may have codes that this release does not know.
fn kind_of(status: u16, code: Code) -> ErrorKind {
    match status {
        // The route itself is unknown.
        404 if code == Code::BadRequest => ErrorKind::Usage,
        404 | 422 => ErrorKind::Refused,
        408 | 429 | 500.. => ErrorKind::Unavailable,
        _ => ErrorKind::Usage,
    }
}

/// One transaction's failure in a batch, which has no status to tell its kind.
pub(super) fn of_one(problem: Problem) -> Error {
    let kind = match Code::from_name(&problem.code) {
        Code::Refusal(_) => ErrorKind::Refused,
        _ => ErrorKind::Unavailable,
    };
    Error::from_problem(problem, kind)
}

fn not_a_node(name: &str, status: u16) -> Error {
    Error::new(
        Code::NotANode,
        format!("{name} does not answer as an rps node ({status}): check --node"),
    )
}

fn parse<T: DeserializeOwned>(body: &[u8]) -> Option<T> {
    serde_json::from_slice(body).ok().or_else(|| {
        let mut value = serde_json::from_slice(body).ok()?;
        keep_known(&mut value);
        T::deserialize(value).ok()
    })
}

/// Signed things refuse unknown fields, since a log must. A reply is only read, so it sheds them.
fn keep_known(value: &mut Value) {
    let Value::Object(fields) = value else {
        return value.as_array_mut().into_iter().flatten().for_each(keep_known);
    };
    for (name, value) in fields {
        keep_known(value);
        match (name.as_str(), value) {
            ("terms", terms) => shed::<Terms>(terms),
            ("commitment", commitment) => shed::<Commitment>(commitment),
            ("commitments", Value::Array(pair)) => pair.iter_mut().for_each(shed::<Commitment>),
            ("action", action) => shed::<Action>(action),
            ("events" | "story", Value::Array(events)) => events.retain(is::<Event>),
            ("history" | "transactions", Value::Array(receipts)) => {
                receipts.retain(|receipt| is::<Action>(&receipt["action"]))
            }
            _ => {}
        }
    }
}

fn is<T: DeserializeOwned>(value: &Value) -> bool {
    T::deserialize(value).is_ok()
}

/// Drops each field that serde names as unknown to `T`.
fn shed<T: DeserializeOwned>(value: &mut Value) {
    for _ in 0..MAX_UNKNOWN_FIELDS {
        let why = T::deserialize(&*value).err().map(|why| why.to_string()).unwrap_or_default();
        let unknown = why.strip_prefix("unknown field `").and_then(|rest| rest.split('`').next());
        if unknown.and_then(|name| value.as_object_mut()?.remove(name)).is_none() {
            return;
        }
    }
}
