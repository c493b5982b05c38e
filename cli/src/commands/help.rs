//! Help and tips that name only what a command takes, with the commands in groups.

use std::ffi::OsString;

use clap::builder::StyledStr;
use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{Arg, Command};
use strum::{EnumIter, IntoEnumIterator};

use super::CommandName;
use super::access::{Access, parse_clap_name};
use crate::args::GlobalOption;

/// The sections of the overview that `rps --help` prints, in order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, EnumIter)]
enum HelpGroup {
    Play,
    Steps,
    Accounts,
    Look,
    Audit,
    Test,
    Host,
}

impl HelpGroup {
    fn title(self) -> &'static str {
        match self {
            Self::Play => "Play",
            Self::Steps => "Play one step at a time",
            Self::Accounts => "Keys, coins and the local ledger",
            Self::Look => "Read the ledger",
            Self::Audit => "Audit",
            Self::Test => "Test contracts and bots",
            Self::Host => "Hosting and setup",
        }
    }

    fn row(self, row: u8) -> OverviewPosition {
        OverviewPosition { group: self, row }
    }
}

/// Where the overview lists a command.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct OverviewPosition {
    group: HelpGroup,
    row: u8,
}

fn overview_position(command: &Command) -> OverviewPosition {
    match parse_clap_name(command.get_name()) {
        CommandName::Demo => HelpGroup::Play.row(1),
        CommandName::Play => HelpGroup::Play.row(2),
        CommandName::Ui => HelpGroup::Play.row(3),
        CommandName::Bot => HelpGroup::Play.row(4),

        CommandName::Create => HelpGroup::Steps.row(1),
        CommandName::Join => HelpGroup::Steps.row(2),
        CommandName::Commit => HelpGroup::Steps.row(3),
        CommandName::Reveal => HelpGroup::Steps.row(4),
        CommandName::Claim => HelpGroup::Steps.row(5),
        CommandName::Cancel => HelpGroup::Steps.row(6),
        CommandName::Room => HelpGroup::Steps.row(7),
        CommandName::Hash => HelpGroup::Steps.row(8),

        CommandName::Init => HelpGroup::Accounts.row(1),
        CommandName::Key => HelpGroup::Accounts.row(2),
        CommandName::Fund => HelpGroup::Accounts.row(3),
        CommandName::Transfer => HelpGroup::Accounts.row(4),
        CommandName::Balance => HelpGroup::Accounts.row(5),
        CommandName::Time => HelpGroup::Accounts.row(6),

        CommandName::Show => HelpGroup::Look.row(1),
        CommandName::Games => HelpGroup::Look.row(2),
        CommandName::History => HelpGroup::Look.row(3),
        CommandName::Leaderboard => HelpGroup::Look.row(4),
        CommandName::Watch => HelpGroup::Look.row(5),
        CommandName::Status => HelpGroup::Look.row(6),
        CommandName::Block => HelpGroup::Look.row(7),
        CommandName::View => HelpGroup::Look.row(8),
        CommandName::Tx => HelpGroup::Look.row(9),

        CommandName::Export => HelpGroup::Audit.row(1),
        CommandName::Replay => HelpGroup::Audit.row(2),
        CommandName::Import => HelpGroup::Audit.row(3),
        CommandName::Diff => HelpGroup::Audit.row(4),
        CommandName::Evidence => HelpGroup::Audit.row(5),

        CommandName::Fuzz => HelpGroup::Test.row(1),
        CommandName::League => HelpGroup::Test.row(2),
        CommandName::Run => HelpGroup::Test.row(3),
        CommandName::Simulate => HelpGroup::Test.row(4),
        CommandName::Check => HelpGroup::Test.row(5),

        CommandName::Node => HelpGroup::Host.row(1),
        CommandName::Backup => HelpGroup::Host.row(2),
        CommandName::Devnet => HelpGroup::Host.row(3),
        CommandName::Completions => HelpGroup::Host.row(4),
    }
}

/// Improves the help or usage error that `root` gave for `arguments`.
///
/// Every command accepts every global option, as scripts expect, so clap's own help would list them
/// all. The arguments are therefore parsed again, by commands that have only the options they use.
pub(super) fn improve_error(
    root: Command,
    arguments: &[OsString],
    error: clap::Error,
) -> clap::Error {
    let tailored = tailor(root.clone());
    match tailored.clone().try_get_matches_from(arguments) {
        Err(better) if is_same_mistake(&better, &error) => {
            without_value_tip(better, &tailored, arguments)
        }
        _ => without_value_tip(error, &root, arguments),
    }
}

fn is_same_mistake(one: &clap::Error, other: &clap::Error) -> bool {
    one.kind() == other.kind()
        && one.get(ContextKind::InvalidArg) == other.get(ContextKind::InvalidArg)
}

