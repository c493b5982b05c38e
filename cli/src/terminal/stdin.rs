//! Reading a line of standard input, without missing a signal or a deadline.

use std::io::{self, BufRead, Read};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use parking_lot::Mutex;

/// The longest line that is read.
pub(crate) const MAX_LINE_BYTES: usize = 1_024;

/// A read cannot be cancelled, so one that nobody waits for any more gives the next caller its line.
static UNFINISHED_READ: Mutex<Option<Receiver<io::Result<Vec<u8>>>>> = Mutex::new(None);

/// What has come of a read so far.
pub(super) enum LineRead {
    /// A line, trimmed.
    Line(String),
    EndOfInput,
    NotYet,
}

/// Waits up to `timeout` for the next line.
pub(super) fn poll_line(timeout: Duration) -> io::Result<LineRead> {
    let mut unfinished = UNFINISHED_READ.lock();
    let read = match unfinished.take() {
        Some(read) => read,
        None => start_read()?,
    };
    let bytes = match read.recv_timeout(timeout) {
        Ok(bytes) => bytes?,
        Err(RecvTimeoutError::Timeout) => {
            *unfinished = Some(read);
            return Ok(LineRead::NotYet);
        }
        Err(error) => return Err(io::Error::other(error)),
    };
    if bytes.is_empty() {
        return Ok(LineRead::EndOfInput);
    }
    let (line, _, _) = encoding_rs::UTF_8.decode(&bytes);
    Ok(LineRead::Line(line.trim().to_owned()))
}

fn start_read() -> io::Result<Receiver<io::Result<Vec<u8>>>> {
    let (sender, receiver) = mpsc::channel();
    thread::Builder::new().name("stdin".into()).spawn(move || {
        let mut bytes = Vec::new();
        let result = io::stdin().lock().take(MAX_LINE_BYTES as u64).read_until(b'\n', &mut bytes);
        sender.send(result.map(|_length| bytes))
    })?;
    Ok(receiver)
}
