//! The socket on which the engine calls the application.
//!
//! Each message is protobuf after its length, and replies go in the order of the requests. The
//! server of `tendermint-abci` cannot set `TCP_NODELAY`, without which every call stalls for 40 ms.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::thread;

use prost::Message;
use tendermint_proto::v0_38::abci::request::Value as Call;
use tendermint_proto::v0_38::abci::response::Value as Answer;
use tendermint_proto::v0_38::abci::response_process_proposal::ProposalStatus;
use tendermint_proto::v0_38::abci::{
    Request, RequestCheckTx, Response, ResponseEcho, ResponseException, ResponseProcessProposal,
};

use super::application::Application;

/// Above the largest block that the engine allows.
const MAX_MESSAGE_BYTES: usize = 128 << 20;
const BUFFER_BYTES: usize = 256 << 10;
const MAX_CALLS_AT_ONCE: usize = 1_000;

/// Serves each of the engine's connections on a thread of its own, for as long as it can accept.
pub(super) fn serve(listener: &TcpListener, application: &Application) -> io::Result<()> {
    loop {
        let ((socket, _), application) = (listener.accept()?, application.clone());
        thread::Builder::new().name("abci".into()).spawn(move || {
            if let Err(why) = converse(&socket, &application) {
                tracing::debug!(%why, "a connection of the engine ended");
            }
            application.forget_mempool();
        })?;
    }
}

fn converse(mut socket: &TcpStream, application: &Application) -> io::Result<()> {
    socket.set_nodelay(true)?;
    let mut requests = BufReader::with_capacity(BUFFER_BYTES, socket);
    loop {
        // Checks that have arrived together share one batch of signatures.
        let (mut checks, mut other) = (Vec::<RequestCheckTx>::new(), None);
        while other.is_none() && checks.len() < MAX_CALLS_AT_ONCE {
            match read(&mut requests)? {
                Call::CheckTx(check) => checks.push(check),
                call => other = Some(call),
            }
            if requests.buffer().is_empty() {
                break;
            }
        }
        let checked = application.check_all(&checks).into_iter().map(Answer::CheckTx);
        let answers = checked.chain(other.map(|call| answer(application, call)));
        let encode = |answer| Response { value: Some(answer) }.encode_length_delimited_to_vec();
        socket.write_all(&Vec::from_iter(answers.flat_map(encode)))?;
    }
}

fn read(requests: &mut impl BufRead) -> io::Result<Call> {
    // A length's last byte is the first without its high bit.
    let mut prefix = Vec::new();
    for byte in requests.by_ref().take(10).bytes() {
        prefix.push(byte?);
        if prefix.last().is_some_and(u8::is_ascii) {
            break;
        }
    }
    let length = prost::decode_length_delimiter(&prefix[..])?.min(MAX_MESSAGE_BYTES);
    let mut message = Vec::new();
    if requests.take(length as u64).read_to_end(&mut message)? < length {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    Request::decode(&message[..])?.value.ok_or_else(|| io::ErrorKind::InvalidData.into())
}

fn answer(application: &Application, call: Call) -> Answer {
    match call {
        Call::Info(_) => Answer::Info(application.info()),
        Call::InitChain(request) => Answer::InitChain(application.init_chain(&request)),
        Call::PrepareProposal(request) => {
            Answer::PrepareProposal(application.prepare_proposal(&request))
        }
        // Whatever a block holds is judged once it is decided.
        Call::ProcessProposal(_) => Answer::ProcessProposal(ResponseProcessProposal {
            status: ProposalStatus::Accept.into(),
        }),
        Call::FinalizeBlock(request) => Answer::FinalizeBlock(application.finalize_block(&request)),
        Call::Commit(_) => {
            application.commit();
            Answer::Commit(Default::default())
        }
        Call::Echo(echo) => Answer::Echo(ResponseEcho { message: echo.message }),
        Call::Flush(_) => Answer::Flush(Default::default()),
        // Peers and the engine's RPC can cause these, so they must not be errors.
        Call::Query(_) => Answer::Query(Default::default()),
        Call::ListSnapshots(_) => Answer::ListSnapshots(Default::default()),
        Call::LoadSnapshotChunk(_) => Answer::LoadSnapshotChunk(Default::default()),
        _ => Answer::Exception(ResponseException {
            error: "rps uses neither state sync nor vote extensions".into(),
        }),
    }
}
