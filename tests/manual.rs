//! Every transcript in the README and the manual, run against the real binary.

use std::fs;

use snapbox::assert_data_eq;

use crate::support::*;

/// The pages whose transcripts need more than Rust.
const YOUR_CONTRACT: &str = "docs/your-contract.md";
const BOTS: &str = "docs/bots.md";

pub(crate) fn blocks<'a>(page: &'a str, kind: &str) -> Vec<&'a str> {
    let fenced = page.split("```").skip(1).step_by(2);
    fenced.filter_map(|block| block.strip_prefix(kind)?.strip_prefix('\n')).collect()
}

/// Runs a page's `console` blocks in one home. `…` matches any text, or alone any lines.
fn check(path: &std::path::Path) -> usize {
    let (mut page, home) = (fs::read_to_string(path).unwrap(), Home::empty());
    if !page.contains("--clock manual") {
        // On the wall clock, a slow machine has less than five minutes left.
        page = page.replace("within 5m.", "within ….");
    }
    std::os::unix::fs::symlink(repository("examples"), home.path("examples")).unwrap();
    blocks(&page, "rps").into_iter().for_each(|scenario| home.write("silence.rps", scenario));
    for source in blocks(&page, "python") {
        let name = source.lines().next().and_then(|first| first.strip_prefix("# "));
        name.into_iter().for_each(|name| home.write(name, source));
    }
    let transcript = format!("\n{}", blocks(&page, "console").concat());
    let steps =
        transcript.split("\n$ ").skip(1).map(|step| step.split_once('\n').unwrap_or((step, "")));
    let check_step = |(command, expected): &(&str, &str)| {
        let output = home.shell(command);
        assert_eq!(
            output.status.success(),
            !expected.contains("error["),
            "{command}: {}",
            text(&output.stderr)
        );
        let lines = expected.lines().map(|line| {
            if line == "…" { "...\n".into() } else { line.replace('…', "[..]") + "\n" }
        });
        assert_data_eq!(text(&output.stdout), lines.collect::<String>());
    };
    steps.inspect(check_step).count()
}

#[test]
fn the_readmes_game_runs_as_shown() {
    assert_eq!(check(&repository("README.md")), 8);
}

#[test]
fn the_manuals_transcripts_run_as_shown() {
    let pages = fs::read_dir(repository("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = pages.filter(|path| {
        path.extension().unwrap() == "md"
            && ![YOUR_CONTRACT, BOTS].iter().any(|page| path.ends_with(page))
    });
    assert!(pages.map(|path| check(&path)).sum::<usize>() > 30);
}

#[test]
#[ignore = "needs Node.js"]
fn the_solidity_walkthrough_runs_as_shown() {
    assert_eq!(check(&repository(YOUR_CONTRACT)), 4);
}

#[test]
#[ignore = "needs Python"]
fn the_bots_of_the_manual_play_as_shown() {
    assert_eq!(check(&repository(BOTS)), 5);
}

#[test]
fn every_command_has_an_example_and_a_place_in_the_manual() {
    let (home, manual) =
        (Home::empty(), fs::read_to_string(repository("docs/commands.md")).unwrap());
    let (mut paths, mut seen) = (vec![String::new()], 0);
    while let Some(path) = paths.pop() {
        let help = home.ok(&format!("{path} --help"));
        assert!(help.contains(&format!("\n  rps {path}")), "no example for `{path}`");
        assert!(manual.contains(&format!("`{}", path.trim())), "`{path}` is not in the manual");
        // A list of commands is under a heading that is not one of options or examples.
        let is_a_list = |part: &&str| {
            !["Usage", "Arguments", "Example", "A first"]
                .iter()
                .any(|other| part.starts_with(other))
        };
        let listed =
            help.split("\n\n").skip(1).filter(is_a_list).flat_map(|part| part.lines().skip(1));
        let names = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
        let names = names.filter(|name| name.starts_with(char::is_lowercase) && *name != "help");
        seen += 1;
        paths.extend(names.map(|name| format!("{path} {name}").trim().to_owned()));
    }
    assert!(seen > 60, "{seen}");
}

#[test]
fn help_and_tips_offer_only_the_options_that_a_command_takes() {
    let home = Home::empty();
    assert!(!home.fails("key new k --password", 2, "bad_usage").contains("tip"));
    assert!(home.fails("transfer bob 1 --dryrun", 2, "bad_usage").contains("--dry-run"));
    assert!(
        !home.ok("key new --help").contains("--dry-run")
            && home.ok("room close --help").contains("--dry-run")
    );
}
