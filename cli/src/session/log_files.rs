//! Opening and writing log files, which may be gzipped. A file's name chooses the format to write.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;

use flate2::Compression;
use flate2::bufread::MultiGzDecoder;
use flate2::write::GzEncoder;
use indicatif::ProgressBar;
use rps_client::{Code, Error, ErrorKind};
use rps_contract::{Hash, RefusalCode};
use rps_simulator::log::{self, Difference, Format, Replay, ReplayOptions};

use super::Session;
use crate::Result;
use crate::system::files;
use crate::terminal::progress::progress_bar;

/// No uncompressed log starts with this byte.
const GZIP_FIRST_BYTE: u8 = 0x1f;

const JSON_LINES_EXTENSIONS: &[&str] = &["jsonl", "ndjson"];
/// Refused for a log, with a hint on how to get a table.
const TABLE_EXTENSIONS: &[&str] = &["csv", "tsv", "xls", "xlsx", "ods", "parquet"];
/// Refused for a log, since each promises another format.
const FOREIGN_EXTENSIONS: &[&str] = &[
    "json", "txt", "md", "html", "xml", "yaml", "yml", "toml", "pdf", "svg", "png", "db", "sqlite",
    "zip", "zst", "xz", "bz2", "lz4", "7z", "tar", "tgz",
];

/// Opens a log, with a progress bar that follows the reading.
pub(crate) fn open(path: &Path) -> Result<Box<dyn Read>> {
    open_with_progress(path, |length| progress_bar("verifying", length))
}

/// Opens two logs to compare. Only the first has a progress bar, since two would garble each other.
pub(crate) fn open_pair(first: &Path, second: &Path) -> Result<[Box<dyn Read>; 2]> {
    let first = open_with_progress(first, |length| progress_bar("comparing", length))?;
    let second = open_with_progress(second, |_| ProgressBar::hidden())?;
    Ok([first, second])
}

/// Gzip is recognised by content.
fn open_with_progress(
    path: &Path,
    progress_for_length: fn(Option<u64>) -> ProgressBar,
) -> Result<Box<dyn Read>> {
    let input = files::open(path).map_err(|error| files::unreadable(path, error))?;
    let progress = progress_for_length(input.length);
    let mut reader = BufReader::new(progress.wrap_read(input.reader));
    let start = reader.fill_buf().map_err(|error| files::unreadable(path, error))?;
    if start.first() == Some(&GZIP_FIRST_BYTE) {
        return Ok(Box::new(GzipReader(MultiGzDecoder::new(reader))));
    }
    Ok(Box::new(reader))
}

/// A decoder that reports damaged gzip as a malformed log, and not as a failure of the disk.
struct GzipReader<R>(MultiGzDecoder<R>);

impl<R: BufRead> Read for GzipReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|error| match error.kind() {
            io::ErrorKind::InvalidInput | io::ErrorKind::InvalidData => {
                let message = format!("its gzip is damaged: {error}");
                let malformed = Error::new(RefusalCode::Malformed, message);
                io::Error::other(malformed.with_kind(ErrorKind::Failed))
            }
            _ => error,
        })
    }
}

/// Writes a log of the chain `chain_id` with `fill`, in the format and with the compression that
/// its name calls for.
///
/// Replacing a file needs a yes, unless that file is the start of the same history.
pub(crate) fn write<T>(
    session: &Session,
    path: &Path,
    chain_id: Hash,
    fill: impl FnOnce(&mut dyn Write, Format) -> Result<T>,
) -> Result<T> {
    // A protected file or a folder is reported as that, before its extension is judged.
    files::check_output_path(path)?;
    let LogFileType { format, is_gzipped } = LogFileType::from_name(path)?;

    // Most objections are known at once, and need not wait until a long run has ended.
    let mut is_agreed = session.options.yes;
    if !is_agreed && files::has_content(path) && chain_id_of(path) != Some(chain_id) {
        session.agree_to_replace(path, "is not a log of this chain")?;
        is_agreed = true;
    }
    let check_replacing = |draft: &Path| {
        if is_agreed || is_start_of(path, draft)? {
            return Ok(());
        }
        session.agree_to_replace(path, "holds history that the new log lacks")
    };

    let fill_file = |out: &mut dyn Write| {
        if !is_gzipped {
            return fill(out, format);
        }
        let mut encoder = GzEncoder::new(out, Compression::fast());
        let value = fill(&mut encoder, format)?;
        encoder.finish()?;
        Ok(value)
    };
    files::write(path, fill_file, check_replacing)
}

/// The chain of the log at `path`, or `None` if it cannot be read as a log.
fn chain_id_of(path: &Path) -> Option<Hash> {
    let replay = Replay::new(open(path).ok()?, ReplayOptions::default()).ok()?;
    Some(replay.genesis().chain_id())
}

/// Whether the log `new` has every block of the log `old`.
fn is_start_of(old: &Path, new: &Path) -> Result<bool> {
    let [old, new] = open_pair(old, new)?;
    Ok(match log::diff(old, new) {
        Ok(None) => true,
        Ok(Some(Difference { height, blocks: [old_block, _], .. })) => {
            height > 0 && old_block.is_none()
        }
        // Nothing is known of what follows a record that cannot be read.
        Err(_) => false,
    })
}

struct LogFileType {
    format: Format,
    is_gzipped: bool,
}

impl LogFileType {
    /// An unknown extension, or none, means the binary format.
    fn from_name(path: &Path) -> Result<Self> {
        let name = files::name(path).to_lowercase();
        let is_gzipped = name.ends_with(".gz");
        let inner_name = name.strip_suffix(".gz").unwrap_or(&name);
        let extension = inner_name.rsplit_once('.').map_or("", |(_stem, extension)| extension);

        let is_table = TABLE_EXTENSIONS.contains(&extension);
        if is_table || FOREIGN_EXTENSIONS.contains(&extension) {
            let mut message = format!(
                "a log cannot be written as .{extension}: end its name in .log, .jsonl, .log.gz or .jsonl.gz"
            );
            if is_table {
                message.push_str("; for a table, run `rps games --all --csv > games.csv`");
            }
            return Err(Error::new(Code::BadPath, message));
        }
        let is_json_lines = JSON_LINES_EXTENSIONS.contains(&extension);
        let format = if is_json_lines { Format::JsonLines } else { Format::Binary };
        Ok(Self { format, is_gzipped })
    }
}
