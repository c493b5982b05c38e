//! Where a passphrase comes from: a file that the environment names, or a hidden prompt.

use std::env;
use std::path::PathBuf;

use age::secrecy::{ExposeSecret, SecretString};
use rps_client::{Code, Error};
use zeroize::Zeroizing;

use crate::system::files;
use crate::terminal::prompt::{self, MAX_LINE_BYTES, Typed};
use crate::{Result, args};

const VARIABLE: &str = "RPS_PASSPHRASE_FILE";
const MAX_FILE_BYTES: usize = 4 * MAX_LINE_BYTES;

pub(super) fn from_file() -> Result<Option<SecretString>> {
    let Some(path) = env::var_os(VARIABLE).filter(|path| !path.is_empty()) else { return Ok(None) };
    // Someone may have put the passphrase itself there, so the path is never repeated.
    let objection =
        |why: &str| Error::new(Code::BadPassphrase, format!("the file in {VARIABLE} {why}"));
    let path = args::expand_home(PathBuf::from(path)).map_err(objection)?;
    let bytes = files::read(&path, MAX_FILE_BYTES)
        .map_err(|_| objection("cannot be read: it must be the path of a file"))?;
    let bytes = Zeroizing::new(bytes);
    let (text, _, is_damaged) = encoding_rs::UTF_8.decode(&bytes);
    let text = Zeroizing::new(text.into_owned());
    let lines = Vec::from_iter(text.split(['\r', '\n']).filter(|line| !line.trim().is_empty()));
    match lines[..] {
        _ if is_damaged => Err(objection("is not Unicode: save it as UTF-8")),
        [] => Err(objection("is empty")),
        [line] if line.len() <= MAX_LINE_BYTES && bytes.len() <= MAX_FILE_BYTES => {
            Ok(Some(line.into()))
        }
        _ => Err(objection("must hold one line, of at most 1024 bytes")),
    }
}

/// What cannot be seen in a file's passphrase, and may be why it is wrong.
pub(super) fn remark_on(passphrase: &SecretString) -> &'static str {
    let text = passphrase.expose_secret();
    if text.trim() == text {
        ""
    } else {
        ": spaces at the ends of the file's line count as part of it"
    }
}

pub(super) fn ask(question: &str) -> Result<SecretString> {
    if !prompt::has_terminal() {
        let why = format!(
            "a locked key needs its passphrase: run this on a terminal, or name a file that holds it in {VARIABLE}"
        );
        return Err(Error::new(Code::NoPassphrase, why));
    }
    match prompt::hidden(|| Some(question.into()))? {
        Typed::Line(line) if !line.is_empty() => Ok(line.into()),
        _ => Err(Error::new(Code::NoPassphrase, "no passphrase was given, so nothing was done")),
    }
}

/// One to lock a key with. A slip in typing it would lose the key, so it is asked twice.
pub(super) fn ask_for_new(name: &str) -> Result<SecretString> {
    let (first, second) =
        (ask(&format!("New passphrase for {name} (hidden): "))?, ask("The same again: ")?);
    let is_same = first.expose_secret() == second.expose_secret();
    is_same
        .then_some(first)
        .ok_or_else(|| Error::new(Code::BadPassphrase, "the two differ, so nothing was changed"))
}
