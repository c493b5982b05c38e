//! Finding a Solidity file's imports and pragmas, which choose its compiler and what that is given.

/// What a file says before it is compiled.
#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Directives {
    pub(super) imports: Vec<String>,
    /// What follows each `pragma solidity`.
    pub(super) version_ranges: Vec<String>,
}

/// Anything that is malformed is left for the compiler to report.
pub(super) fn read(source: &str) -> Directives {
    let mut directives = Directives::default();
    let mut statement = String::new();
    let mut rest = source;
    while let Some(letter) = rest.chars().next() {
        let after = &rest[letter.len_utf8()..];
        rest = match letter {
            '/' if after.starts_with('/') => {
                after.find(['\n', '\r']).map_or("", |end| &after[end..])
            }
            '/' if after.starts_with('*') => {
                statement.push(' ');
                after[1..].split_once("*/").map_or("", |(_, rest)| rest)
            }
            '"' | '\'' => {
                let (text, rest) = split_literal(after, letter);
                if first_word(&statement) == "import" {
                    directives.imports.push(text);
                }
                rest
            }
            // An import has braces of its own.
            '{' | '}' if first_word(&statement) == "import" => after,
            ';' | '{' | '}' => {
                let range = statement
                    .trim()
                    .strip_prefix("pragma")
                    .and_then(|rest| rest.trim().strip_prefix("solidity"));
                directives.version_ranges.extend(range.map(|range| range.trim().to_owned()));
                statement.clear();
                after
            }
            _ => {
                if !statement.is_empty() || !letter.is_whitespace() {
                    statement.push(letter);
                }
                after
            }
        };
    }
    directives
}

fn first_word(statement: &str) -> &str {
    let mut words =
        statement.trim_start().split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    words.next().unwrap_or_default()
}

/// The text of a string literal, and what follows its closing quote.
fn split_literal(source: &str, quote: char) -> (String, &str) {
    let mut text = String::new();
    let mut letters = source.chars();
    while let Some(letter) = letters.next() {
        match letter {
            '\\' => text.extend(letters.next()),
            _ if letter == quote => break,
            _ => text.push(letter),
        }
    }
    (text, letters.as_str())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_of_import_is_found_and_none_in_a_comment_or_a_string() {
        let source = r#"// import "a.sol";
            /* pragma solidity 0.4.0; */ pragma solidity >=0.6 <0.9 ; pragma abicoder v2;
            import "./b.sol"; import {C, D as E} from '../c.sol';
            import * as F from "@f/f.sol"; import"g.sol" as G;
            contract H { string important = "import \"h.sol\";"; }"#;
        let directives = read(source);
        assert_eq!(directives.imports, ["./b.sol", "../c.sol", "@f/f.sol", "g.sol"]);
        assert_eq!(directives.version_ranges, [">=0.6 <0.9"]);
    }
}
