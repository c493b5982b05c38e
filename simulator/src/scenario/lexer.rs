//! One line of a scenario, cut into words, `name=value` options and an expected refusal.

use std::collections::VecDeque;
use std::iter::Peekable;
use std::str::Chars;

use crate::values::ValueError;

const MAX_LINE_BYTES: usize = 8_192;

/// Each part is taken as it is understood, so whatever is left at the end is a mistake.
#[derive(Default)]
pub(super) struct Words {
    plain: VecDeque<String>,
    options: Vec<(String, String)>,
    /// The options that this kind of line has asked for, to list after an unknown one.
    known: Vec<&'static str>,
    /// The words after `!`.
    pub(super) refusal: Option<Vec<String>>,
}

impl Words {
    pub(super) fn split(line: &str) -> Result<Self, String> {
        if line.len() > MAX_LINE_BYTES {
            return Err(format!("the line is longer than {MAX_LINE_BYTES} bytes"));
        }
        let (mut words, mut chars) = (Self::default(), line.chars().peekable());
        while let Some(&next) = chars.peek() {
            match next {
                '#' => break,
                '!' if words.refusal.is_none() => words.refusal = chars.next().map(|_| Vec::new()),
                _ if next.is_whitespace() => drop(chars.next()),
                _ => words.add(word(&mut chars)?)?,
            }
        }
        Ok(words)
    }

    fn add(&mut self, (name, value): (Option<String>, String)) -> Result<(), String> {
        if value.contains(char::REPLACEMENT_CHARACTER) {
            return Err("the line is not valid UTF-8: save the file as UTF-8".into());
        }
        match (name, &mut self.refusal) {
            (Some(name), Some(_)) => return Err(format!("`{name}=` must come before the `!`")),
            (None, Some(codes)) => codes.push(value),
            (Some(name), None) if name.is_empty() => {
                return Err("write an option as name=value, with no space around the `=`".into());
            }
            (Some(name), None) if self.options.iter().any(|(known, _)| *known == name) => {
                return Err(format!("`{name}=` is given twice"));
            }
            (Some(name), None) => self.options.push((name, value)),
            (None, None) => self.add_plain(value),
        }
        Ok(())
    }

    /// `0.1 RPS` is one amount, as the command prints it.
    fn add_plain(&mut self, word: String) {
        let last = self.options.last_mut().map(|(_, value)| value).or(self.plain.back_mut());
        let number =
            last.filter(|last| last.chars().all(|c| c.is_ascii_digit() || "._".contains(c)));
        match number {
            Some(number) if word.eq_ignore_ascii_case("rps") => number.push_str(&word),
            _ => self.plain.push_back(word),
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.plain.is_empty() && self.options.is_empty() && self.refusal.is_none()
    }

    pub(super) fn has_plain(&self) -> bool {
        !self.plain.is_empty()
    }

    pub(super) fn text(&mut self, what: &str) -> Result<String, String> {
        self.plain.pop_front().ok_or_else(|| format!("{what} is missing"))
    }

    pub(super) fn keyword(&mut self, what: &str) -> Result<String, String> {
        Ok(self.text(what)?.to_lowercase())
    }

    pub(super) fn value<T>(&mut self, what: &str, parse: Parser<'_, T>) -> Result<T, String> {
        let text = self.text(what)?;
        parse(&text).map_err(|why| format!("{what} `{text}`: {why}"))
    }

    pub(super) fn option<T>(
        &mut self,
        name: &'static str,
        parse: Parser<'_, T>,
    ) -> Result<Option<T>, String> {
        self.known.push(name);
        let Some(index) = self.options.iter().position(|(given, _)| given == name) else {
            return Ok(None);
        };
        let (_, text) = self.options.remove(index);
        parse(&text).map(Some).map_err(|why| format!("`{name}={text}`: {why}"))
    }

    pub(super) fn finish(self) -> Result<(), String> {
        match (self.plain.front(), self.options.first()) {
            (Some(word), _) => Err(format!("unexpected `{word}`; a comment starts with #")),
            (_, Some((name, _))) if self.known.is_empty() => Err(format!("unexpected `{name}=`")),
            (_, Some((name, _))) => {
                Err(format!("unknown option `{name}`: this line takes {}", self.known.join(", ")))
            }
            _ if self.refusal.is_some() => Err("only an action can end in `! CODE`".into()),
            _ => Ok(()),
        }
    }
}

pub(super) type Parser<'a, T> = &'a dyn Fn(&str) -> Result<T, ValueError>;

/// Reads one word, and the option name before its first unquoted `=`.
fn word(chars: &mut Peekable<Chars<'_>>) -> Result<(Option<String>, String), String> {
    let (mut name, mut text) = (None, String::new());
    while let Some(next) = chars.next_if(|&c| !c.is_whitespace() && c != '#') {
        match next {
            '=' if name.is_none() => {
                name = Some(std::mem::take(&mut text).to_lowercase().replace('_', "-"))
            }
            '"' => quoted(chars, '"', &mut text)?,
            '“' => quoted(chars, '”', &mut text)?,
            _ => text.push(next),
        }
    }
    Ok((name, text))
}

fn quoted(chars: &mut Peekable<Chars<'_>>, closing: char, text: &mut String) -> Result<(), String> {
    loop {
        match chars.next().ok_or("a quotation mark is not closed")? {
            next if next == closing => return Ok(()),
            '\\' => text.push(chars.next_if(|&c| c == closing || c == '\\').unwrap_or('\\')),
            next => text.push(next),
        }
    }
}
