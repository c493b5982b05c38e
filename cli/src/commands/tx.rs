//! `tx`.

use std::path::{Path, PathBuf};

use clap::Subcommand;
use rps_client::{Code, Error, ErrorKind, Shortened, describe};
use rps_contract::{Action, Hash, Refusal, SignedTransaction, Transaction};
use rps_node::IndexScope;
use rps_simulator::{Verified, values};
use serde_json::json;

use crate::Result;
use crate::home::stored;
use crate::render::present;
use crate::session::Session;
use crate::session::lag::{game_to_reveal_in, once_caught_up};
use crate::system::files;
use crate::terminal::output::{self, Report};
use crate::terminal::prompt;
use crate::transact::request::Request;

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Show what a signed transaction says, without a ledger
    #[command(after_help = "Example:\n  rps tx decode $(rps cancel 1 --as alice --sign-only)")]
    Decode {
        /// Its bytes, or - for standard input
        hex: String,
    },
    /// Show a request from --unsigned in words, and sign it; this needs only the key
    #[command(after_help = "Example:\n  rps tx sign request.json > signed.txt")]
    Sign {
        /// The file that holds it, or - for standard input
        #[arg(value_parser = crate::args::path())]
        file: PathBuf,
    },
    /// Send a signed transaction; one that has landed already gives its receipt again
    #[command(after_help = "Example:\n  rps tx submit - < signed.txt")]
    Submit {
        /// Its bytes, or - for standard input
        hex: String,
    },
    /// Show an accepted transaction
    #[command(after_help = "Example:\n  rps tx show $(rps fund alice --json | jq -r .tx)")]
    Show {
        /// Its hash, whole or as it is shortened
        hash: String,
    },
}

impl Command {
    pub(super) fn run(self, session: &Session) -> Result {
        match self {
            Self::Decode { hex } => decode(session, &bytes(&hex)?),
            Self::Sign { file } => sign(session, &stored::read(&file)?),
            Self::Submit { hex } => submit(session, &SignedTransaction::from_bytes(&bytes(&hex)?)?),
            Self::Show { hash } => show(session, whole_hash(session, &hash)?),
        }
    }
}

fn bytes(hex: &str) -> Result<Vec<u8>> {
    let piped = (hex == "-")
        .then(|| files::read(hex.as_ref(), 16 * SignedTransaction::MAX_BYTES))
        .transpose()?;
    let text = piped.as_deref().map_or(hex.into(), |bytes| encoding_rs::UTF_8.decode(bytes).0);
    values::bytes(&text).map_err(|why| {
        let why = match () {
            () if text.trim_start().starts_with('{') => {
                "that is JSON: give the hex that `rps tx sign FILE` prints without --json".into()
            }
            () if Path::new(hex).is_file() => "that is a file: write `- < FILE` to read it".into(),
            () => why.to_string(),
        };
        Error::new(Code::BadUsage, format!("bad transaction: {why}"))
    })
}

fn decode(session: &Session, bytes: &[u8]) -> Result {
    let signed = SignedTransaction::from_bytes(bytes)
        .map_err(|why| Error::from(why).with_kind(ErrorKind::Usage))?;
    let Transaction { chain_id, public_key, nonce, expires_ms, action } = &signed.transaction;
    let (sender, valid) = (public_key.address(), Verified::new(signed.clone()).is_ok());
    let facts = [
        ("Transaction", signed.hash().to_string()),
        ("Sender", present::account(session, sender)),
        ("Action", json!(action).to_string()),
        ("Nonce", nonce.to_string()),
        ("Expires", format!("{} after genesis", describe::duration(*expires_ms))),
        ("Chain", chain_id.to_string()),
        ("Signature", if valid { "valid" } else { "NOT valid" }.into()),
    ];
    let json = json!({
        "tx": signed.hash(), "sender": sender, "action": action, "nonce": nonce, "expires_ms": expires_ms,
        "chain_id": chain_id, "public_key": public_key, "signature": signed.signature, "signature_valid": valid,
    });
    Ok(Report::new(json).lines(present::facts(facts)))
}

