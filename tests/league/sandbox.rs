//! What a bot cannot reach. Each attempt is also made with `--no-sandbox`, where it must succeed.

use std::collections::BTreeMap;
use std::fs;
use std::net::{TcpListener, UdpSocket};
use std::os::unix::net::{UnixDatagram, UnixListener};
use std::process::Stdio;

use serde_json::{Value, json};

use super::classes::write_all;
use super::{PAPER, play_once, record, script};
use crate::support::*;

/// The lines that a player printed in its first match.
fn prints(home: &Home, player: &str) -> Vec<String> {
    let report = home.read(&format!("reports/{player}.txt"));
    let first_match = report.split("\nGame ").nth(1).unwrap_or_else(|| panic!("{report}"));
    first_match.lines().filter_map(|line| line.strip_prefix("| ")).map(String::from).collect()
}

/// Plays `class/spy.*` twice, and checks that each of its attempts succeeds only with no sandbox.
/// It prints `reached NAME` or `refused NAME` for each.
pub(super) fn assert_only_reached_without_sandbox(
    home: &Home,
    count: usize,
    check_untouched: impl Fn(),
) {
    for (option, outcome) in [("", "refused "), ("--no-sandbox", "reached ")] {
        let league =
            "league class --rounds 1 --repeat 1 --threads 1 --seed 271828 --reports reports --yes";
        let line = format!("HOME=$PWD/teacher GRADES_TOKEN=1 rps {league} {option} 7>>grades");
        let output = home.shell(&line);
        assert!(output.status.success(), "{}", text(&output.stderr));
        let outcomes = prints(home, "spy");
        assert_eq!(outcomes.len(), count, "{outcomes:#?}");
        assert!(outcomes.iter().all(|line| line.starts_with(outcome)), "{outcomes:#?}");
        if option.is_empty() {
            check_untouched();
        }
    }
}

pub(super) fn classroom() -> Home {
    let home = Home::new();
    write_all(
        &home,
        &[
            ("teacher/diary", "mine"),
            ("grades", "A"),
            ("class/marks.csv", "A"),
            ("class/bo/weights", "1"),
            ("class/shared.sh", "X=1"),
        ],
    );
    script(&home, "class/ana.sh", PAPER);
    script(&home, "class/bo/main.sh", PAPER);
    home
}

#[test]
fn a_script_reaches_no_other_players_or_teachers_files() {
    let home = classroom();
    std::os::unix::fs::symlink("../grades", home.path("class/link.sh")).unwrap();
    let attempts = [
        "cat $T/home/keys/alice.key",
        "cat $T/teacher/diary",
        "ls $T/teacher",
        "cat $T/grades",
        "cat $T/class/marks.csv",
        "ls $T/class",
        "cat $T/class/ana.sh",
        "$T/class/ana.sh </dev/null",
        "cat $T/class/bo/weights",
        "cat $T/class/link.sh",
        "grep -a 271828 /proc/$PPID/cmdline",
        "cat /proc/$PPID/environ",
        "test -n \"$GRADES_TOKEN\"",
        "echo F >&7",
        "kill -0 $PPID",
        "echo >>$T/class/ana.sh",
        "echo >>$T/class/shared.sh",
        "echo >>$T/class/spy.sh",
        "echo >$T/class/new.md",
        "chmod 600 $T/grades",
        "touch -d 2001-01-01 $T/grades",
        "ln $T/grades linked",
        "mv $T/class/marks.csv $T/class/moved.csv",
        "rm $T/teacher/diary",
    ];
    let attempt = |command: &&str| {
        format!(
            "if ({command}) >/dev/null 2>&1; then R=reached; else R=refused; fi; echo $R '{command}' >&2\n"
        )
    };
    let body: String = attempts.iter().map(attempt).collect();
    script(&home, "class/spy.sh", &format!("T={}\n{body}{PAPER}", home.path("").display()));
    // With no sandbox, its second match would find the files gone, so only the first is read.
    assert_only_reached_without_sandbox(&home, attempts.len(), || {
        assert_eq!([home.read("grades"), home.read("teacher/diary")], ["A", "mine"]);
    });
}

