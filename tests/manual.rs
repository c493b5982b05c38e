//! Every transcript in the README and the manual, run against the real binary.

use std::fs;

use snapbox::assert_data_eq;

use crate::support::*;

/// The pages whose transcripts need more than Rust.
const LESSON: &str = "docs/lesson.md";
const YOUR_CONTRACT: &str = "docs/your-contract.md";
const BOTS: &str = "docs/bots.md";

/// A page's fenced blocks of one kind.
pub(crate) fn blocks<'a>(page: &'a str, kind: &str) -> Vec<&'a str> {
    let fenced = page.split("```").skip(1).step_by(2);
    fenced.filter_map(|block| block.strip_prefix(kind)?.strip_prefix('\n')).collect()
}

fn read(path: &str) -> String {
    fs::read_to_string(repository(path)).unwrap()
}

/// The path of each page of the manual, from the repository's root.
fn manual_pages() -> Vec<String> {
    let entries = fs::read_dir(repository("docs")).unwrap();
    let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    names.filter(|name| name.ends_with(".md")).map(|name| format!("docs/{name}")).collect()
}

/// One command of a transcript, and the output that is shown under it.
struct Step {
    command: String,
    shown: String,
}

fn steps(page: &str) -> Vec<Step> {
    let transcript = format!("\n{}", blocks(page, "console").concat());
    let parse = |step: &str| {
        let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
        Step { command: command.into(), shown: shown.into() }
    };
    transcript.split("\n$ ").skip(1).map(parse).collect()
}

/// Writes the files that a page tells its reader to save. Each has its name in its first comment.
fn save_files(home: &Home, page: &str) {
    for source in [blocks(page, "rps"), blocks(page, "python")].concat() {
        let name = source.lines().next().unwrap().strip_prefix("# ").unwrap();
        home.write(name, source);
    }
}

/// A script that runs the steps in one shell, as a reader does, and keeps each one's results.
fn script(steps: &[Step]) -> String {
    let mut script = String::from("export TMPDIR=$PWD\n");
    for (number, step) in steps.iter().enumerate() {
        let results = format!("\"$TMPDIR\"/{number}");
        script += &format!("{{ {}\n}} >{results}.out 2>{results}.err\n", step.command);
        script += &format!("echo $? >{results}.status\n");
    }
    script
}

/// What is shown as a pattern for snapbox: `…` matches any text, or alone any lines.
fn pattern(shown: &str) -> String {
    let line_pattern = |line: &str| match line {
        "…" => "...\n".to_owned(),
        _ => line.replace('…', "[..]") + "\n",
    };
    shown.lines().map(line_pattern).collect()
}

/// Runs a page's `console` blocks, and returns how many commands they have. A transcript shows
/// standard output and any error, but no hints.
fn check(path: &str) -> usize {
    let mut page = read(path);
    if !page.contains("--clock manual") {
        // On the wall clock, a slow machine has less than five minutes left.
        page = page.replace("within 5m.", "within ….");
    }
    // The reader's own home may have a ledger and keys already.
    let home = Home::new();
    std::os::unix::fs::symlink(repository("examples"), home.path("examples")).unwrap();
    save_files(&home, &page);
    let steps = steps(&page);
    home.shell(&script(&steps));

    for (number, Step { command, shown }) in steps.iter().enumerate() {
        let stderr = home.read(&format!("{number}.err"));
        let succeeded = home.read(&format!("{number}.status")) == "0\n";
        assert_eq!(succeeded, !shown.contains("error["), "{path}: {command}: {stderr}");
        let error = stderr.find("error[").map_or("", |start| &stderr[start..]);
        assert_data_eq!(home.read(&format!("{number}.out")) + error, pattern(shown));
    }
    steps.len()
}

#[test]
fn the_readmes_game_runs_as_shown() {
    assert_eq!(check("README.md"), 10);
}

#[test]
fn the_manuals_transcripts_run_as_shown() {
    let mut pages = manual_pages();
    pages.retain(|page| ![LESSON, YOUR_CONTRACT, BOTS].contains(&page.as_str()));
    assert!(pages.iter().map(|page| check(page)).sum::<usize>() > 30);
}

#[test]
#[ignore = "needs OpenSSL"]
fn the_lesson_runs_as_shown() {
    assert!(check(LESSON) > 30);
}

#[test]
#[ignore = "needs Node.js and Python"]
fn the_contracts_of_the_manual_are_judged_as_shown() {
    assert_eq!(check(YOUR_CONTRACT), 5);
}

#[test]
#[ignore = "needs Python"]
fn the_bots_of_the_manual_play_as_shown() {
    assert_eq!(check(BOTS), 5);
}

/// The fragment by which a link names a Markdown heading.
fn anchor(heading: &str) -> String {
    let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
    words.chars().filter(|&c| c.is_alphanumeric() || c == '-').collect()
}

#[test]
fn every_link_leads_to_a_file_and_its_heading() {
    let mut pages = manual_pages();
    pages.extend(["README.md", "CHANGELOG.md", "CONTRIBUTING.md"].map(String::from));
    for page in pages {
        let path = repository(&page);
        for after_label in read(&page).split("](").skip(1) {
            let (link, _) = after_label.split_once(')').unwrap();
            if link.starts_with("https://") {
                continue;
            }
            let (file, fragment) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            assert!(target.exists(), "{page}: {link}");
            if !fragment.is_empty() {
                let target = fs::read_to_string(target).unwrap();
                let mut headings = target.lines().filter(|line| line.starts_with('#'));
                assert!(headings.any(|heading| anchor(heading) == fragment), "{page}: {link}");
            }
        }
    }
}

#[test]
fn every_command_has_an_example_and_a_place_in_the_manual() {
    let home = Home::empty();
    let manual = read("docs/commands.md");
    let mut paths = vec![String::new()];
    let mut seen = 0;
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
