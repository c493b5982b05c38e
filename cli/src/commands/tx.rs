//! `tx`: decoding, signing, submitting and looking up transactions.

use std::path::{Path, PathBuf};

use clap::Subcommand;
use rps_client::{Code, Error, ErrorKind, Shortened};
use rps_contract::{
    Action, Address, Context, Hash, Refusal, SignedTransaction, Transaction, format_whole_seconds,
};
use rps_node::IndexScope;
use rps_simulator::{Verified, values};
use serde_json::json;
use strum::{EnumDiscriminants, EnumString};

use crate::Result;
use crate::home::json_file;
use crate::render::actions::describe_action;
use crate::render::{games, tables};
use crate::session::Session;
use crate::session::checked_reads::{confirmed_game_for_reveal, retry_after_catch_up};
use crate::system::files;
use crate::terminal::report::Report;
use crate::terminal::{output, prompt};
use crate::transact::request::SigningRequest;

/// The most that is read from standard input: ample for the hex of any transaction.
const MAX_INPUT_BYTES: usize = 16 * SignedTransaction::MAX_BYTES;

#[derive(Subcommand, EnumDiscriminants)]
#[strum_discriminants(name(TxCommandName), derive(EnumString), strum(serialize_all = "kebab-case"))]
pub(crate) enum TxCommand {
    /// Show what a signed transaction says, without a ledger
    #[command(after_help = "Example:\n  rps tx decode $(rps cancel 1 --as alice --sign-only)")]
    Decode {
        /// Its bytes, or - for standard input
        hex: String,
    },
    /// Show and sign a transaction from --unsigned. This needs no ledger or network
    #[command(after_help = "Example:\n  rps tx sign request.json > signed.txt")]
    Sign {
        /// The file that holds it, or - for standard input
        #[arg(value_parser = crate::args::path())]
        file: PathBuf,
    },
    /// Send a signed transaction, or show its receipt if it was already accepted
    #[command(after_help = "Example:\n  rps tx submit - < signed.txt")]
    Submit {
        /// Its bytes, or - for standard input
        hex: String,
    },
    /// Show an accepted transaction
    #[command(after_help = "Example:\n  rps tx show $(rps fund alice --json | jq -r .tx)")]
    Show {
        /// The transaction's hash, in full or shortened as rps prints it
        hash: String,
    },
}

impl TxCommand {
    pub(super) fn run(self, session: &Session) -> Result {
        match self {
            Self::Decode { hex } => decode(session, &read_hex(&hex)?),
            Self::Sign { file } => sign(session, &json_file::read(&file)?),
            Self::Submit { hex } => {
                let signed = SignedTransaction::from_bytes(&read_hex(&hex)?)?;
                submit(session, &signed)
            }
            Self::Show { hash } => show(session, resolve_hash(session, &hash)?),
        }
    }
}

/// The bytes of an argument that is hex, or `-` for hex on standard input.
fn read_hex(argument: &str) -> Result<Vec<u8>> {
    let text = if argument == "-" {
        let input = files::read(Path::new(argument), MAX_INPUT_BYTES)?;
        let (text, _, _) = encoding_rs::UTF_8.decode(&input);
        text.into_owned()
    } else {
        argument.to_owned()
    };
    values::bytes(&text).map_err(|error| {
        let cause = if text.trim_start().starts_with('{') {
            "that is JSON: give the hex that `rps tx sign FILE` prints without --json".into()
        } else if Path::new(argument).is_file() {
            "that is a file: write `- < FILE` to read it".into()
        } else {
            error.to_string()
        };
        Error::new(Code::BadUsage, format!("cannot read the transaction: {cause}"))
    })
}

fn decode(session: &Session, bytes: &[u8]) -> Result {
    let signed = SignedTransaction::from_bytes(bytes)
        .map_err(|refusal| Error::from(refusal).with_kind(ErrorKind::Usage))?;
    let Transaction { chain_id, public_key, nonce, expires_ms, action } = &signed.transaction;
    let sender = public_key.address();
    let is_valid = Verified::new(signed.clone()).is_ok();
    let validity = if is_valid { "valid" } else { "NOT valid" };
    let facts = [
        ("Transaction", signed.hash().to_string()),
        ("Sender", games::name_and_address(session.names(), sender)),
        ("Action", describe_action(session.names(), action)),
        ("Nonce", nonce.to_string()),
        ("Expires", format!("{} after genesis", format_whole_seconds(*expires_ms))),
        ("Chain", chain_id.to_string()),
        ("Signature", validity.into()),
    ];
    let json = json!({
        "tx": signed.hash(),
        "sender": sender,
        "action": action,
        "nonce": nonce,
        "expires_ms": expires_ms,
        "chain_id": chain_id,
        "public_key": public_key,
        "signature": signed.signature,
        "signature_valid": is_valid,
    });
    Ok(Report::new(json).lines(tables::facts(facts)))
}

