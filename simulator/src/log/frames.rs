//! Cutting a log of either format into records, none of which may be large.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

use super::LogError;
use super::record::{LogRecord, MAGIC, VERSION};

/// The largest record is a transaction of 1 KiB.
const MAX_FRAME_BYTES: usize = 2_048;
const MAX_LINE_BYTES: u64 = 16_384;
const MAX_BLANK_LINES: usize = 10_000;
const BUFFER_BYTES: usize = 1 << 16;

pub(super) enum FrameError {
    Io(io::Error),
    /// The file ends inside a record.
    Cut,
    Malformed(String),
}

impl From<io::Error> for FrameError {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::UnexpectedEof { Self::Cut } else { Self::Io(error) }
    }
}

pub(super) enum Frames<R> {
    Binary(BufReader<R>),
    JsonLines(Box<Lines<R>>),
}

pub(super) struct Lines<R> {
    input: BufReader<DecodeReaderBytes<BufReader<R>, Vec<u8>>>,
    line: Vec<u8>,
    number: u64,
}

impl<R: Read> Frames<R> {
    /// Tells the format, and checks the version before anything that a later one might change.
    pub(super) fn open(input: R) -> Result<(Self, LogRecord), LogError> {
        let mut input = BufReader::with_capacity(BUFFER_BYTES, input);
        let is_binary = input.fill_buf()?.first() == MAGIC.first();
        if is_binary { Self::open_binary(input) } else { Self::open_lines(input) }
    }

    fn open_binary(mut input: BufReader<R>) -> Result<(Self, LogRecord), LogError> {
        let magic = read_array(&mut input).map_err(at_start)?;
        let version = u32::from_le_bytes(read_array(&mut input).map_err(at_start)?);
        if magic != MAGIC || version == 0 {
            return Err(LogError::NotALog("its first bytes are not those of one".into()));
        }
        check_version(version.into())?;
        let first = read_frame(&mut input).and_then(|frame| frame.ok_or(FrameError::Cut));
        Ok((Self::Binary(input), first.map_err(at_start)?))
    }

    fn open_lines(input: BufReader<R>) -> Result<(Self, LogRecord), LogError> {
        let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input);
        let input = BufReader::with_capacity(BUFFER_BYTES, text);
        let mut lines = Box::new(Lines { input, line: Vec::new(), number: 0 });
        if !lines.advance().map_err(at_start)? {
            return Err(at_start(FrameError::Cut));
        }
        let first: serde_json::Value = serde_json::from_slice(&lines.line).unwrap_or_default();
        check_version(first["genesis"]["version"].as_u64().unwrap_or(0))?;
        let first = lines.parse().map_err(at_start)?;
        Ok((Self::JsonLines(lines), first))
    }

    /// The next record, or `None` where the file ends between two.
    pub(super) fn next(&mut self) -> Result<Option<LogRecord>, FrameError> {
        match self {
            Self::Binary(input) => read_frame(input),
            Self::JsonLines(lines) => lines.advance()?.then(|| lines.parse()).transpose(),
        }
    }
}

/// What cannot be read even as far as its genesis is no log at all.
fn at_start(error: impl Into<FrameError>) -> LogError {
    match error.into() {
        FrameError::Io(error) => error.into(),
        FrameError::Cut => LogError::NotALog("it ends before its genesis".into()),
        FrameError::Malformed(reason) => LogError::NotALog(reason),
    }
}

fn check_version(version: u64) -> Result<(), LogError> {
    if version > VERSION.into() {
        return Err(LogError::NewerVersion(u32::try_from(version).unwrap_or(u32::MAX)));
    }
    Ok(())
}

fn read_array<const N: usize>(input: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    input.read_exact(&mut bytes)?;
    Ok(bytes)
}

fn read_frame(input: &mut impl BufRead) -> Result<Option<LogRecord>, FrameError> {
    if input.fill_buf()?.is_empty() {
        return Ok(None);
    }
    let length = u32::from_le_bytes(read_array(input)?) as usize;
    let mut buffer = [0; MAX_FRAME_BYTES];
    let frame = buffer.get_mut(..length).ok_or_else(|| {
        FrameError::Malformed(format!(
            "a frame declares {length} bytes, and the limit is {MAX_FRAME_BYTES}"
        ))
    })?;
    input.read_exact(frame)?;
    borsh::from_slice(frame).map(Some).map_err(|error| FrameError::Malformed(error.to_string()))
}

impl<R: Read> Lines<R> {
    /// Moves to the next line that is not blank, if there is one.
    fn advance(&mut self) -> Result<bool, FrameError> {
        for _ in 0..=MAX_BLANK_LINES {
            self.line.clear();
            self.number += 1;
            let read =
                self.input.by_ref().take(MAX_LINE_BYTES + 1).read_until(b'\n', &mut self.line)?;
            if read as u64 > MAX_LINE_BYTES {
                return Err(self.malformed(format!("it is longer than {MAX_LINE_BYTES} bytes")));
            }
            if read == 0 || !self.line.trim_ascii().is_empty() {
                return Ok(read != 0);
            }
        }
        Err(self.malformed(format!("more than {MAX_BLANK_LINES} blank lines in a row")))
    }

    fn parse(&self) -> Result<LogRecord, FrameError> {
        serde_json::from_slice(self.line.trim_ascii_end()).map_err(|error| {
            let place = format!(" at line {} column {}", error.line(), error.column());
            let cause = error.to_string().replace(&place, "");
            let advice = if error.is_eof() {
                "; each record takes one whole line, as `jq -c` writes it"
            } else {
                ""
            };
            self.malformed(format!("{cause}{advice}"))
        })
    }

    fn malformed(&self, reason: String) -> FrameError {
        FrameError::Malformed(format!("line {}: {reason}", self.number))
    }
}
