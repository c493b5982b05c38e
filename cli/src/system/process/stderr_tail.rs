//! Keeping the end of a child's standard error.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::process::ChildStderr;
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use parking_lot::Mutex;

const MAX_BYTES: usize = 400;
/// How long to wait for the pipe to close. An orphan of the child may hold it open for ever.
const DRAIN_TIMEOUT: Duration = Duration::from_millis(200);

/// The last bytes of a child's standard error. A thread reads all of it, so the child never blocks.
pub(crate) struct StderrTail {
    buffer: TailBuffer,
    /// Nothing is sent on this channel. It disconnects when the pipe closes.
    pipe_closed: mpsc::Receiver<()>,
}

impl StderrTail {
    pub(super) fn capture(mut pipe: ChildStderr) -> io::Result<Self> {
        let buffer = TailBuffer::default();
        let mut writer = buffer.clone();
        let (pipe_open, pipe_closed) = mpsc::channel();
        thread::Builder::new().spawn(move || {
            // A failed read counts as the end of the pipe.
            let _ = io::copy(&mut pipe, &mut writer);
            drop(pipe_open);
        })?;
        Ok(Self { buffer, pipe_closed })
    }

    /// The last lines. Call this after the child has been killed.
    pub(crate) fn into_text(self) -> String {
        // After a timeout, what has come so far is used.
        let _ = self.pipe_closed.recv_timeout(DRAIN_TIMEOUT);
        let mut bytes = self.buffer.0.lock();
        let is_truncated = bytes.len() == MAX_BYTES;
        let text = String::from_utf8_lossy(bytes.make_contiguous());
        let text = text.trim_end();
        if is_truncated && let Some((_partial_line, whole_lines)) = text.split_once('\n') {
            return whole_lines.to_owned();
        }
        text.to_owned()
    }
}

/// A shared buffer that keeps only the last [`MAX_BYTES`] written to it.
#[derive(Clone, Default)]
struct TailBuffer(Arc<Mutex<VecDeque<u8>>>);

impl Write for TailBuffer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut tail = self.0.lock();
        tail.extend(bytes);
        let excess = tail.len().saturating_sub(MAX_BYTES);
        tail.drain(..excess);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
