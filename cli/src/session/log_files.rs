//! Opening and writing log files, which may be gzipped. A file's name chooses the format to write.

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

/// Opens a log, with a progress bar that follows the reading. Gzip is recognised by content.
pub(crate) fn open(path: &Path) -> Result<Box<dyn Read>> {
    let input = files::open(path).map_err(|error| files::unreadable(path, error))?;
    let progress = progress_bar("verifying", input.length);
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

/// Writes a log with `fill`, in the format and with the compression that its name calls for.
pub(crate) fn write<T>(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write, Format) -> Result<T>,
) -> Result<T> {
    // A protected file or a folder is reported as that, before its extension is judged.
    files::check_output_path(path)?;
    let LogFileType { format, is_gzipped } = LogFileType::from_name(path)?;
    files::write(path, |out| {
        if !is_gzipped {
            return fill(out, format);
        }
        let mut encoder = GzEncoder::new(out, Compression::fast());
        let value = fill(&mut encoder, format)?;
        encoder.finish()?;
        Ok(value)
    })
}

struct LogFileType {
    format: Format,
    is_gzipped: bool,
}

impl LogFileType {
    /// An unknown extension, or none, means the binary format.
    fn from_name(path: &Path) -> Result<Self> {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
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
