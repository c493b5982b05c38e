//! Someone else's program, which answers each line that it reads with a line of its own.

pub(crate) mod orphans;
pub(crate) mod stderr_tail;

use std::process::{Child, ChildStderr, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};
use std::{io, thread};

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStdin, ChildStdout};
use tokio::runtime::{Builder, Runtime};
use tokio::time::timeout;

use crate::system::signals;

/// How soon a wait for the program notices Ctrl-C.
const POLL: Duration = Duration::from_millis(50);

/// Why a question got no answer.
pub(crate) enum NoAnswer {
    Ended,
    TimedOut,
    /// The line is past the limit, and starts like this.
    TooLong(String),
    Interrupted,
}

/// A running program. Dropping this ends it, and its process group if it leads one.
///
/// The pipes are read on the caller's thread, with a runtime only to time out: handing each line
/// to another thread would double the time of an exchange.
pub(crate) struct Program {
    process: Process,
    input: Option<ChildStdin>,
    output: BufReader<ChildStdout>,
    /// As much of the next line as has come.
    line: Vec<u8>,
    max_line_bytes: usize,
    runtime: Runtime,
    /// For its last line, less any time that this process was suspended.
    pub(crate) waited: Duration,
}

/// A child that ends when this is dropped, or when a signal ends the command.
pub(crate) struct Process(pub(crate) Child);

/// Puts the program in a process group of its own, so that whatever it starts ends with it.
pub(crate) fn in_own_group(command: &mut Command) -> &mut Command {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    command
}

impl Program {
    pub(crate) fn start(command: &mut Command, max_line_bytes: usize) -> io::Result<Self> {
        let runtime = Builder::new_current_thread().enable_all().build()?;
        let mut process = Process::start(command.stdin(Stdio::piped()).stdout(Stdio::piped()))?;
        let (input, output) = {
            let _context = runtime.enter();
            let output = process.0.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;
            (
                process.0.stdin.take().map(ChildStdin::from_std).transpose()?,
                ChildStdout::from_std(output)?,
            )
        };
        Ok(Self {
            process,
            input,
            output: BufReader::new(output),
            line: Vec::new(),
            max_line_bytes,
            runtime,
            waited: Duration::ZERO,
        })
    }

    pub(crate) fn say(&mut self, line: &str) {
        let Some(input) = &mut self.input else { return };
        let written = self.runtime.block_on(async {
            timeout(POLL, input.write_all(format!("{line}\n").as_bytes())).await
        });
        // A program that has gone, or never listens, is judged by its answers alone.
        self.input.take_if(|_| written.is_err());
    }

    /// Its next line, without the ending. One that comes too late is heard the next time.
    pub(crate) fn hear(&mut self, patience: Duration) -> Result<String, NoAnswer> {
        let Self { output, line, max_line_bytes, runtime, waited, .. } = self;
        let mut output = output.take((*max_line_bytes + 1 - line.len()) as u64);
        *waited = Duration::ZERO;
        runtime.block_on(async {
            loop {
                let (start, poll) =
                    (Instant::now(), patience.saturating_sub(*waited).clamp(POLL / 10, POLL));
                let read = timeout(poll, output.read_until(b'\n', line)).await;
                *waited += start.elapsed().min(2 * POLL);
                match read {
                    _ if signals::stopped() => return Err(NoAnswer::Interrupted),
                    Ok(_) => return Ok(()),
                    Err(_) if *waited >= patience => return Err(NoAnswer::TimedOut),
                    Err(_) => {}
                }
            }
        })?;
        let bytes = std::mem::take(line);
        let answer = encoding_rs::UTF_8.decode(&bytes).0.trim_end_matches(['\r', '\n']).to_owned();
        match bytes.len() {
            0 => Err(NoAnswer::Ended),
            length if length > *max_line_bytes => Err(NoAnswer::TooLong(answer)),
            _ => Ok(answer),
        }
    }

    /// How much it has printed that nobody has asked for yet, up to 8 KiB.
    pub(crate) fn bytes_ahead(&self) -> usize {
        self.output.buffer().len()
    }

    /// Its standard error, if that was piped.
    pub(crate) fn take_errors(&mut self) -> Option<ChildStderr> {
        self.process.0.stderr.take()
    }

    /// How it ended, if it does within `patience`.
    pub(crate) fn status_within(&mut self, patience: Duration) -> Option<ExitStatus> {
        let start = Instant::now();
        loop {
            match self.process.0.try_wait() {
                Ok(None) if start.elapsed() < patience => thread::sleep(Duration::from_millis(2)),
                status => return status.ok().flatten(),
            }
        }
    }

    /// Ends its input, and gives it a moment to tidy up by itself.
    pub(crate) fn dismiss(mut self) {
        self.input = None;
        self.status_within(Duration::from_secs(1));
    }
}

impl Process {
    pub(crate) fn start(command: &mut Command) -> io::Result<Self> {
        command.spawn().inspect(|child| signals::end_on_exit(child.id())).map(Self)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        signals::end_now(self.0.id());
        let _ = self.0.kill();
        let _ = self.0.wait();
        orphans::reap_group(self.0.id());
    }
}