/// Gives `root` the grouped overview, and each command its own copy of the options that it uses.
fn tailor(root: Command) -> Command {
    let template = overview_template(&root);
    let root = root.mut_args(|option| option.global(false));
    let options: Vec<Arg> = root.get_arguments().cloned().collect();
    root.mut_subcommands(|command| add_used_options(command, &options))
        .mut_args(hide_if_uncommon)
        .help_template(template)
}

/// Adds to a top-level command, and to each one nested in it, those of `options` that it uses.
fn add_used_options(command: Command, options: &[Arg]) -> Command {
    let name = parse_clap_name(command.get_name());
    let used_by = |access: Access| {
        options.iter().filter(move |option| access.uses(parse_clap_name(option.get_id().as_str())))
    };
    command.args(used_by(Access::of(name, None))).mut_subcommands(|nested| {
        let access = Access::of(name, Some(nested.get_name()));
        nested.args(used_by(access))
    })
}

/// The overview lists only the global options that most commands use.
fn hide_if_uncommon(option: Arg) -> Arg {
    use GlobalOption::*;
    let is_common = match parse_clap_name(option.get_id().as_str()) {
        Home | Signer | Node | Log | Json => true,
        ToHeight | DryRun | SignOnly | Unsigned | Nonce | Expires | Yes => false,
    };
    option.hide(!is_common)
}

/// The template of `rps --help`. Clap fills in the words in braces.
fn overview_template(root: &Command) -> StyledStr {
    let header = root.get_styles().get_header();
    let literal = root.get_styles().get_literal();
    let mut commands: Vec<&Command> = root.get_subcommands().collect();
    commands.sort_by_key(|command| overview_position(command));

    let mut template = String::from("{about}\n\n{usage-heading} {usage}\n\n");
    for group in HelpGroup::iter() {
        template += &format!("{header}{}:{header:#}\n", group.title());
        for command in commands.iter().filter(|command| overview_position(command).group == group) {
            let name = command.get_name();
            let about = command.get_about().cloned().unwrap_or_default();
            template += &format!("  {literal}{name:12}{literal:#} {about}\n");
        }
        template.push('\n');
    }
    template += &format!("{header}Options{header:#} (`rps COMMAND --help` has the rest):\n");
    template += "{options}{after-help}";
    template.into()
}

/// Drops clap's tip on passing an unknown `--option` as a value, since it is nearly always a typo.
///
/// Clap's tips have no kinds, but a command without subcommands can get no other for an unknown
/// option. One with subcommands has no positional arguments, and its tip is a useful one: that a
/// subcommand has the option. A similar spelling is separate context, and stays.
fn without_value_tip(
    mut error: clap::Error,
    root: &Command,
    arguments: &[OsString],
) -> clap::Error {
    if is_unknown_long_option(&error) && !failing_command(root, arguments).has_subcommands() {
        error.remove(ContextKind::Suggested);
    }
    error
}

fn is_unknown_long_option(error: &clap::Error) -> bool {
    let Some(ContextValue::String(argument)) = error.get(ContextKind::InvalidArg) else {
        return false;
    };
    error.kind() == ErrorKind::UnknownArgument && argument.starts_with("--")
}

/// The innermost command that parsing reaches before its error, which does not itself name it.
fn failing_command<'a>(root: &'a Command, arguments: &[OsString]) -> &'a Command {
    let Ok(partial) = root.clone().ignore_errors(true).try_get_matches_from(arguments) else {
        return root;
    };
    let mut command = root;
    let mut matches = &partial;
    while let Some((name, nested_matches)) = matches.subcommand()
        && let Some(nested) = command.find_subcommand(name)
    {
        command = nested;
        matches = nested_matches;
    }
    command
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;
    use crate::commands::Cli;

    fn error_text(line: &str) -> String {
        let arguments: Vec<OsString> = line.split(' ').map(OsString::from).collect();
        Cli::parse_with_access(&arguments).err().unwrap().render().to_string()
    }

    /// Making the help also parses the name of every command and global option.
    #[test]
    fn the_overview_lists_every_command_exactly_once() {
        let overview = error_text("rps --help");
        for command in Cli::command().get_subcommands() {
            let start = format!("  {:12} ", command.get_name());
            let rows = overview.lines().filter(|line| line.starts_with(&start));
            assert_eq!(rows.count(), 1, "{start}");
        }
    }

    #[test]
    fn an_unknown_long_option_is_not_suggested_as_a_value() {
        for line in ["rps show --zzz", "rps key new --zzz", "rps bot --max-stak 1"] {
            assert!(!error_text(line).contains("as a value"), "{line}");
        }
    }

    #[test]
    fn a_typo_is_not_blamed_on_a_global_option_before_it() {
        assert!(error_text("rps demo --home x --typo").contains("'--typo'"));
    }

    #[test]
    fn other_tips_are_kept() {
        assert!(error_text("rps show -z").contains("as a value"));
        assert!(error_text("rps bot --max-stak 1").contains("a similar argument exists"));
        assert!(error_text("rps key --encrypt new carol").contains("'new --encrypt' exists"));
    }
}
