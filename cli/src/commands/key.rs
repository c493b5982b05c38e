//! `key`.

use std::path::{Path, PathBuf};

use clap::Subcommand;
use rps_client::{Code, Error, GameFilter, Ledger, Paging};
use rps_contract::{Address, Amount};
use rps_node::LocalLedger;
use serde_json::{Value, json};

use crate::Result;
use crate::home::evidence;
use crate::home::keys::{self, KeyFile};
use crate::render::listing::{Columns, Form, Listing};
use crate::session::Session;
use crate::terminal::output::{self, Report};
use crate::terminal::prompt;

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Make a key
    #[command(after_help = "Example:\n  rps key new carol --encrypt")]
    New {
        /// What to call it
        name: String,
        /// Lock it with a passphrase, typed or in the file that RPS_PASSPHRASE_FILE names
        #[arg(long)]
        encrypt: bool,
    },
    /// Keep a key from elsewhere: ed25519-priv-0x…, bare hex, or another home's key file
    #[command(after_help = "Example:\n  rps key import carol carol.txt")]
    Import {
        /// What to call it
        name: String,
        /// The file that holds it, or - for standard input
        #[arg(value_parser = crate::args::path())]
        file: PathBuf,
        /// Lock it with a passphrase; one that comes locked stays so
        #[arg(long)]
        encrypt: bool,
    },
    /// Print a key's secret
    #[command(after_help = "Example:\n  rps key export carol > carol.txt")]
    Export {
        /// Which key
        name: String,
    },
    /// Lock a key with a passphrase, or change the one that it has
    #[command(after_help = "Example:\n  rps key encrypt carol")]
    Encrypt {
        /// Which key
        name: String,
    },
    /// Keep a locked key in the clear from now on
    #[command(after_help = "Example:\n  rps key decrypt carol")]
    Decrypt {
        /// Which key
        name: String,
    },
    /// Delete a key; one with coins or live games needs a yes
    #[command(after_help = "Example:\n  rps key remove carol")]
    Remove {
        /// Which key
        name: String,
    },
    /// List this home's keys
    #[command(after_help = "Example:\n  rps key list")]
    List(Form),
}

fn identity(name: &str, file: &KeyFile) -> Value {
    json!({ "name": name, "address": file.address(), "public_key": file.public_key, "encrypted": file.key().is_none() })
}

impl Command {
    pub(super) fn run(self, session: &Session) -> Result {
        match self {
            Self::New { name, encrypt } => {
                keep(session, &name, KeyFile::clear(&keys::random()?), encrypt)
            }
            Self::Import { name, file, encrypt } => import(session, &name, &file, encrypt),
            Self::Export { name } => {
                let (secret, file) =
                    (session.keys.get(&name)?.to_text(), session.keys.file(&name)?);
                let report = Report::new(identity(&name, &file))
                    .with(json!({ "secret_key": secret.trim() }));
                Ok(report.line(secret.trim()).hints([
                    "Whoever has this can spend its coins and see its hidden moves.".into(),
                ]))
            }
            Self::Encrypt { name } => encrypt(session, &name),
            Self::Decrypt { name } => {
                let file = KeyFile::clear(&session.keys.get(&name)?);
                session.keys.replace(&name, &file)?;
                Ok(Report::new(identity(&name, &file))
                    .line(format!("{name} is kept in the clear.")))
            }
            Self::Remove { name } => remove(session, &name),
            Self::List(form) => list(session, form),
        }
    }
}

fn keep(session: &Session, name: &str, mut file: KeyFile, encrypt: bool) -> Result {
    session.keys.check_free(name)?;
    if let Some(key) = file.key().filter(|_| encrypt) {
        file = session.keys.locked(name, &key)?;
    }
    session.keys.add(name, &file)?;
    warn_of_clear_twins(session, &file);
    let hint = format!("For play money: {}", session.command(&format!("fund {name}")));
    Ok(Report::new(identity(name, &file))
        .line(format!("{name} is {}.", file.address()))
        .hints([hint]))
}

fn encrypt(session: &Session, name: &str) -> Result {
    let file = session.keys.locked(name, &session.keys.get(name)?)?;
    session.keys.replace(name, &file)?;
    warn_of_clear_twins(session, &file);
    let hint = "Without the passphrase, the key is lost. Backups and exports from before now are \
                still in the clear.";
    Ok(Report::new(identity(name, &file)).line(format!("{name} is locked.")).hints([hint.into()]))
}