fn sign(session: &Session, request: &Request) -> Result {
    if !session.has_key(request.sender) {
        let why = format!("this is for {} to sign: run it where that key is", request.sender);
        return Err(Error::new(Code::NoSuchKey, why));
    }
    if let Some(chosen) = &session.options.signer
        && values::address(chosen)
            .or_else(|_| session.keys.file(chosen).map(|key| key.address()))?
            != request.sender
    {
        let why =
            format!("this is for {} to sign: leave out --as", session.names().of(&request.sender));
        return Err(Error::new(Code::BadUsage, why));
    }
    request.in_words(session).iter().for_each(|line| output::remark(line));
    if !session.options.yes && prompt::can_ask() && !prompt::confirm("Sign it?")? {
        return Err(Error::new(Code::Declined, "nothing was signed"));
    }
    Ok(request
        .signed_by(&session.key(request.sender)?)?
        .hints(["Where the ledger is: rps tx submit HEX".into()]))
}

fn submit(session: &Session, signed: &SignedTransaction) -> Result {
    let ledger = session.ledger()?;
    if session.options.sign_only || session.options.unsigned {
        return Err(Error::new(
            Code::BadUsage,
            "this transaction is signed already: leave out --sign-only and --unsigned",
        ));
    }
    if session.options.dry_run {
        // The envelope is judged here, because a signature must never reach a node in a dry run.
        let (sender, status) = (Verified::new(signed.clone())?.sender(), ledger.status()?);
        let context = rps_contract::Context { chain_id: status.chain_id, now_ms: status.time_ms };
        signed.transaction.check_turn(&context, ledger.account(sender)?.nonce)?;
        check_reveal_is_due(session, signed)?;
        return Ok(session.dry_run_report(&ledger.dry_run(sender, &signed.transaction.action)?));
    }
    let receipt = match ledger.transaction(signed.hash()) {
        Err(why) if why.is_refused() => {
            check_reveal_is_due(session, signed).and_then(|()| ledger.submit(signed))
        }
        known => known,
    }?;
    session.landed(&receipt, |receipt, report| {
        Ok(report.line(format!("It is in block {}.", receipt.height)).with(receipt))
    })
}

/// Keeps a move and salt on this machine until both commitments are on the ledger.
fn check_reveal_is_due(session: &Session, signed: &SignedTransaction) -> Result<()> {
    let Transaction { chain_id, public_key, action, .. } = &signed.transaction;
    let Action::RevealMove { game, .. } = action else { return Ok(()) };
    // The rules name a bad envelope first.
    let sender = Verified::new(signed.clone()).map(|_| public_key.address())?;
    let ledger = session.ledger()?;
    let ours = ledger.status()?.chain_id;
    if *chain_id != ours {
        return Err(Refusal::WrongChain { expected: ours, given: *chain_id }.into());
    }
    once_caught_up(&**ledger, || {
        Ok(game_to_reveal_in(session, sender, *game)?.check(ours, sender, action)?)
    })
}

fn whole_hash(session: &Session, text: &str) -> Result<Hash> {
    let Some(short) = Shortened::parse(text) else {
        let hash = values::hash(text)
            .map_err(|why| Error::new(Code::BadUsage, format!("bad hash: {why}")))?;
        session.index_only(IndexScope {
            transaction_prefix: Some(hash.0.into()),
            ..IndexScope::default()
        });
        return Ok(hash);
    };
    session.index_only(IndexScope {
        transaction_prefix: Some(short.start().into()),
        ..IndexScope::default()
    });
    let missing =
        || Error::new(Code::NoSuchTx, "no transaction on the ledger has a hash with those ends");
    short.transaction(&**session.ledger()?)?.ok_or_else(missing)
}

fn show(session: &Session, hash: Hash) -> Result {
    let receipt = session.ledger()?.transaction(hash)?;
    let facts = [
        ("Transaction", receipt.tx.to_string()),
        ("Sender", present::account(session, receipt.sender)),
        ("Action", json!(receipt.action).to_string()),
        ("Nonce", receipt.nonce.to_string()),
        (
            "Block",
            format!("{}, {} after genesis", receipt.height, describe::duration(receipt.time_ms)),
        ),
    ];
    Ok(Report::new(&receipt)
        .lines(present::facts(facts))
        .line("")
        .lines(present::events(session.names(), &receipt.events)))
}
