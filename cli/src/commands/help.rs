//! Help and tips that name only what a command takes, with the commands grouped by job.

use clap::builder::StyledStr;
use clap::error::{ContextKind, ContextValue};
use clap::{Arg, Command};

use super::access::Access;

const JOBS: [(&str, &str); 7] = [
    ("Play", "demo play ui bot"),
    ("Play one step at a time", "create join commit reveal claim cancel room hash"),
    ("Keys, coins and the local ledger", "init key fund transfer balance time"),
    ("Look", "show games history leaderboard watch status block view tx"),
    ("Audit", "export replay import diff evidence"),
    ("Test contracts and bots", "fuzz league run simulate check"),
    ("Host, and set up", "node backup devnet completions"),
];

/// Every command accepts every global option, as scripts expect. So when a line only asks for help
/// or is wrong, it is read again by commands that have just the options that they heed.
pub(super) fn reworded(command: Command, error: clap::Error) -> clap::Error {
    let globals =
        Vec::from_iter(command.get_arguments().map(|option| option.clone().global(false)));
    let template = overview(&command);
    let command = command
        .mut_args(|option| option.global(false))
        .mut_subcommands(|inner| tailored(inner, &[], &globals));
    let shown = command.mut_args(|option| {
        let is_for_most =
            ["home", "signer", "node", "log", "json"].contains(&option.get_id().as_str());
        option.hide(!is_for_most)
    });
    let better = shown.help_template(template).try_get_matches().err();
    without_false_tip(better.filter(|better| better.kind() == error.kind()).unwrap_or(error))
}

/// An unknown `--option` is a slip, and hardly ever meant as a name or an amount.
fn without_false_tip(mut error: clap::Error) -> clap::Error {
    if let Some(ContextValue::StyledStrs(mut tips)) = error.remove(ContextKind::Suggested) {
        tips.retain(|tip| !tip.to_string().contains("use '-- --"));
        if !tips.is_empty() {
            error.insert(ContextKind::Suggested, ContextValue::StyledStrs(tips));
        }
    }
    error
}

fn tailored(command: Command, before: &[&str], globals: &[Arg]) -> Command {
    let name = command.get_name().to_owned();
    let words = [before, &[&name]].concat();
    let heeded = globals.iter().filter(|option| Access::of(&words).heeds(option.get_id().as_str()));
    command.args(heeded).mut_subcommands(|inner| tailored(inner, &words, globals))
}

fn overview(command: &Command) -> StyledStr {
    let (header, literal) = (command.get_styles().get_header(), command.get_styles().get_literal());
    let line = |name: &str| {
        let about =
            command.find_subcommand(name).and_then(Command::get_about).cloned().unwrap_or_default();
        format!("  {literal}{name:12}{literal:#} {about}\n")
    };
    let groups = JOBS.map(|(job, names)| {
        format!("{header}{job}:{header:#}\n{}\n", String::from_iter(names.split(' ').map(line)))
    });
    let options =
        format!("{header}Options{header:#} (`rps COMMAND --help` has the rest):\n{{options}}");
    format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{}{options}{{after-help}}",
        groups.concat()
    )
    .into()
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn every_command_has_exactly_one_job() {
        let mut listed = Vec::from_iter(super::JOBS.iter().flat_map(|(_, names)| names.split(' ')));
        let command = crate::commands::Cli::command();
        let mut all = Vec::from_iter(command.get_subcommands().map(clap::Command::get_name));
        listed.sort_unstable();
        all.sort_unstable();
        assert_eq!(listed, all);
    }
}
