//! Splitting one line of a scenario into words, `name=value` options and an expected refusal.

use std::collections::VecDeque;
use std::iter::Peekable;
use std::mem;
use std::str::Chars;

use crate::values::ValueError;

const MAX_LINE_BYTES: usize = 8_192;

/// The tokens of a line. The parser removes each one that it uses, and [`Self::finish`] reports any
/// that are left.
#[derive(Default)]
pub(super) struct LineTokens {
    /// The positional words, in order.
    words: VecDeque<String>,
    options: Vec<OptionToken>,
    /// Whether the last token that was added is an option, and not a word.
    ends_with_option: bool,
    /// The words after `!`, if the line has one.
    refusal_words: Option<Vec<String>>,
    /// The options that the parser has looked for, to list in the error for an unknown one.
    known_options: Vec<&'static str>,
}

struct OptionToken {
    name: String,
    value: String,
}

/// A word, or an option if it has a name.
struct RawToken {
    name: Option<String>,
    value: String,
}

impl LineTokens {
    pub(super) fn split(line: &str) -> Result<Self, String> {
        if line.len() > MAX_LINE_BYTES {
            return Err(format!("the line is longer than {MAX_LINE_BYTES} bytes"));
        }
        let mut tokens = Self::default();
        let mut chars = line.chars().peekable();
        while let Some(&next) = chars.peek() {
            if next == '#' {
                break;
            }
            if next == '!' && tokens.refusal_words.is_none() {
                chars.next();
                tokens.refusal_words = Some(Vec::new());
            } else if next.is_whitespace() {
                chars.next();
            } else {
                tokens.push(read_token(&mut chars)?)?;
            }
        }
        Ok(tokens)
    }

    fn push(&mut self, token: RawToken) -> Result<(), String> {
        let RawToken { name, value } = token;
        // Decoding the file put this character in place of any invalid bytes.
        if value.contains(char::REPLACEMENT_CHARACTER) {
            return Err("the line is not valid UTF-8: save the file as UTF-8".into());
        }
        if let Some(name) = name {
            return self.push_option(name, value);
        }
        match &mut self.refusal_words {
            Some(refusal_words) => refusal_words.push(value),
            None => self.push_word(value),
        }
        Ok(())
    }

    fn push_option(&mut self, name: String, value: String) -> Result<(), String> {
        if self.refusal_words.is_some() {
            return Err(format!("`{name}=` must come before the `!`"));
        }
        if name.is_empty() {
            return Err("write an option as name=value, with no space around the `=`".into());
        }
        if self.options.iter().any(|option| option.name == name) {
            return Err(format!("`{name}=` is given twice"));
        }
        self.options.push(OptionToken { name, value });
        self.ends_with_option = true;
        Ok(())
    }

    /// Joins `RPS` to the number before it, because the command prints an amount as `0.1 RPS`.
    fn push_word(&mut self, word: String) {
        let previous = if self.ends_with_option {
            self.options.last_mut().map(|option| &mut option.value)
        } else {
            self.words.back_mut()
        };
        if word.eq_ignore_ascii_case("rps")
            && let Some(previous) = previous
            && is_numeric(previous)
        {
            previous.push_str(&word);
        } else {
            self.words.push_back(word);
            self.ends_with_option = false;
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.words.is_empty() && self.options.is_empty() && self.refusal_words.is_none()
    }

    pub(super) fn has_word(&self) -> bool {
        !self.words.is_empty()
    }

    /// Removes the next word. `description` names it in the error if there is none.
    pub(super) fn take_word(&mut self, description: &str) -> Result<String, String> {
        self.words.pop_front().ok_or_else(|| format!("{description} is missing"))
    }

    /// Removes the next word, and returns it in lower case.
    pub(super) fn take_keyword(&mut self, description: &str) -> Result<String, String> {
        Ok(self.take_word(description)?.to_lowercase())
    }

    /// Removes the next word, and parses it.
    pub(super) fn take_value<T>(
        &mut self,
        description: &str,
        parse: impl Fn(&str) -> Result<T, ValueError>,
    ) -> Result<T, String> {
        let text = self.take_word(description)?;
        parse(&text).map_err(|error| format!("{description} `{text}`: {error}"))
    }

    /// Removes the option `name` and parses its value, if the line has it.
    pub(super) fn take_option<T>(
        &mut self,
        name: &'static str,
        parse: impl Fn(&str) -> Result<T, ValueError>,
    ) -> Result<Option<T>, String> {
        self.known_options.push(name);
        let Some(index) = self.options.iter().position(|option| option.name == name) else {
            return Ok(None);
        };
        let text = self.options.remove(index).value;
        let value = parse(&text).map_err(|error| format!("`{name}={text}`: {error}"))?;
        Ok(Some(value))
    }

    /// Removes the words after `!`, if the line has one.
    pub(super) fn take_refusal_words(&mut self) -> Option<Vec<String>> {
        self.refusal_words.take()
    }

    /// Fails if any token was not taken.
    pub(super) fn finish(self) -> Result<(), String> {
        if let Some(word) = self.words.front() {
            return Err(format!("unexpected `{word}`; a comment starts with #"));
        }
        if let Some(OptionToken { name, .. }) = self.options.first() {
            if self.known_options.is_empty() {
                return Err(format!("unexpected `{name}=`"));
            }
            let known = self.known_options.join(", ");
            return Err(format!("unknown option `{name}`: this line takes {known}"));
        }
        if self.refusal_words.is_some() {
            return Err("only an action can end in `! CODE`".into());
        }
        Ok(())
    }
}

fn is_numeric(text: &str) -> bool {
    text.chars().all(|c| c.is_ascii_digit() || c == '.' || c == '_')
}

/// Reads up to the next unquoted space or `#`. What precedes the first unquoted `=` is the name.
fn read_token(chars: &mut Peekable<Chars<'_>>) -> Result<RawToken, String> {
    let mut name = None;
    let mut text = String::new();
    while let Some(next) = chars.next_if(|&c| !c.is_whitespace() && c != '#') {
        match next {
            '=' if name.is_none() => {
                let typed_name = mem::take(&mut text);
                name = Some(typed_name.to_lowercase().replace('_', "-"));
            }
            '"' => read_quoted(chars, '"', &mut text)?,
            '“' => read_quoted(chars, '”', &mut text)?,
            _ => text.push(next),
        }
    }
    Ok(RawToken { name, value: text })
}

/// Appends to `text` up to the `closing` quotation mark. A backslash escapes that mark or another
/// backslash, and is otherwise an ordinary character.
fn read_quoted(
    chars: &mut Peekable<Chars<'_>>,
    closing: char,
    text: &mut String,
) -> Result<(), String> {
    while let Some(next) = chars.next() {
        if next == closing {
            return Ok(());
        }
        if next == '\\' {
            let escaped = chars.next_if(|&c| c == closing || c == '\\');
            text.push(escaped.unwrap_or('\\'));
        } else {
            text.push(next);
        }
    }
    Err("a quotation mark is not closed".into())
}
