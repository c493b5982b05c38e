//! `key`: make, import, export, encrypt, decrypt, remove and list the keys of a home.

use std::path::{Path, PathBuf};

use clap::Subcommand;
use rps_client::{Code, Error, GameFilter, Ledger, Paging};
use rps_contract::{Address, Amount, PublicKey};
use rps_node::LocalLedger;
use serde::Serialize;
use serde_json::json;
use strum::{EnumDiscriminants, EnumString};

use crate::Result;
use crate::home::evidence::HeadStore;
use crate::home::keys::{self, KeyFile, NamedKey};
use crate::render::listing::{CsvColumns, ListOutputArgs, Listing};
use crate::session::Session;
use crate::terminal::output;
use crate::terminal::prompt;
use crate::terminal::report::Report;

/// The length of a secret key in bare hex, which is its shortest form.
const SECRET_HEX_LENGTH: usize = 64;

#[derive(Subcommand, EnumDiscriminants)]
#[strum_discriminants(
    name(KeyCommandName),
    derive(EnumString),
    strum(serialize_all = "kebab-case")
)]
pub(crate) enum KeyCommand {
    /// Create a key
    #[command(after_help = "Example:\n  rps key new carol --encrypt")]
    New {
        /// A name for the key
        name: String,
        /// Encrypt it with a passphrase, from a prompt or from the file in RPS_PASSPHRASE_FILE
        #[arg(long)]
        encrypt: bool,
    },
    /// Import a secret key: ed25519-priv-0x…, plain hex, or an rps key file
    #[command(after_help = "Example:\n  rps key import carol carol.txt")]
    Import {
        /// A name for the key
        name: String,
        /// The file that holds it, or - for standard input
        #[arg(value_parser = crate::args::path())]
        file: PathBuf,
        /// Encrypt it with a passphrase. A key that is already encrypted keeps its own
        #[arg(long)]
        encrypt: bool,
    },
    /// Print a key's secret
    #[command(after_help = "Example:\n  rps key export carol > carol.txt")]
    Export {
        /// The key's name
        name: String,
    },
    /// Encrypt a key with a passphrase, or change its passphrase
    #[command(after_help = "Example:\n  rps key encrypt carol")]
    Encrypt {
        /// The key's name
        name: String,
    },
    /// Remove a key's passphrase
    #[command(after_help = "Example:\n  rps key decrypt carol")]
    Decrypt {
        /// The key's name
        name: String,
    },
    /// Delete a key. You are asked first if it has coins or unfinished games
    #[command(after_help = "Example:\n  rps key remove carol")]
    Remove {
        /// The key's name
        name: String,
    },
    /// List your keys
    #[command(after_help = "Example:\n  rps key list")]
    List(ListOutputArgs),
}

impl KeyCommand {
    pub(super) fn run(self, session: &Session) -> Result {
        match self {
            Self::New { name, encrypt } => new(session, &name, StoreAs::from_flag(encrypt)),
            Self::Import { name, file, encrypt } => {
                import(session, &name, &file, StoreAs::from_flag(encrypt))
            }
            Self::Export { name } => export(session, &name),
            Self::Encrypt { name } => encrypt(session, &name),
            Self::Decrypt { name } => decrypt(session, &name),
            Self::Remove { name } => remove(session, &name),
            Self::List(form) => list(session, form),
        }
    }
}

/// The form in which a new key is stored.
#[derive(Clone, Copy, PartialEq)]
enum StoreAs {
    /// The form that it came in.
    Given,
    Encrypted,
}

impl StoreAs {
    fn from_flag(encrypt: bool) -> Self {
        if encrypt { Self::Encrypted } else { Self::Given }
    }
}

/// The public facts about a key, as the JSON has them.
#[derive(Clone, Serialize)]
struct KeySummary {
    name: String,
    address: Address,
    public_key: PublicKey,
    encrypted: bool,
}

impl KeySummary {
    fn new(name: &str, file: &KeyFile) -> Self {
        Self {
            name: name.to_owned(),
            address: file.address(),
            public_key: file.public_key,
            encrypted: file.is_encrypted(),
        }
    }

    fn cells(&self) -> Vec<String> {
        let remark = if self.encrypted { "encrypted" } else { "" };
        vec![self.name.clone(), self.address.to_string(), remark.into()]
    }
}

