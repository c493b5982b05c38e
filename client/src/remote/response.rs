//! Turning a node's response, or the lack of one, into a value or an [`Error`].

use std::io::{self, Read};

use serde::de::DeserializeOwned;

use super::lenient_json;
use super::transport::{Download, NoResponse, NodeResponse, TransportResult};
use crate::bodies::ErrorBody;
use crate::{Code, Error, ErrorKind, Problem};

/// The value that the node sent, or else an error.
pub(super) fn decode<T: DeserializeOwned>(
    node_name: &str,
    result: TransportResult,
) -> Result<T, Error> {
    let response = result.map_err(|cause| no_response_error(node_name, &cause))?;
    if response.status != 200 {
        return Err(response_error(node_name, &response));
    }
    lenient_json::parse(&response.body).ok_or_else(|| not_a_node_error(node_name, response.status))
}

/// The body that the node is sending, or else an error.
pub(super) fn open_download(node_name: &str, download: Download) -> Result<DownloadReader, Error> {
    match download {
        Download::Started(body) => Ok(DownloadReader(body)),
        Download::Rejected(response) => Err(response_error(node_name, &response)),
        Download::Failed(cause) => Err(no_response_error(node_name, &cause)),
    }
}

/// Reports a failed read as a network error, so that it is not mistaken for a truncated log.
pub(super) struct DownloadReader(Box<dyn Read>);

impl Read for DownloadReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|error| {
            let message = format!(
                "the download from the node broke off ({error}): check the network, and try again"
            );
            io::Error::other(Error::new(Code::Network, message))
        })
    }
}

/// The failure of one transaction in a batch, which has no HTTP status to give its kind.
pub(super) fn batch_item_error(problem: Problem) -> Error {
    let kind = match Code::from_name(&problem.code) {
        Code::Refusal(_) => ErrorKind::Refused,
        _ => ErrorKind::Unavailable,
    };
    Error::from_problem(problem, kind)
}

/// The error for a response whose status is not 200.
fn response_error(node_name: &str, response: &NodeResponse) -> Error {
    let status = response.status;
    if let Some(ErrorBody { error: problem }) = lenient_json::parse(&response.body) {
        let kind = error_kind(status, Code::from_name(&problem.code));
        return Error::from_problem(problem, kind);
    }
    // Any other body is a proxy's, so only the status can be understood.
    match status {
        429 => {
            let message = format!("{node_name} takes no more requests for now (429)");
            Error::new(Code::RateLimited, message)
        }
        408 | 502..=504 => network_error(node_name, &format!("status {status}")),
        401 | 403 => {
            let message = format!(
                "{node_name} refuses this client ({status}): check the user and password in --node"
            );
            Error::new(Code::NotANode, message)
        }
        _ => not_a_node_error(node_name, status),
    }
}

/// The status decides the kind, since a newer node may have codes that this release does not know.
fn error_kind(status: u16, code: Code) -> ErrorKind {
    match status {
        // Any other 404 is for an unknown route, and says nothing of what the ledger holds.
        404 if code.http_status() == 404 => ErrorKind::Refused,
        422 => ErrorKind::Refused,
        408 | 429 | 500.. => ErrorKind::Unavailable,
        _ => ErrorKind::Usage,
    }
}

fn no_response_error(node_name: &str, cause: &NoResponse) -> Error {
    match cause {
        NoResponse::Failed(message) => network_error(node_name, message),
        NoResponse::Blocked(message) => Error::new(
            Code::Network,
            format!("the node at {node_name} cannot be reached: {message}"),
        ),
        NoResponse::TimedOut | NoResponse::NotAwaited => {
            network_error(node_name, "it took too long")
        }
    }
}

fn network_error(node_name: &str, cause: &str) -> Error {
    let message = format!(
        "no answer from the node at {node_name} ({cause}): check --node, and that `rps node` is \
         running"
    );
    Error::new(Code::Network, message)
}

fn not_a_node_error(node_name: &str, status: u16) -> Error {
    let message = format!("{node_name} does not answer as an rps node ({status}): check --node");
    Error::new(Code::NotANode, message)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_404_for_something_that_the_ledger_lacks_is_a_refusal() {
        let kind_of_404 = |name: &str| error_kind(404, Code::from_name(name));
        for name in ["no_such_tx", "no_such_block", "no_such_game", "no_such_room"] {
            assert_eq!(kind_of_404(name), ErrorKind::Refused, "{name}");
        }
        // A gateway's own code.
        assert_eq!(kind_of_404("not_found"), ErrorKind::Usage);
        assert_eq!(kind_of_404("bad_request"), ErrorKind::Usage);
    }
}
