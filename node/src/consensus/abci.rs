//! The socket on which the engine calls the application.
//!
//! Each message is protobuf, prefixed with its length, and responses go in the order of the
//! requests. The server in `tendermint-abci` is not used because it listens only on TCP.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::thread;

use prost::Message;
use socket2::Socket;
use tendermint_proto::v0_38::abci::request::Value as AbciRequest;
use tendermint_proto::v0_38::abci::response::Value as AbciResponse;
use tendermint_proto::v0_38::abci::response_process_proposal::ProposalStatus;
use tendermint_proto::v0_38::abci::{
    Request, RequestCheckTx, Response, ResponseEcho, ResponseException, ResponseProcessProposal,
    ResponseQuery,
};

use super::application::Application;
use super::peers::Peers;

/// More than the largest block that the engine allows.
const MAX_MESSAGE_BYTES: usize = 128 << 20;
const READ_BUFFER_BYTES: usize = 256 << 10;
const MAX_CHECKS_PER_BATCH: usize = 1_000;
/// The length prefix is a protobuf varint, which has at most this many bytes.
const MAX_VARINT_BYTES: u64 = 10;
/// Set in every byte of a varint but the last.
const VARINT_CONTINUES: u8 = 0x80;

/// Serves each of the engine's connections on a thread of its own. Returns only on an error.
pub(super) fn serve(listener: &Socket, application: &Application, peers: &Peers) -> io::Result<()> {
    loop {
        let (socket, _) = listener.accept()?;
        let application = application.clone();
        let peers = peers.clone();
        thread::Builder::new().name("abci".into()).spawn(move || {
            if let Err(error) = serve_connection(&socket, &application, &peers) {
                tracing::debug!(why = %error, "a connection of the engine ended");
            }
            // The engine disconnects when it stops, and its mempool is lost with it.
            application.reset_mempool();
        })?;
    }
}

fn serve_connection(
    mut socket: &Socket,
    application: &Application,
    peers: &Peers,
) -> io::Result<()> {
    let mut reader = BufReader::with_capacity(READ_BUFFER_BYTES, socket);
    loop {
        let batch = read_batch(&mut reader)?;
        let mut output = Vec::new();
        for response in application.check_transactions(&batch.checks) {
            append_response(&mut output, AbciResponse::CheckTx(response));
        }
        if let Some(request) = batch.following_request {
            append_response(&mut output, respond(application, peers, request));
        }
        socket.write_all(&output)?;
    }
}

/// `CheckTx` requests that arrived together, whose signatures can be verified as one batch.
struct RequestBatch {
    checks: Vec<RequestCheckTx>,
    /// The request of another kind that ended the batch, if one did.
    following_request: Option<AbciRequest>,
}

/// Waits for one request, and then reads on for as long as more `CheckTx` requests have arrived.
fn read_batch(reader: &mut BufReader<&Socket>) -> io::Result<RequestBatch> {
    let mut checks = Vec::new();
    loop {
        match read_request(reader)? {
            AbciRequest::CheckTx(check) => checks.push(check),
            other => return Ok(RequestBatch { checks, following_request: Some(other) }),
        }
        if reader.buffer().is_empty() || checks.len() >= MAX_CHECKS_PER_BATCH {
            return Ok(RequestBatch { checks, following_request: None });
        }
    }
}

fn read_request(reader: &mut impl BufRead) -> io::Result<AbciRequest> {
    let length = read_length_prefix(reader)?;
    if length > MAX_MESSAGE_BYTES {
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    let mut message = Vec::new();
    let bytes_read = reader.take(length as u64).read_to_end(&mut message)?;
    if bytes_read < length {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    let request = Request::decode(message.as_slice())?;
    request.value.ok_or_else(|| io::ErrorKind::InvalidData.into())
}

fn read_length_prefix(reader: &mut impl BufRead) -> io::Result<usize> {
    let mut prefix = Vec::new();
    for byte in reader.take(MAX_VARINT_BYTES).bytes() {
        let byte = byte?;
        prefix.push(byte);
        if byte & VARINT_CONTINUES == 0 {
            break;
        }
    }
    Ok(prost::decode_length_delimiter(prefix.as_slice())?)
}

fn append_response(output: &mut Vec<u8>, response: AbciResponse) {
    let message = Response { value: Some(response) };
    output.extend(message.encode_length_delimited_to_vec());
}

/// Answers any request but `CheckTx`.
fn respond(application: &Application, peers: &Peers, request: AbciRequest) -> AbciResponse {
    match request {
        AbciRequest::Info(_) => AbciResponse::Info(application.info()),
        AbciRequest::InitChain(request) => {
            AbciResponse::InitChain(application.init_chain(&request))
        }
        AbciRequest::PrepareProposal(request) => {
            AbciResponse::PrepareProposal(application.prepare_proposal(&request))
        }
        // Every proposal is accepted, because `FinalizeBlock` checks each transaction anyway.
        AbciRequest::ProcessProposal(_) => AbciResponse::ProcessProposal(ResponseProcessProposal {
            status: ProposalStatus::Accept.into(),
        }),
        AbciRequest::FinalizeBlock(request) => {
            AbciResponse::FinalizeBlock(application.finalize_block(&request))
        }
        AbciRequest::Commit(_) => {
            application.commit();
            AbciResponse::Commit(Default::default())
        }
        AbciRequest::Echo(echo) => AbciResponse::Echo(ResponseEcho { message: echo.message }),
        AbciRequest::Flush(_) => AbciResponse::Flush(Default::default()),
        AbciRequest::Query(query) => AbciResponse::Query(answer_query(peers, &query.path)),
        // Peers can cause these, so they get empty answers and not errors.
        AbciRequest::ListSnapshots(_) => AbciResponse::ListSnapshots(Default::default()),
        AbciRequest::LoadSnapshotChunk(_) => AbciResponse::LoadSnapshotChunk(Default::default()),
        _ => AbciResponse::Exception(ResponseException {
            error: "rps uses neither state sync nor vote extensions".into(),
        }),
    }
}

/// The engine asks whether to let each peer in, and takes any code but 0 for a no. A stranger could
/// send it transactions past the node's rate limits. No other query has an answer.
fn answer_query(peers: &Peers, path: &str) -> ResponseQuery {
    match path.strip_prefix("/p2p/filter/id/") {
        Some(node_id) if !peers.ids().any(|known| known == node_id) => {
            ResponseQuery { code: 1, log: "not in persistent_peers".into(), ..Default::default() }
        }
        _ => ResponseQuery::default(),
    }
}
