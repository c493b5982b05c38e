//! The flags that scripts rely on. `SNAPSHOTS=overwrite` rewrites the file; a diff may only add.

use std::path::Path;

use clap::{Arg, Command, CommandFactory};
use snapbox::{Data, assert_data_eq};

use super::Cli;

/// All that decides how an argument is typed. Its help text is left out, since that may change.
fn describe_argument(argument: &Arg) -> String {
    let mut parts = Vec::new();
    for long in
        argument.get_long().into_iter().chain(argument.get_all_aliases().unwrap_or_default())
    {
        parts.push(format!("--{long}"));
    }
    if let Some(short) = argument.get_short() {
        parts.push(format!("-{short}"));
    }
    if argument.get_action().takes_values() {
        for name in argument.get_value_names().unwrap_or_default() {
            parts.push(format!("<{name}>"));
        }
        for value in argument.get_possible_values() {
            parts.push(format!("may be {}", value.get_name()));
        }
        for value in argument.get_default_values() {
            parts.push(format!("default {}", value.display()));
        }
    }
    let properties = [
        (matches!(argument.get_action(), clap::ArgAction::Append), "repeats"),
        (argument.is_required_set(), "required"),
        (argument.is_last_set(), "after --"),
        (argument.is_global_set(), "on every command"),
    ];
    for (applies, property) in properties {
        if applies {
            parts.push(property.to_owned());
        }
    }
    parts.join(", ")
}

fn describe_command(command: &Command, words: &str, lines: &mut Vec<String>) {
    lines.push(words.to_owned());
    for alias in command.get_all_aliases() {
        lines.push(format!("    also called {alias}"));
    }
    for argument in command.get_arguments() {
        lines.push(format!("    {}", describe_argument(argument)));
    }
    for subcommand in command.get_subcommands() {
        describe_command(subcommand, &format!("{words} {}", subcommand.get_name()), lines);
    }
}

#[test]
fn the_flags_of_each_command_are_unchanged() {
    let mut lines = Vec::new();
    describe_command(&Cli::command(), "rps", &mut lines);
    let snapshot = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/snapshots/flags.txt");
    assert_data_eq!(lines.join("\n") + "\n", Data::read_from(&snapshot, None).raw());
}
