//! Exchanging lines with a child process, with limits on time and length.

use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};
use std::{io, mem};

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStdin, ChildStdout};
use tokio::runtime::{Builder, Runtime};
use tokio::time;

use super::ChildProcess;
use super::stderr::StderrCapture;
use crate::system::signals;

/// The longest single wait for output, and so how soon a read notices Ctrl-C.
const MAX_POLL: Duration = Duration::from_millis(50);
/// The shortest, so that output which is ready is read even if no time is left.
const MIN_POLL: Duration = Duration::from_millis(5);
/// The most that one poll counts for. If it took longer, this process was suspended.
const MAX_COUNTED_POLL: Duration = Duration::from_millis(100);
const WRITE_TIMEOUT: Duration = Duration::from_millis(50);
/// How long a child has to exit by itself once its input is closed.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(1);

/// Why no line was read.
pub(crate) enum ReadLineError {
    /// The child exited, or closed its output.
    Closed,
    /// No whole line came in time.
    TimedOut,
    /// The line is over the limit. This is its start.
    TooLong(String),
    /// A signal asked the command to stop.
    Interrupted,
}

/// A child that answers each line of its input with a line of output. Dropping this kills it.
///
/// The pipes are read on the caller's thread, and the runtime is there only for timeouts: handing
/// each line to another thread would double the time of an exchange.
pub(crate) struct LineProcess {
    /// The first field, so that the child is killed before its pipes are closed.
    process: ChildProcess,
    /// `None` once it is closed.
    stdin: Option<ChildStdin>,
    stdout: BufReader<ChildStdout>,
    /// As much of the next line as has come.
    partial_line: Vec<u8>,
    max_line_bytes: usize,
    runtime: Runtime,
    total_wait: Duration,
    stderr: Option<StderrCapture>,
}

impl LineProcess {
    /// Starts the command with its input and output piped. If the caller has piped its standard
    /// error too, that is kept for [`Self::take_stderr`].
    pub(crate) fn spawn(command: &mut Command, max_line_bytes: usize) -> io::Result<Self> {
        let runtime = Builder::new_current_thread().enable_all().build()?;
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = ChildProcess::spawn(command)?;
        let child = &mut process.child;

        let runtime_context = runtime.enter();
        let stdout = child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;
        let stdin = child.stdin.take().map(ChildStdin::from_std).transpose()?;
        let stdout = ChildStdout::from_std(stdout)?;
        drop(runtime_context);

        let stderr = child.stderr.take().map(StderrCapture::start).transpose()?;
        Ok(Self {
            process,
            stdin,
            stdout: BufReader::new(stdout),
            partial_line: Vec::new(),
            max_line_bytes,
            runtime,
            total_wait: Duration::ZERO,
            stderr,
        })
    }

    /// Its process id.
    pub(crate) fn id(&self) -> u32 {
        self.process.id()
    }

    /// Sends `line` and a newline. This never fails: a child that has exited, or does not read, is
    /// judged by its output alone. If the pipe stays full, it is closed.
    pub(crate) fn write_line(&mut self, line: &str) {
        let Some(stdin) = &mut self.stdin else { return };
        let text = format!("{line}\n");
        let write = async { time::timeout(WRITE_TIMEOUT, stdin.write_all(text.as_bytes())).await };
        let timed_out = self.runtime.block_on(write).is_err();
        if timed_out {
            self.stdin = None;
        }
    }

    /// The next line, without its ending. One that comes too late is returned by the next call.
    pub(crate) fn read_line(&mut self, timeout: Duration) -> Result<String, ReadLineError> {
        self.fill_line(timeout)?;
        let bytes = mem::take(&mut self.partial_line);
        if bytes.is_empty() {
            return Err(ReadLineError::Closed);
        }
        // This also removes a byte order mark.
        let (text, _, _) = encoding_rs::UTF_8.decode(&bytes);
        let line = text.trim_end_matches(['\r', '\n']).to_owned();
        if bytes.len() > self.max_line_bytes {
            return Err(ReadLineError::TooLong(line));
        }
        Ok(line)
    }

    /// Reads into `partial_line` up to a newline, the end of the output, or one byte over the
    /// limit.
    fn fill_line(&mut self, timeout: Duration) -> Result<(), ReadLineError> {
        let bytes_left = self.max_line_bytes + 1 - self.partial_line.len();
        let mut stdout = (&mut self.stdout).take(bytes_left as u64);
        let mut waited = Duration::ZERO;
        let result = self.runtime.block_on(async {
            loop {
                let start = Instant::now();
                let poll = timeout.saturating_sub(waited).clamp(MIN_POLL, MAX_POLL);
                let read = stdout.read_until(b'\n', &mut self.partial_line);
                // A failed read counts as the end of the output.
                let is_finished = time::timeout(poll, read).await.is_ok();
                waited += start.elapsed().min(MAX_COUNTED_POLL);
                if signals::is_stop_requested() {
                    return Err(ReadLineError::Interrupted);
                }
                if is_finished {
                    return Ok(());
                }
                if waited >= timeout {
                    return Err(ReadLineError::TimedOut);
                }
            }
        });
        self.total_wait += waited;
        result
    }

    /// How long all reads have waited, less any time for which this process was suspended.
    pub(crate) fn total_wait(&self) -> Duration {
        self.total_wait
    }

    /// How much output has been received beyond the lines that were read, up to 8 KiB.
    pub(crate) fn unread_bytes(&self) -> usize {
        self.stdout.buffer().len()
    }

    /// Its standard error, if that was piped.
    pub(crate) fn take_stderr(&mut self) -> Option<StderrCapture> {
        self.stderr.take()
    }

    /// How it exited, if it does so within `timeout`.
    pub(crate) fn wait_for_exit(&mut self, timeout: Duration) -> Option<ExitStatus> {
        self.process.wait_for_exit(timeout)
    }

    /// Closes its input, and gives it a moment to clean up and exit before it is killed.
    pub(crate) fn shut_down(mut self) {
        self.stdin = None;
        self.wait_for_exit(SHUTDOWN_TIMEOUT);
    }
}