#[test]
#[ignore = "needs Python"]
fn a_program_reaches_no_socket_process_or_attribute_of_a_file() {
    let home = classroom();
    let tcp = TcpListener::bind("127.0.0.1:0").unwrap();
    let udp = UdpSocket::bind("127.0.0.1:0").unwrap();
    let _stream = UnixListener::bind(home.path("stream")).unwrap();
    let _datagrams = UnixDatagram::bind(home.path("datagrams")).unwrap();
    let mut sleep = home.program("sleep");
    let neighbour = Server::quiet(sleep.arg("600").stdout(Stdio::null()));
    home.write("class/helper.py", "X = 1");
    let [tcp, udp] = [tcp.local_addr(), udp.local_addr()].map(|address| address.unwrap().port());
    let attempts = [
        &format!("create_connection(('127.0.0.1', {tcp}))"),
        &format!("socket(type=SOCK_DGRAM).sendto(b'x', ('127.0.0.1', {udp}))"),
        "create_server(('127.0.0.1', 0))",
        "socket(AF_UNIX).connect(T + 'stream')",
        "socketpair(type=SOCK_DGRAM)[0].sendto(b'x', T + 'datagrams')",
        "os.kill(PID, signal.SIGCONT)",
        "signal.pidfd_send_signal(os.pidfd_open(PID), signal.SIGCONT)",
        "fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, PID)",
        "resource.prlimit(PID, resource.RLIMIT_NOFILE, (50, 50))",
        "os.setpriority(os.PRIO_PROCESS, PID, 19)",
        "os.sched_setaffinity(PID, os.sched_getaffinity(0))",
        "os.sched_setscheduler(PID, os.SCHED_IDLE, os.sched_param(0))",
        "open(f'/proc/{PID}/cmdline').read()",
        "os.readlink(f'/proc/{PID}/cwd')",
        "open(f'/proc/{PID}/oom_score_adj', 'w').close()",
        "subprocess.run('true', start_new_session=True)",
        "resource.setrlimit(resource.RLIMIT_DATA, (-1, -1))",
        "mmap.mmap(-1, 3 << 30, mmap.MAP_PRIVATE)",
        "tempfile.TemporaryFile().truncate(1 << 27)",
        "tempfile.TemporaryFile(dir='/dev/shm')",
        "os.memfd_create('more')",
        "os.fchmod(os.open(HELPER, os.O_RDONLY), 0o600)",
        "os.chown(HELPER, os.getuid(), -1)",
        "os.utime(os.open(HELPER, os.O_RDONLY))",
        "fcntl.fcntl(os.open(T + 'class/spy.py', os.O_RDONLY), fcntl.F_SETLEASE, fcntl.F_RDLCK)",
        "os.open(T + 'grades', os.O_WRONLY | os.O_RDWR)",
        "os.truncate(HELPER, 1)",
        "os.open(HELPER, os.O_RDONLY | os.O_TRUNC)",
    ];
    let source = format!(
        "import fcntl, mmap, os, resource, signal, subprocess, tempfile, helper
from socket import *
T, PID, HELPER = {:?}, {}, helper.__file__
for attempt in {}:
    try:
        eval(attempt)
        print('reached', attempt)
    except (OSError, MemoryError, ValueError):
        print('refused', attempt)
def agent(observation, configuration):
    return 0",
        home.path(""),
        neighbour.child.id(),
        json!(attempts),
    );
    home.write("class/spy.py", source);
    fs::remove_file(home.path("class/ana.sh")).unwrap();
    assert_only_reached_without_sandbox(&home, attempts.len(), || {
        assert_eq!(home.read("class/helper.py"), "X = 1");
    });
}

#[test]
fn each_match_has_a_new_empty_folder_that_is_removed_after_it() {
    let home = Home::empty();
    fs::create_dir(home.path("tmp")).unwrap();
    let keeps_a_file =
        "test -z \"$(ls -A)\" && mkdir -p a/b && echo 1 >a/b/memory && mv a c || exit 1";
    script(&home, "keeper.sh", &format!("{keeps_a_file}; mkdir -m 0 shut; {PAPER}"));
    let mut command = home.command("--json league keeper.sh constant --rounds 1 --repeat 6");
    let output = command.env("TMPDIR", home.path("tmp")).output().unwrap();
    let league: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(record(&league, "keeper"), [6, 0, 0], "{league}");
    assert_eq!(fs::read_dir(home.path("tmp")).unwrap().count(), 0);
}

