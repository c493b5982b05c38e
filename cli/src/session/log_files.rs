//! Logs as files: what a name asks for, and gzip.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;

use flate2::Compression;
use flate2::bufread::MultiGzDecoder;
use flate2::write::GzEncoder;
use rps_client::{Code, Error, ErrorKind};
use rps_contract::RefusalCode;
use rps_simulator::log::Format;

use crate::Result;
use crate::system::files;
use crate::terminal::output;

/// No log starts with this byte, which is gzip's first.
const GZIP: u8 = 0x1f;
const TABLES: &str = "csv tsv xls xlsx ods parquet";
const OTHER_FORMATS: &str =
    "json txt md html xml yaml yml toml pdf svg png db sqlite zip zst xz bz2 lz4 7z tar tgz";

/// Opens a log, with a progress bar that follows the reading.
pub(crate) fn open(path: &Path) -> Result<Box<dyn Read>> {
    let (input, length) = files::open(path).map_err(|why| files::unreadable(path, why))?;
    let mut input = BufReader::new(output::progress("verifying", length).wrap_read(input));
    Ok(match input.fill_buf().map_err(|why| files::unreadable(path, why))? {
        [GZIP, ..] => Box::new(Unpacked(MultiGzDecoder::new(input))),
        _ => Box::new(input),
    })
}

/// Damage to the packing is the log's fault, and not the disk's.
struct Unpacked<R>(R);

impl<R: Read> Read for Unpacked<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|why| match why.kind() {
            io::ErrorKind::InvalidInput | io::ErrorKind::InvalidData => io::Error::other(
                Error::new(RefusalCode::Malformed, format!("its gzip is damaged: {why}"))
                    .with_kind(ErrorKind::Failed),
            ),
            _ => why,
        })
    }
}

/// The format that a name asks for, and whether it asks for gzip.
fn format_of(path: &Path) -> Result<(Format, bool)> {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let inner = name.strip_suffix(".gz").unwrap_or(&name);
    let extension = inner.rsplit_once('.').map_or("", |(_, extension)| extension);
    let is_among = |list: &str| list.split(' ').any(|known| known == extension);
    if is_among(TABLES) || is_among(OTHER_FORMATS) {
        let table = if is_among(TABLES) {
            "; for a table, run `rps games --all --csv > games.csv`"
        } else {
            ""
        };
        let why = format!(
            "a log cannot be written as .{extension}: end its name in .log, .jsonl, .log.gz or .jsonl.gz{table}"
        );
        return Err(Error::new(Code::BadPath, why));
    }
    Ok((if is_among("jsonl ndjson") { Format::JsonLines } else { Format::Binary }, inner != name))
}

/// Writes a log as its name asks.
pub(crate) fn write<T>(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write, Format) -> Result<T>,
) -> Result<T> {
    files::check_target(path)?;
    let (format, is_packed) = format_of(path)?;
    files::write(path, |out| {
        if !is_packed {
            return fill(out, format);
        }
        let mut packed = GzEncoder::new(out, Compression::fast());
        let value = fill(&mut packed, format)?;
        Ok(packed.finish().map(|_| value)?)
    })
}
