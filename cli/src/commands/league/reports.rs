//! Writing a page of feedback for each bot.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use rps_client::{Code, Error};
use sha2::{Digest, Sha256};
use walkdir::WalkDir;

use super::entrants::Program;
use super::folder::is_incidental;
use crate::Result;
use crate::render::league::{LeagueResults, SourceHash};
use crate::session::Session;
use crate::system::files;

/// What some system does not allow in a file's name, or takes for a folder.
const ESCAPED: &str = r#"%/\:*?"<>|"#;
/// How many of one bot's files are hashed.
const MAX_HASHED_FILES: usize = 100;
/// A larger one is more likely data than source, and could take long to read.
const MAX_HASHED_BYTES: u64 = 256 * 1_024 * 1_024;

/// The files that the reports may be written to, in the order of the league's names.
pub(super) struct ReportFiles {
    folder: PathBuf,
    paths: Vec<PathBuf>,
}

impl ReportFiles {
    /// Call this before play. Replacing an earlier league's reports needs a yes.
    pub(super) fn check(session: &Session, folder: &Path, names: &[String]) -> Result<Self> {
        files::make_folder(folder)?;
        let paths: Vec<PathBuf> = names.iter().map(|name| folder.join(file_name(name))).collect();
        // An author may have handed in a link or a pipe under a report's name.
        let is_special = |path: &Path| path.is_symlink() || (path.exists() && !path.is_file());
        let special = paths.iter().map(PathBuf::as_path).find(|path| is_special(path));
        if let Some(path) = special.or(folder.is_symlink().then_some(folder)) {
            let message = format!(
                "will not write reports to {}, as it is a link or no plain file: choose another folder",
                path.display()
            );
            return Err(Error::new(Code::BadPath, message));
        }
        if paths.iter().any(|path| files::has_content(path)) {
            session.agree_to_replace(folder, "has files with these players' names")?;
        }
        Ok(Self { folder: folder.into(), paths })
    }

    /// Returns a line that says where they are.
    pub(super) fn write(self, results: &LeagueResults) -> Result<String> {
        for (rank, rated) in results.standings.ranked() {
            let page = results.feedback(rank, rated);
            files::write_text(&self.paths[rated.player], &page, |_| Ok(()))?;
        }
        Ok(format!("\nEach bot's report is in {}.", self.folder.display()))
    }
}

/// The hashes of a program's own files and helpers.
pub(super) fn hash_sources(program: &Program) -> Vec<SourceHash> {
    let mut hashes: Vec<SourceHash> = Vec::new();
    for root in program.own_paths.iter().chain(&program.helpers) {
        let walk = WalkDir::new(root).sort_by_file_name().into_iter();
        let entries = walk.filter_entry(|entry| entry.depth() == 0 || !is_incidental(entry.path()));
        for entry in entries.flatten().filter(|entry| entry.file_type().is_file()) {
            let is_new = hashes.iter().all(|known| known.path != entry.path());
            if hashes.len() == MAX_HASHED_FILES {
                return hashes;
            }
            if is_new && let Ok(sha256) = hash_file(entry.path()) {
                hashes.push(SourceHash { path: entry.into_path(), sha256 });
            }
        }
    }
    hashes
}

fn hash_file(path: &Path) -> io::Result<String> {
    let file = File::open(path)?;
    if file.metadata()?.len() > MAX_HASHED_BYTES {
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    let mut reader = BufReader::new(file);
    let mut hasher = Sha256::new();
    while let bytes @ [_, ..] = reader.fill_buf()? {
        hasher.update(bytes);
        let length = bytes.len();
        reader.consume(length);
    }
    Ok(const_hex::encode(hasher.finalize()))
}

/// A different name for each player's, which stays inside the folder. Letters are kept as they are.
fn file_name(player: &str) -> String {
    let mut name = String::new();
    for letter in player.chars() {
        if ESCAPED.contains(letter) {
            name.push_str(&format!("%{:02X}", u32::from(letter)));
        } else {
            name.push(letter);
        }
    }
    name + ".txt"
}