fn sign(session: &Session, request: &SigningRequest) -> Result {
    check_can_sign_as(session, request.sender)?;
    for line in request.describe(session) {
        output::note(&line);
    }
    let should_ask = !session.options.yes && prompt::can_ask();
    if should_ask && !prompt::confirm("Sign it?")? {
        return Err(Error::new(Code::Declined, "nothing was signed"));
    }
    let key = session.secret_key(request.sender)?;
    let hint = "Save it, and run this where the ledger can be reached: rps tx submit - < FILE";
    Ok(request.report_signed(&key)?.hint(hint))
}

/// Fails if this home lacks the key of `signer`, or if `--as` names someone else.
fn check_can_sign_as(session: &Session, signer: Address) -> Result<()> {
    if !session.has_key(signer) {
        let message = format!("this is for {signer} to sign: run it where that key is");
        return Err(Error::new(Code::NoSuchKey, message));
    }
    let Some(chosen) = &session.options.signer else { return Ok(()) };
    let chosen_address = match values::address(chosen) {
        Ok(address) => address,
        Err(_) => session.keys.read_file(chosen)?.address(),
    };
    if chosen_address != signer {
        let name = session.names().of(&signer);
        let message = format!("this is for {name} to sign: leave out --as");
        return Err(Error::new(Code::BadUsage, message));
    }
    Ok(())
}

fn submit(session: &Session, signed: &SignedTransaction) -> Result {
    let ledger = session.ledger()?;
    if session.options.sign_only || session.options.unsigned {
        let message = "this transaction is signed already: leave out --sign-only and --unsigned";
        return Err(Error::new(Code::BadUsage, message));
    }
    if session.options.dry_run {
        return dry_run(session, signed);
    }
    let receipt = match ledger.transaction(signed.hash()) {
        Ok(receipt) => receipt,
        // A refusal means that it has not landed yet.
        Err(error) if error.is_refused() => {
            check_reveal_is_due(session, signed)?;
            ledger.submit(signed)?
        }
        Err(error) => return Err(error),
    };
    session.report_receipt(&receipt, |receipt, report| {
        Ok(report.line(format!("It is in block {}.", receipt.height)).with_fields(receipt))
    })
}

/// Checks all but the action locally, because a signature must never reach a node in a dry run.
fn dry_run(session: &Session, signed: &SignedTransaction) -> Result {
    let ledger = session.ledger()?;
    let sender = Verified::new(signed.clone())?.sender();
    let status = ledger.status()?;
    let context = Context { chain_id: status.chain_id, now_ms: status.time_ms };
    signed.transaction.check_chain_expiry_and_nonce(&context, ledger.account(sender)?.nonce)?;
    check_reveal_is_due(session, signed)?;
    let dry_run = ledger.dry_run(sender, &signed.transaction.action)?;
    Ok(session.report_dry_run(&dry_run))
}

/// Keeps a move and salt from being sent until both commitments are on the ledger.
fn check_reveal_is_due(session: &Session, signed: &SignedTransaction) -> Result<()> {
    let Transaction { chain_id, action, .. } = &signed.transaction;
    let Action::RevealMove { game: id, .. } = action else { return Ok(()) };
    // As in the rules, a bad signature or chain is reported before anything about the game.
    let sender = Verified::new(signed.clone())?.sender();
    let ledger = session.ledger()?.as_ref();
    let ledger_chain_id = ledger.status()?.chain_id;
    if *chain_id != ledger_chain_id {
        return Err(Refusal::WrongChain { expected: ledger_chain_id, given: *chain_id }.into());
    }
    retry_after_catch_up(ledger, || {
        let game = confirmed_game_for_reveal(session, sender, *id)?;
        Ok(game.check(ledger_chain_id, sender, action)?)
    })
}

/// The whole hash for one that may be shortened. It also has a `--log` index that transaction.
fn resolve_hash(session: &Session, text: &str) -> Result<Hash> {
    if let Some(shortened) = Shortened::parse(text) {
        index_transactions_with_prefix(session, shortened.start());
        let found = shortened.transaction(session.ledger()?.as_ref())?;
        return found.ok_or_else(|| {
            Error::new(Code::NoSuchTx, "no transaction on the ledger has a hash with those ends")
        });
    }
    let hash = values::hash(text)
        .map_err(|error| Error::new(Code::BadUsage, format!("cannot read the hash: {error}")))?;
    index_transactions_with_prefix(session, hash.0);
    Ok(hash)
}

fn index_transactions_with_prefix(session: &Session, prefix: impl Into<Vec<u8>>) {
    let transaction_prefix = Some(prefix.into());
    session.limit_index(IndexScope { transaction_prefix, ..IndexScope::default() });
}

fn show(session: &Session, hash: Hash) -> Result {
    let receipt = session.ledger()?.transaction(hash)?;
    let time = format_whole_seconds(receipt.time_ms);
    let facts = [
        ("Transaction", receipt.tx.to_string()),
        ("Sender", games::name_and_address(session.names(), receipt.sender)),
        ("Action", describe_action(session.names(), &receipt.action)),
        ("Nonce", receipt.nonce.to_string()),
        ("Block", format!("{}, {time} after genesis", receipt.height)),
    ];
    Ok(Report::new(&receipt)
        .lines(tables::facts(facts))
        .line("")
        .lines(games::event_lines(session.names(), &receipt.events)))
}
