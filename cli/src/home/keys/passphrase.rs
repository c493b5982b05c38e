//! Where a passphrase comes from: a file that the environment names, or a hidden prompt.

use std::env;
use std::path::PathBuf;

use age::secrecy::{ExposeSecret, SecretString};
use rps_client::{Code, Error};
use zeroize::Zeroizing;

use crate::system::files;
use crate::terminal::prompt::{self, PromptAnswer};
use crate::terminal::stdin::MAX_LINE_BYTES;
use crate::{Result, args};

const FILE_VARIABLE: &str = "RPS_PASSPHRASE_FILE";
const MAX_FILE_BYTES: usize = 4 * MAX_LINE_BYTES;

/// The one line of the passphrase file, or `None` if the environment names no such file.
pub(super) fn from_file() -> Result<Option<SecretString>> {
    let Some(path) = env::var_os(FILE_VARIABLE).filter(|path| !path.is_empty()) else {
        return Ok(None);
    };
    let path = args::expand_home(PathBuf::from(path)).map_err(bad_file)?;
    let bytes = files::read(&path, MAX_FILE_BYTES)
        .map_err(|_| bad_file("cannot be read: it must be the path of a file"))?;
    let bytes = Zeroizing::new(bytes);

    let (text, _encoding, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    let text = Zeroizing::new(text.into_owned());
    if is_malformed {
        return Err(bad_file("is not Unicode: save it as UTF-8"));
    }

    let mut lines = text.split(['\r', '\n']).filter(|line| !line.trim().is_empty());
    let Some(line) = lines.next() else { return Err(bad_file("is empty")) };
    if lines.next().is_some() || line.len() > MAX_LINE_BYTES || bytes.len() > MAX_FILE_BYTES {
        return Err(bad_file("must hold one line, of at most 1024 bytes"));
    }
    Ok(Some(line.into()))
}

/// The message leaves out the path, since someone may have set the variable to the passphrase
/// itself.
fn bad_file(problem: &str) -> Error {
    Error::new(Code::BadPassphrase, format!("the file in {FILE_VARIABLE} {problem}"))
}

/// Text to append to the error for a wrong passphrase from a file, if invisible spaces may be the
/// cause. Otherwise it is empty.
pub(super) fn whitespace_hint(passphrase: &SecretString) -> &'static str {
    let text = passphrase.expose_secret();
    if text.trim() == text {
        ""
    } else {
        ": spaces at the ends of the file's line count as part of it"
    }
}

/// Asks for a passphrase on the terminal, without showing what is typed.
pub(super) fn prompt(question: &str) -> Result<SecretString> {
    if !prompt::has_terminal() {
        let message = format!(
            "an encrypted key needs its passphrase: run this on a terminal, or name a file that holds it in {FILE_VARIABLE}"
        );
        return Err(Error::new(Code::NoPassphrase, message));
    }
    match prompt::read_hidden(|| Some(question.into()))? {
        PromptAnswer::Line(line) if !line.is_empty() => Ok(line.into()),
        _ => Err(Error::new(Code::NoPassphrase, "no passphrase was given, so nothing was done")),
    }
}

/// Asks for a passphrase to encrypt a key with. It asks twice, since a typo would lose the key.
pub(super) fn prompt_for_new(name: &str) -> Result<SecretString> {
    let first = prompt(&format!("New passphrase for {name} (hidden): "))?;
    let second = prompt("The same again: ")?;
    if first.expose_secret() != second.expose_secret() {
        return Err(Error::new(
            Code::BadPassphrase,
            "the passphrases differ, so nothing was changed",
        ));
    }
    Ok(first)
}