fn new(session: &Session, name: &str, store_as: StoreAs) -> Result {
    // A bad name is refused before a passphrase is asked for.
    session.keys.check_available(name)?;
    let file = stored_form(session, name, KeyFile::plain(&keys::generate()?), store_as)?;
    session.keys.add(name, &file)?;
    Ok(added_report(session, name, &file))
}

fn stored_form(session: &Session, name: &str, file: KeyFile, store_as: StoreAs) -> Result<KeyFile> {
    match file.plain_key() {
        Some(key) if store_as == StoreAs::Encrypted => session.keys.encrypt(name, &key),
        _ => Ok(file),
    }
}

fn added_report(session: &Session, name: &str, file: &KeyFile) -> Report {
    if let Some(guest) = session.guest_displaced_by(name) {
        output::warn(&format!("a guest has that name too, so they are now called \"{guest}\""));
    }
    let address = file.address();
    let hint = if session.is_remote() || LocalLedger::exists(&session.home) {
        format!("For play money: {}", session.suggested_command(&format!("fund {name}")))
    } else {
        format!(
            "This home has no ledger. For play money, run where there is one: rps fund {address}"
        )
    };
    Report::new(KeySummary::new(name, file)).line(format!("{name} is {address}.")).hint(hint)
}

fn import(session: &Session, name: &str, path: &Path, store_as: StoreAs) -> Result {
    let argument = path.to_string_lossy();
    let looks_like_secret =
        argument.len() >= SECRET_HEX_LENGTH && !argument.contains(['/', '\\', '.']);
    if looks_like_secret && !path.exists() {
        let message = "give the file that holds the key, or - to read it from standard input; an argument would stay in your shell's history";
        return Err(Error::new(Code::BadUsage, message));
    }
    let file = KeyFile::read(path)?;
    session.keys.check_available(name)?;
    session.keys.check_not_stored(&file)?;
    if let Some(key) = file.plain_key()
        && let Some(meaning) = public_meaning(session, *key.secret())
    {
        let message = format!(
            "that is {meaning}, which is no secret: anyone could spend from a key made of it. \
             `rps key export` prints a secret key"
        );
        return Err(Error::new(Code::BadKey, message));
    }

    let leaves_plain_copy =
        store_as == StoreAs::Encrypted && !file.is_encrypted() && path.is_file();
    let file = stored_form(session, name, file, store_as)?;
    session.keys.import(name, &file)?;
    let mut report = added_report(session, name, &file);
    if leaves_plain_copy {
        report = report.hints([format!("{argument} still holds it unencrypted: delete that.")]);
    }
    Ok(report)
}

/// What these bytes are, if this home knows them as something public. An address, a public key and
/// a secret key are all 64 hex digits, so one is easily taken for another.
fn public_meaning(session: &Session, bytes: [u8; 32]) -> Option<String> {
    for NamedKey { name, file } in session.keys.readable() {
        if file.address() == Address(bytes) {
            return Some(format!("the address of {name}"));
        }
        if file.public_key == PublicKey(bytes) {
            return Some(format!("the public key of {name}"));
        }
        if file.computer_address == Address(bytes) {
            return Some(format!("the address of {name}'s computer"));
        }
    }
    let ledger = LocalLedger::open(&session.home).ok()?;
    let is_account = |address| ledger.account(address).is_ok_and(|account| account.known);
    if is_account(Address(bytes)) {
        return Some("the address of an account on this home's ledger".into());
    }
    if is_account(PublicKey(bytes).address()) {
        return Some("the public key of an account on this home's ledger".into());
    }
    None
}

fn export(session: &Session, name: &str) -> Result {
    let secret = session.keys.unlock(name)?.to_text();
    let file = session.keys.read_file(name)?;
    Ok(Report::new(KeySummary::new(name, &file))
        .with_fields(json!({ "secret_key": secret.trim() }))
        .line(secret.trim())
        .hints(["Whoever has this can spend its coins and see its hidden moves.".into()]))
}

fn encrypt(session: &Session, name: &str) -> Result {
    let key = session.keys.unlock(name)?;
    let file = session.keys.encrypt(name, &key)?;
    session.keys.replace(name, &file)?;
    let mut report =
        Report::new(KeySummary::new(name, &file)).line(format!("{name} is encrypted."));
    // A home of release 0.1.0 may have the same key under other names.
    for other in session.keys.readable() {
        if other.name != name && other.file.address() == file.address() {
            session.keys.replace(&other.name, &file)?;
            report = report.line(format!("So is {}, which is the same key.", other.name));
        }
    }
    let hint = "Without the passphrase, the key is lost. Backups and exports from before now are \
                still unencrypted.";
    Ok(report.hint(hint))
}

