//! The end of a bot's standard error. The rest is read and dropped, so that it never blocks.

use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use parking_lot::Mutex;

const KEPT_BYTES: usize = 400;
/// A process that the bot has left behind may hold the pipe open for ever.
const TIME_TO_DRAIN: Duration = Duration::from_millis(200);

pub(crate) struct ErrorTail {
    kept: Kept,
    /// Closed when the pipe is.
    reading: mpsc::Receiver<()>,
}

#[derive(Clone, Default)]
struct Kept(Arc<Mutex<VecDeque<u8>>>);

impl Write for Kept {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut kept = self.0.lock();
        kept.extend(bytes);
        let excess = kept.len().saturating_sub(KEPT_BYTES);
        kept.drain(..excess);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl ErrorTail {
    pub(crate) fn follow(mut pipe: impl Read + Send + 'static) -> io::Result<Self> {
        let (kept, (open, reading)) = (Kept::default(), mpsc::channel());
        let mut sink = kept.clone();
        thread::Builder::new().spawn(move || drop((io::copy(&mut pipe, &mut sink), open)))?;
        Ok(Self { kept, reading })
    }

    /// The last lines of a program that has been ended.
    pub(crate) fn finish(self) -> String {
        let _ = self.reading.recv_timeout(TIME_TO_DRAIN);
        let mut kept = self.kept.0.lock();
        let was_cut = kept.len() == KEPT_BYTES;
        let text = String::from_utf8_lossy(kept.make_contiguous());
        let text = text.trim_end();
        text.split_once('\n')
            .filter(|_| was_cut)
            .map_or(text, |(_, whole_lines)| whole_lines)
            .into()
    }
}
