//! Questions, which are asked only on a terminal.

use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use crossterm::event::{self, Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};
use crossterm::terminal::{self, Clear, ClearType};

use super::stdin::{self, LineRead, MAX_LINE_BYTES};
use crate::Result;
use crate::system::signals;

/// How often a prompt updates its text and checks for a signal.
const POLL_INTERVAL: Duration = Duration::from_millis(200);

/// Whether a person can see a question and answer it on standard input.
pub(crate) fn can_ask() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

/// Whether a hidden question can be asked, which does not need standard input.
pub(crate) fn has_terminal() -> bool {
    can_ask() || (io::stderr().is_terminal() && File::open("/dev/tty").is_ok())
}

/// The next line of standard input, trimmed. It is `None` at the end of the input, or on a signal.
pub(crate) fn read_line() -> Result<Option<String>> {
    match read_line_while(|| true)? {
        PromptAnswer::Line(line) => Ok(Some(line)),
        PromptAnswer::Withdrawn | PromptAnswer::Interrupted => Ok(None),
    }
}

/// Like [`read_line`], but gives up once `is_wanted` returns false.
pub(crate) fn read_line_while(is_wanted: impl Fn() -> bool) -> Result<PromptAnswer> {
    while !signals::is_stop_requested() {
        match stdin::poll_line(POLL_INTERVAL)? {
            LineRead::Line(line) => return Ok(PromptAnswer::Line(line)),
            LineRead::EndOfInput => break,
            LineRead::NotYet if is_wanted() => {}
            LineRead::NotYet => return Ok(PromptAnswer::Withdrawn),
        }
    }
    Ok(PromptAnswer::Interrupted)
}

/// Asks a yes-or-no question. Anything but a yes is a no.
pub(crate) fn confirm(question: &str) -> Result<bool> {
    write!(io::stderr(), "{question} [y/N] ")?;
    let Some(answer) = read_line()? else { return Ok(false) };
    Ok(matches!(answer.to_lowercase().as_str(), "y" | "yes"))
}

/// How a prompt ended.
pub(crate) enum PromptAnswer {
    /// The user entered this line.
    Line(String),
    /// The question no longer applies.
    Withdrawn,
    /// By Ctrl-C, a signal, or the end of the input.
    Interrupted,
}

/// Reads a line without showing it, not even its length, which would give a move away.
/// `question` is called a few times a second for the prompt's text, and `None` withdraws it.
pub(crate) fn read_hidden(mut question: impl FnMut() -> Option<String>) -> Result<PromptAnswer> {
    let _raw_mode = RawMode::enter()?;
    let mut line = String::new();
    let mut shown_text = String::new();
    while !signals::is_stop_requested() {
        let Some(text) = question() else { return Ok(PromptAnswer::Withdrawn) };
        if text != shown_text {
            write!(io::stderr(), "\r{}{text}", Clear(ClearType::CurrentLine))?;
            shown_text = text;
        }
        let Some(key) = poll_key_press()? else { continue };
        let has_control = key.modifiers.contains(KeyModifiers::CONTROL);
        match key.code {
            KeyCode::Enter => return Ok(PromptAnswer::Line(line)),
            KeyCode::Char('j') if has_control => return Ok(PromptAnswer::Line(line)),
            KeyCode::Char('c' | 'd') if has_control => break,
            KeyCode::Char('u') if has_control => line.clear(),
            KeyCode::Char(c) if !has_control && line.len() < MAX_LINE_BYTES => line.push(c),
            KeyCode::Backspace => {
                line.pop();
            }
            _ => {}
        }
    }
    Ok(PromptAnswer::Interrupted)
}

fn poll_key_press() -> io::Result<Option<KeyEvent>> {
    if !event::poll(POLL_INTERVAL)? {
        return Ok(None);
    }
    match event::read()? {
        Event::Key(key) if key.kind != KeyEventKind::Release => Ok(Some(key)),
        _ => Ok(None),
    }
}

/// Restores the terminal however the question ends.
struct RawMode;

impl RawMode {
    fn enter() -> io::Result<Self> {
        terminal::enable_raw_mode()?;
        Ok(Self)
    }
}

impl Drop for RawMode {
    fn drop(&mut self) {
        let _ = terminal::disable_raw_mode();
        let _ = writeln!(io::stderr());
    }
}
