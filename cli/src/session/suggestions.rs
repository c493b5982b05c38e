//! Commands that a hint suggests, written so that they can be pasted into a shell.

use std::borrow::Cow;

use super::Session;

impl Session {
    /// `rps` and `arguments`, with the options that chose this home and ledger.
    pub(crate) fn suggested_command(&self, arguments: &str) -> String {
        format!("rps {arguments}{}", self.own_options())
    }

    /// The command for an opponent: on their own machine if there is a node, or else in this home.
    pub(crate) fn suggested_opponent_command(&self, arguments: &str) -> String {
        format!("rps {arguments}{}", self.opponent_options())
    }

    /// The options of that command, each after a space.
    pub(crate) fn opponent_options(&self) -> String {
        let urls = self.node_urls();
        if urls.is_empty() {
            return format!(" --as NAME{}", self.own_options());
        }
        format!(" --node {}", redacted_list(&urls))
    }

    fn own_options(&self) -> String {
        let mut options = String::new();
        if let Some(home) = &self.options.home {
            push_option(&mut options, "home", &home.to_string_lossy());
        }
        if let Some(log) = &self.options.log {
            push_option(&mut options, "log", &log.to_string_lossy());
        }
        if !self.options.node.is_empty() {
            push_option(&mut options, "node", &redacted_list(&self.node_urls()));
        }
        options
    }
}

/// Quotes for a shell a value that came from the command line.
#[expect(clippy::expect_used, reason = "only a NUL cannot be quoted, and no argument can hold one")]
pub(crate) fn quote_argument(argument: &str) -> Cow<'_, str> {
    shlex::try_quote(argument).expect("a command-line argument has no NUL")
}

fn push_option(command: &mut String, name: &str, value: &str) {
    command.push_str(&format!(" --{name} {}", quote_argument(value)));
}

/// The URLs as `--node` takes them, with a placeholder for any that may hold a secret.
fn redacted_list(urls: &[String]) -> String {
    let redacted: Vec<&str> =
        urls.iter().map(|url| if may_hold_secret(url) { "URL" } else { url.as_str() }).collect();
    redacted.join(",")
}

/// Whether a URL has a user, a path, a query or a fragment.
fn may_hold_secret(url: &str) -> bool {
    let after_scheme = url.split_once("://").map_or(url, |(_scheme, rest)| rest);
    after_scheme.trim_end_matches('/').contains(['@', '/', '?', '#'])
}