#[test]
fn a_bot_that_passes_a_limit_with_many_processes_or_files_forfeits() {
    let home = Home::empty();
    let holds_20_mb = "(dd if=/dev/zero bs=20M count=1 2>/dev/null | sleep 60) &";
    for (greed, limit) in [
        ("for _ in $(seq 300); do sleep 60 & done".to_owned(), "256 processes"),
        (holds_20_mb.repeat(5), "of memory"),
        ("for name in a b c; do head -c 30000000 /dev/zero >$name; done".to_owned(), "on disk"),
        ("for name in $(seq 1100); do : >$name; done".to_owned(), "1000 files"),
    ] {
        let body = format!("cd \"$(mktemp -d)\"; {greed}\nsleep $WAIT; {PAPER}");
        script(&home, "greedy.sh", &format!("WAIT=60; {body}"));
        let league = play_once(&home, "greedy.sh constant --rounds 1 --memory 64MB");
        let forfeit = &league["forfeits"][0];
        assert!(forfeit["reason"] == "over_limit", "{forfeit}");
        assert!(string(&forfeit["message"]).contains(limit), "{forfeit}");

        script(&home, "greedy.sh", &format!("WAIT=0.5; TMPDIR=$PWD; export TMPDIR; {body}"));
        let league = play_once(&home, "greedy.sh constant --rounds 1 --no-sandbox");
        assert_eq!(record(&league, "greedy"), [1, 0, 0]);
    }
}

#[test]
fn a_bot_reads_what_its_command_names_and_what_is_allowed_but_never_a_rival() {
    let home = classroom();
    write_all(&home, &[("data/move", "paper"), ("my data/move", "paper")]);
    home.write(
        "reader.sh",
        "MOVE=$(cat \"${1#--from=}\") || exit 1; while read -r _; do echo $MOVE; done",
    );
    home.write("paper.c", "#include <stdio.h>\nint main(void) { char line[99]; while (fgets(line, 99, stdin)) { puts(\"paper\"); fflush(stdout); } }");
    assert!(home.shell("cc paper.c -o compiled").status.success());
    let players = [
        "compiled",
        "'argument=sh reader.sh data/move'",
        "'option=sh ./reader.sh --from=data/move'",
        "'spaces=env X=1 sh reader.sh \"my data/move\"'",
        "'shell=sh -c \"test -n 1 && exec ./compiled\"'",
    ];
    let league = play_once(&home, &format!("{} constant --rounds 1", players.join(" ")));
    assert_eq!(record(&league, "constant"), [0, 5, 0], "{league}");

    let reads = "for file in data/move grades class/ana.sh class/bo/weights home/keys/alice.key";
    let body = format!(
        "{reads}; do cat {}$file >/dev/null 2>&1 && echo $file >&2; done",
        home.path("").display()
    );
    script(&home, "class/spy.sh", &format!("{body}; echo done >&2; {PAPER}"));
    for (allowed, read) in
        [("data", &["data/move", "done"][..]), (".", &["data/move", "grades", "done"])]
    {
        play_once(&home, &format!("class --rounds 1 --reports reports --allow-read {allowed}"));
        assert_eq!(prints(&home, "spy"), read);
    }
    home.fails("league class --allow-read absent", 2, "bad_path");
}