/// A lock is of no use while the home has the same key, unlocked, under another name.
fn warn_of_clear_twins(session: &Session, file: &KeyFile) {
    for (name, twin) in session.keys.readable() {
        if file.key().is_none() && twin.key().is_some() && twin.address() == file.address() {
            output::warn(&format!(
                "{name} is the same key, in the clear: encrypt or remove it too"
            ));
        }
    }
}

fn import(session: &Session, name: &str, path: &Path, encrypt: bool) -> Result {
    let text = path.to_string_lossy();
    if !path.exists() && text.len() >= 64 && !text.contains(['/', '\\', '.']) {
        let why = "give the file that holds the key, or - to read it from standard input; an argument would stay in your shell's history";
        return Err(Error::new(Code::BadUsage, why));
    }
    let file = KeyFile::read(path)?;
    let is_exposed = encrypt && file.key().is_some() && path.is_file();
    Ok(keep(session, name, file, encrypt)?
        .hints(is_exposed.then(|| format!("{text} still holds it in the clear: delete that."))))
}

fn list(session: &Session, form: Form) -> Result {
    let (mut keys, mut unreadable) = (Vec::new(), Vec::new());
    for name in session.keys.names()? {
        match session.keys.file(&name) {
            Ok(file) => keys.push(identity(&name, &file)),
            Err(why) => {
                output::warn(&format!("{name} is left out: {why}"));
                unreadable.push(json!({ "name": name, "error": why.problem() }));
            }
        }
    }
    let row = |key: &Value| {
        let [name, address] =
            ["name", "address"].map(|field| key[field].as_str().unwrap_or_default().to_owned());
        vec![name, address, if key["encrypted"] == true { "locked" } else { "" }.into()]
    };
    let listing = Listing {
        about: json!({ "unreadable": unreadable }),
        name: "keys",
        columns: Columns::of("name address public_key encrypted"),
        header: &[],
        row: &row,
        if_empty: "No keys yet: `rps key new NAME` makes one.",
    };
    listing.show(session.output, form.into(), |_| Ok((keys.clone(), None)))
}

fn remove(session: &Session, name: &str) -> Result {
    let file = match session.keys.file(name) {
        Err(missing) if !session.keys.has(name) => return Err(missing),
        file => file,
    };
    let doubt = match &file {
        _ if session.options.yes => None,
        Ok(file) => at_stake(session, file.address()).unwrap_or_else(|why| {
            Some(format!("may hold coins, as the ledger cannot be asked ({why})"))
        }),
        Err(why) => Some(format!("cannot be read, and may hold coins ({why})")),
    };
    if let Some(doubt) = doubt
        && !(prompt::can_ask() && prompt::confirm(&format!("{name} {doubt}. Remove it for good?"))?)
    {
        return Err(Error::new(
            Code::KeyInUse,
            format!("{name} {doubt}, so it was kept. To remove it for good, add --yes"),
        ));
    }
    let address = file.ok().map(|file| file.address());
    session.keys.remove(name, address)?;
    Ok(Report::new(json!({ "name": name, "address": address })).line(format!("Removed {name}.")))
}

/// What would be lost with the key, in words: on this home's ledger, on the node in use, or perhaps
/// on another that this home has used.
fn at_stake(session: &Session, address: Address) -> Result<Option<String>> {
    let mut ledgers: Vec<Box<dyn Ledger>> = match LocalLedger::open(&session.home) {
        Err(why) if why.typed_code() == Code::NoLedger => Vec::new(),
        local => vec![Box::new(local?)],
    };
    if session.is_remote() {
        ledgers.push(Box::new(session.remote()?));
    }
    let mut unasked = evidence::Book::of(&session.home).read()?;
    for ledger in ledgers {
        if let Some(held) = holdings(&*ledger, address)? {
            return Ok(Some(held));
        }
        let chain_id = ledger.status()?.chain_id;
        unasked.retain(|kept| kept.head.chain_id != chain_id);
    }
    Ok(unasked
        .pop()
        .map(|kept| format!("may hold coins at {}, which --node would check", kept.node)))
}

fn holdings(ledger: &dyn Ledger, address: Address) -> Result<Option<String>> {
    let balance = ledger.account(address)?.balance;
    let live = ledger.games(&GameFilter::live_games_of(address), Paging::first(1))?;
    let holdings = [
        (balance > Amount::ZERO).then(|| format!("holds {balance}")),
        live.games.first().map(|game| format!("is in game {}", game.game)),
    ];
    Ok(holdings.into_iter().flatten().reduce(|coins, game| format!("{coins}, and {game}")))
}
