//! Keeping the start and the end of a child's standard error.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::process::ChildStderr;
use std::sync::{Arc, mpsc};
use std::time::Duration;
use std::{mem, thread};

use parking_lot::Mutex;

const MAX_END_BYTES: usize = 400;
/// How long to wait for the pipe to close. An orphan of the child may hold it open for ever.
const DRAIN_TIMEOUT: Duration = Duration::from_millis(200);

/// A child's standard error, as it comes. A thread reads all of it, so the child never blocks.
pub(crate) struct StderrCapture {
    captured: SharedCapture,
    /// Nothing is sent on this channel. It disconnects when the pipe closes.
    pipe_closed: mpsc::Receiver<()>,
}

/// What is kept of a child's standard error.
#[derive(Default)]
pub(crate) struct CapturedStderr {
    /// Up to [`Self::MAX_START_BYTES`].
    pub(crate) start: Vec<u8>,
    end: VecDeque<u8>,
    /// How much it wrote in all.
    pub(crate) total_bytes: u64,
}

impl StderrCapture {
    pub(super) fn start(mut pipe: ChildStderr) -> io::Result<Self> {
        let captured = SharedCapture::default();
        let mut writer = captured.clone();
        let (pipe_open, pipe_closed) = mpsc::channel();
        thread::Builder::new().spawn(move || {
            // A failed read counts as the end of the pipe.
            let _ = io::copy(&mut pipe, &mut writer);
            drop(pipe_open);
        })?;
        Ok(Self { captured, pipe_closed })
    }

    /// Call this after the child has been killed.
    pub(crate) fn finish(self) -> CapturedStderr {
        // After a timeout, what has come so far is used.
        let _ = self.pipe_closed.recv_timeout(DRAIN_TIMEOUT);
        mem::take(&mut self.captured.0.lock())
    }
}

impl CapturedStderr {
    pub(crate) const MAX_START_BYTES: usize = 64 * 1_024;

    /// The whole lines within the last [`MAX_END_BYTES`], or else the end of the last line.
    pub(crate) fn last_lines(&self) -> String {
        let bytes: Vec<u8> = self.end.iter().copied().collect();
        let text = String::from_utf8_lossy(&bytes);
        let text = text.trim_end();
        let is_cut = self.total_bytes > MAX_END_BYTES as u64;
        if is_cut && let Some((_partial_line, whole_lines)) = text.split_once('\n') {
            return whole_lines.to_owned();
        }
        text.to_owned()
    }
}

#[derive(Clone, Default)]
struct SharedCapture(Arc<Mutex<CapturedStderr>>);

impl Write for SharedCapture {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut captured = self.0.lock();
        captured.total_bytes += bytes.len() as u64;
        let room = CapturedStderr::MAX_START_BYTES - captured.start.len();
        captured.start.extend(bytes.iter().take(room));
        captured.end.extend(bytes);
        let excess = captured.end.len().saturating_sub(MAX_END_BYTES);
        captured.end.drain(..excess);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