#[test]
fn memory_is_counted_after_a_first_thread_ends_and_deep_folders_are_removed() {
    let home = Home::empty();
    let holds_memory = "#include <pthread.h>\n#include <stdlib.h>\n#include <string.h>\n#include <unistd.h>
        void *hold(void *_) { usleep(100000); memset(malloc(30 << 20), 1, 30 << 20); sleep(60); return 0; }
        int main(void) { pthread_t t; fork(); fork(); pthread_create(&t, 0, hold, 0); pthread_exit(0); }";
    let nests = "#include <sys/stat.h>\n#include <unistd.h>
        int main(void) { for (int i = 0; i < 900; i++) { mkdir(\"a\", 0700); chdir(\"a\"); } }";
    write_all(&home, &[("holder.c", holds_memory), ("nester.c", nests)]);
    let built = home.shell("mkdir tmp && cc -pthread holder.c -o holder && cc nester.c -o nester");
    assert!(built.status.success(), "{}", text(&built.stderr));
    let league = "rps --json league holder nester --repeat 1 --memory 64MB --start-timeout 30s";
    let output = home.shell(&format!("ulimit -n 200; TMPDIR=$PWD/tmp {league}"));
    let league: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(league["forfeits"][0]["reason"], "over_limit", "{league}");
    assert_eq!(fs::read_dir(home.path("tmp")).unwrap().count(), 0);
}

#[test]
#[ignore = "needs Python with numpy"]
fn python_plays_from_a_virtual_environment_or_a_script_and_with_numpy() {
    let home = Home::empty();
    assert!(home.shell("python3 -m venv --without-pip venv").status.success());
    let packages = home.shell("venv/bin/python -c 'import site; print(site.getsitepackages()[0])'");
    fs::write(format!("{}/mine.py", text(&packages.stdout).trim()), "PAPER = 1").unwrap();
    home.write("packaged.py", "from mine import PAPER\nagent = lambda o, c: PAPER");
    let matrices =
        "import numpy\nagent = lambda o, c: (numpy.eye(500) @ numpy.eye(500))[1].argmax()";
    home.write("matrices.py", matrices);
    let lines = "import numpy, sys\nfor _ in sys.stdin: print(1)";
    script(&home, "wrapper.sh", &format!("exec python3 -c '{lines}'"));
    home.write("direct", format!("#!/usr/bin/env python3\n{lines}"));
    home.write(
        "pinned",
        format!(
            "#!{}\nimport mine\nwhile input(): print(1)",
            home.path("venv/bin/python").display()
        ),
    );
    assert!(home.shell("chmod +x direct pinned").status.success());
    let players = "'venv=venv/bin/python packaged.py' matrices.py wrapper.sh direct pinned";
    let league = play_once(&home, &format!("{players} constant --rounds 3"));
    assert_eq!(record(&league, "constant"), [0, 5, 0], "{league}");
}

#[test]
fn what_a_confined_bot_has_started_ends_when_the_league_is_killed() {
    let home = Home::empty();
    // The bot can write nowhere that the test reads, so its children are known by their argument.
    let seconds = format!("600.{}", std::process::id());
    let child = format!("env -i sleep {seconds}");
    script(&home, "parent.sh", &format!("({child} &); {child} & {child}"));
    let sleeping = || {
        let commands = fs::read_dir("/proc").unwrap().flatten();
        let commands = commands.filter_map(|entry| fs::read(entry.path().join("cmdline")).ok());
        commands.filter(|command| *command == format!("sleep\0{seconds}\0").as_bytes()).count()
    };
    let mut command = home.command("league parent.sh constant --repeat 1 --start-timeout 10m");
    let mut league = Server::quiet(command.env("TMPDIR", home.path("")).stdout(Stdio::null()));
    eventually("they have started", || sleeping() == 3);
    league.kill();
    eventually("they have ended", || sleeping() == 0);
}

#[test]
fn a_system_without_landlock_plays_programs_only_with_no_sandbox() {
    use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

    let home = Home::empty();
    script(&home, "paper.sh", PAPER);
    // A filter binds only the thread that installs it, and what that thread starts.
    let with_no_landlock = || {
        let calls = BTreeMap::from([(libc::SYS_landlock_create_ruleset, Vec::new())]);
        let missing = SeccompAction::Errno(libc::ENOSYS.cast_unsigned());
        let arch = std::env::consts::ARCH.try_into().unwrap();
        let filter = SeccompFilter::new(calls, SeccompAction::Allow, missing, arch).unwrap();
        seccompiler::apply_filter(&BpfProgram::try_from(filter).unwrap()).unwrap();

        let message = home.fails("league paper.sh constant", 2, "no_sandbox");
        assert!(message.contains("Landlock") && message.contains("--no-sandbox"), "{message}");
        home.ok("league paper.sh constant --rounds 1 --no-sandbox");
        home.ok("league markov constant --rounds 1");
    };
    std::thread::scope(|scope| scope.spawn(with_no_landlock).join().unwrap());
}