fn decrypt(session: &Session, name: &str) -> Result {
    let file = KeyFile::plain(&session.keys.unlock(name)?);
    session.keys.replace(name, &file)?;
    Ok(Report::new(KeySummary::new(name, &file)).line(format!("{name} is no longer encrypted.")))
}

fn list(session: &Session, form: ListOutputArgs) -> Result {
    let mut rows = Vec::new();
    let mut unreadable = Vec::new();
    for name in session.keys.names()? {
        match session.keys.read_file(&name) {
            Ok(file) => rows.push(KeySummary::new(&name, &file)),
            Err(error) => {
                output::warn(&format!("{name} is left out: {error}"));
                unreadable.push(json!({ "name": name, "error": error.problem() }));
            }
        }
    }
    let listing = Listing {
        other_fields: json!({ "unreadable": unreadable }),
        rows_field: "keys",
        columns: CsvColumns::of("name address public_key encrypted"),
        header: &[],
        table_row: &KeySummary::cells,
        if_empty: "No keys yet: `rps key new NAME` makes one.",
    };
    listing.print(session.output, form.into(), |_paging| Ok((rows.clone(), None)))
}

fn remove(session: &Session, name: &str) -> Result {
    // A damaged file can be removed too, so only a missing one is an error here.
    let file = match session.keys.read_file(name) {
        Err(error) if !session.keys.contains(name) => return Err(error),
        file => file,
    };
    if !session.options.yes
        && let Some(risk) = removal_risk(session, &file)
    {
        let is_confirmed =
            prompt::can_ask() && prompt::confirm(&format!("{name} {risk}. Remove it for good?"))?;
        if !is_confirmed {
            let message =
                format!("{name} {risk}, so it was kept. To remove it for good, add --yes");
            return Err(Error::new(Code::KeyInUse, message));
        }
    }
    let address = file.ok().map(|file| file.address());
    session.keys.remove(name, address)?;
    Ok(Report::new(json!({ "name": name, "address": address })).line(format!("Removed {name}.")))
}

/// Why removing a key needs confirmation, as the rest of a sentence that starts with its name.
fn removal_risk(session: &Session, file: &Result<KeyFile>) -> Option<String> {
    let address = match file {
        Ok(file) => file.address(),
        Err(error) => return Some(format!("cannot be read, and may hold coins ({error})")),
    };
    match describe_possible_loss(session, address) {
        Ok(loss) => loss,
        Err(error) => Some(format!("may hold coins, as the ledger cannot be asked ({error})")),
    }
}

/// What would be lost with the key: on this home's ledger, on the node in use, or perhaps on
/// another node that this home has used.
fn describe_possible_loss(session: &Session, address: Address) -> Result<Option<String>> {
    let mut ledgers: Vec<Box<dyn Ledger>> = Vec::new();
    match LocalLedger::open(&session.home) {
        Ok(local) => ledgers.push(Box::new(local)),
        Err(error) if error.typed_code() == Code::NoLedger => {}
        Err(error) => return Err(error),
    }
    if session.is_remote() {
        ledgers.push(Box::new(session.remote_ledger()?));
    }

    // The stored heads tell which nodes this home has used.
    let mut unchecked = HeadStore::new(&session.home).read()?;
    for ledger in ledgers {
        if let Some(holdings) = describe_holdings(ledger.as_ref(), address)? {
            return Ok(Some(holdings));
        }
        let chain_id = ledger.status()?.chain_id;
        unchecked.retain(|stored| stored.head.chain_id != chain_id);
    }
    let Some(latest) = unchecked.last() else { return Ok(None) };
    Ok(Some(format!("may hold coins at {}, which --node would check", latest.node)))
}

/// The coins of an account and one of its live games, if it has either.
fn describe_holdings(ledger: &dyn Ledger, address: Address) -> Result<Option<String>> {
    let balance = ledger.account(address)?.balance;
    let live = ledger.games(&GameFilter::live_games_of(address), Paging::first(1))?;
    let mut holdings = Vec::new();
    if balance > Amount::ZERO {
        holdings.push(format!("holds {balance}"));
    }
    if let Some(game) = live.games.first() {
        holdings.push(format!("is in game {}", game.game));
    }
    if holdings.is_empty() {
        return Ok(None);
    }
    Ok(Some(holdings.join(", and ")))
}
