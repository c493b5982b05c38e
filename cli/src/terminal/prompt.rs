//! Questions, which are asked only on a terminal.

use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use crossterm::event::{self, Event, KeyCode, KeyEventKind, KeyModifiers};
use crossterm::terminal::{self, Clear, ClearType};

use crate::Result;
use crate::system::signals;

pub(crate) const MAX_LINE_BYTES: usize = 1_024;

pub(crate) fn can_ask() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

/// Whether a hidden question can be asked, which does not need standard input.
pub(crate) fn has_terminal() -> bool {
    can_ask() || (io::stderr().is_terminal() && std::fs::File::open("/dev/tty").is_ok())
}

/// The next line of standard input, or `None` at its end.
pub(crate) fn read_line() -> Result<Option<String>> {
    let mut line = Vec::new();
    io::BufRead::read_until(
        &mut io::Read::take(io::stdin().lock(), MAX_LINE_BYTES as u64),
        b'\n',
        &mut line,
    )?;
    Ok((!line.is_empty()).then(|| encoding_rs::UTF_8.decode(&line).0.trim().to_owned()))
}

pub(crate) fn confirm(question: &str) -> Result<bool> {
    write!(io::stderr(), "{question} [y/N] ")?;
    Ok(read_line()?.is_some_and(|answer| matches!(answer.to_lowercase().as_str(), "y" | "yes")))
}

pub(crate) enum Typed {
    Line(String),
    /// The question no longer stands.
    Withdrawn,
    Interrupted,
}

/// Reads a line without showing it, not even its length, which would give a move away.
/// `question` is asked for its text a few times a second, and withdraws by giving none.
pub(crate) fn hidden(mut question: impl FnMut() -> Option<String>) -> Result<Typed> {
    let _raw = RawMode::enter()?;
    let (mut line, mut shown) = (String::new(), String::new());
    while !signals::stopped() {
        let Some(text) = question() else { return Ok(Typed::Withdrawn) };
        if text != shown {
            write!(io::stderr(), "\r{}{text}", Clear(ClearType::CurrentLine))?;
            shown = text;
        }
        let event = event::poll(Duration::from_millis(200))?.then(event::read).transpose()?;
        let Some(Event::Key(key)) = event
            .filter(|event| matches!(event, Event::Key(key) if key.kind != KeyEventKind::Release))
        else {
            continue;
        };
        match (key.code, key.modifiers.contains(KeyModifiers::CONTROL)) {
            (KeyCode::Char('c' | 'd'), true) => break,
            (KeyCode::Enter, _) | (KeyCode::Char('j'), true) => return Ok(Typed::Line(line)),
            (KeyCode::Backspace, _) => drop(line.pop()),
            (KeyCode::Char('u'), true) => line.clear(),
            (KeyCode::Char(c), false) if line.len() < MAX_LINE_BYTES => line.push(c),
            _ => {}
        }
    }
    Ok(Typed::Interrupted)
}

/// Gives the terminal back however the question ends.
struct RawMode;

impl RawMode {
    fn enter() -> io::Result<Self> {
        terminal::enable_raw_mode().map(|()| Self)
    }
}

impl Drop for RawMode {
    fn drop(&mut self) {
        let _ = terminal::disable_raw_mode();
        let _ = writeln!(io::stderr());
    }
}
