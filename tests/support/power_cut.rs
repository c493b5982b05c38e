//! A power cut, simulated from a trace of system calls.
//!
//! The model keeps no more than POSIX promises: a file has the bytes that it had when it was last
//! synced, and a folder has the names that it had when it was last synced.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::Home;

/// A `?` marks a call that some processors lack.
const TRACED_CALLS: &str = "trace=?open,openat,?mkdir,mkdirat,write,writev,pwrite64,sendto,\
    ftruncate,fsync,fdatasync,?rename,?renameat,renameat2,?link,linkat,?unlink,unlinkat,?rmdir";

/// One command's run in a working folder, all of whose content is taken to be synced at the start.
pub(crate) struct Trace {
    folder: PathBuf,
    file: tempfile::NamedTempFile,
    disk: Disk,
}

impl Trace {
    pub(crate) fn new(home: &Home) -> Self {
        let folder = fs::canonicalize(home.path("")).unwrap();
        let mut disk = Disk { root: folder.clone(), inodes: Vec::new() };
        disk.load(&folder);
        Self { folder, file: tempfile::NamedTempFile::new().unwrap(), disk }
    }

    /// `rps` with these arguments, under `strace`.
    pub(crate) fn command(&self, home: &Home, line: &str) -> Command {
        let mut strace = home.program("strace");
        // Every thread and child; only what succeeds; descriptors with their paths; all in hex.
        strace.args(["-f", "-qq", "-z", "-y", "-xx", "-s", "10000000", "-e", TRACED_CALLS, "-o"]);
        strace.arg(self.file.path()).arg("rps").args(shlex::split(line).unwrap());
        strace
    }

    /// The working folder after a power cut just before the first call that `is_moment` picks.
    pub(crate) fn cut_power(mut self, is_moment: impl Fn(&SystemCall) -> bool) -> Home {
        let lines = fs::read_to_string(self.file.path()).unwrap();
        let calls: Vec<SystemCall> = lines.lines().filter_map(SystemCall::parse).collect();
        let moment = calls.iter().position(is_moment).expect("the moment never came");
        for call in &calls[..moment] {
            self.disk.apply(call, &call.paths(&self.folder));
        }
        let survivor = Home::empty();
        self.disk.write_synced(ROOT, &survivor.path(""));
        survivor
    }
}

/// One line of `strace`, such as `7 write(3</path>, "text", 4) = 4`.
pub(crate) struct SystemCall {
    pub(crate) name: String,
    /// The arguments as they are printed. With every string in hex, a comma always separates two.
    pub(crate) arguments: Vec<String>,
    result: String,
}

impl SystemCall {
    fn parse(line: &str) -> Option<Self> {
        let (_pid, call) = line.split_once(' ')?;
        let (name, rest) = call.trim_start().split_once('(')?;
        let (arguments, result) = rest.rsplit_once(" = ")?;
        let arguments = arguments.trim_end().strip_suffix(')')?;
        let arguments = arguments.split(", ").map(str::to_owned).collect();
        Some(Self { name: name.into(), arguments, result: result.into() })
    }

    /// All of its strings, joined.
    pub(crate) fn data(&self) -> Vec<u8> {
        self.arguments.iter().filter_map(|text| decode_between(text, '"', '"')).flatten().collect()
    }

    /// The paths that it names. Each is relative to the descriptor before it, or else to `folder`.
    fn paths(&self, folder: &Path) -> Vec<PathBuf> {
        let mut paths = Vec::new();
        let mut base = None;
        for argument in &self.arguments {
            if let Some(name) = path_between(argument, '"', '"') {
                paths.push(base.as_deref().unwrap_or(folder).join(name));
            }
            base = descriptor_path(argument);
        }
        paths
    }

    fn last_number(&self) -> usize {
        self.arguments.last().unwrap().parse().unwrap()
    }
}

fn decode_between(text: &str, open: char, close: char) -> Option<Vec<u8>> {
    let (_, rest) = text.split_once(open)?;
    let (escaped, _) = rest.split_once(close)?;
    const_hex::decode(escaped.replace("\\x", "")).ok()
}

fn path_between(text: &str, open: char, close: char) -> Option<PathBuf> {
    Some(OsString::from_vec(decode_between(text, open, close)?).into())
}

/// The path in `3</path>`, unless the file no longer has a name.
fn descriptor_path(text: &str) -> Option<PathBuf> {
    path_between(text, '<', '>').filter(|_| !text.ends_with("(deleted)"))
}

#[derive(Clone)]
enum Content {
    File(Vec<u8>),
    /// Each name, with the number of its inode.
    Folder(BTreeMap<OsString, usize>),
}

struct Inode {
    current: Content,
    synced: Content,
}

/// The number of the working folder's inode.
const ROOT: usize = 0;

/// The files under `root`. Calls on any others are ignored.
struct Disk {
    root: PathBuf,
    inodes: Vec<Inode>,
}

impl Disk {
    fn add(&mut self, content: Content) -> usize {
        self.inodes.push(Inode { current: content.clone(), synced: content });
        self.inodes.len() - 1
    }

    fn load(&mut self, path: &Path) -> usize {
        if !path.is_dir() {
            return self.add(Content::File(fs::read(path).unwrap()));
        }
        let number = self.add(Content::Folder(BTreeMap::new()));
        let entries = fs::read_dir(path).unwrap().map(Result::unwrap);
        let names = entries.map(|entry| (entry.file_name(), self.load(&entry.path()))).collect();
        let content = Content::Folder(names);
        self.inodes[number] = Inode { current: content.clone(), synced: content };
        number
    }

    fn find(&self, path: &Path) -> Option<usize> {
        let mut number = ROOT;
        for name in path.strip_prefix(&self.root).ok()? {
            let Content::Folder(names) = &self.inodes[number].current else { return None };
            number = *names.get(name)?;
        }
        Some(number)
    }

    /// Makes `path` name this inode, or nothing.
    fn set_name(&mut self, path: &Path, number: Option<usize>) {
        let Some(parent) = path.parent().and_then(|parent| self.find(parent)) else { return };
        let Content::Folder(names) = &mut self.inodes[parent].current else { return };
        let name = path.file_name().unwrap();
        match number {
            Some(number) => names.insert(name.into(), number),
            None => names.remove(name),
        };
    }

    fn apply(&mut self, call: &SystemCall, paths: &[PathBuf]) {
        match call.name.as_str() {
            "open" | "openat" => self.open(call),
            "mkdir" | "mkdirat" => {
                let folder = self.add(Content::Folder(BTreeMap::new()));
                self.set_name(&paths[0], Some(folder));
            }
            "rename" | "renameat" | "renameat2" => {
                self.set_name(&paths[1], self.find(&paths[0]));
                self.set_name(&paths[0], None);
            }
            "link" | "linkat" => self.set_name(&paths[1], self.find(&paths[0])),
            "unlink" | "unlinkat" | "rmdir" => self.set_name(&paths[0], None),
            _ => self.apply_to_descriptor(call),
        }
    }

    fn open(&mut self, call: &SystemCall) {
        let Some(path) = descriptor_path(&call.result) else { return };
        let has_flag = |flag| call.arguments.iter().any(|argument| argument.contains(flag));
        match self.find(&path) {
            Some(file) if has_flag("O_TRUNC") => {
                self.inodes[file].current = Content::File(Vec::new())
            }
            None if has_flag("O_CREAT") => {
                let file = self.add(Content::File(Vec::new()));
                self.set_name(&path, Some(file));
            }
            _ => {}
        }
    }

    fn apply_to_descriptor(&mut self, call: &SystemCall) {
        let number = descriptor_path(&call.arguments[0]).and_then(|path| self.find(&path));
        let Some(inode) = number.map(|number| &mut self.inodes[number]) else { return };
        match (call.name.as_str(), &mut inode.current) {
            ("fsync" | "fdatasync", current) => inode.synced = current.clone(),
            ("ftruncate", Content::File(bytes)) => bytes.resize(call.last_number(), 0),
            ("pwrite64", Content::File(bytes)) => {
                let data = call.data();
                let end = call.last_number() + data.len();
                bytes.resize(bytes.len().max(end), 0);
                bytes[call.last_number()..end].copy_from_slice(&data);
            }
            // No stored file is written with `write` but from its start to its end.
            ("write" | "writev", Content::File(bytes)) => bytes.extend(call.data()),
            (name, _) => panic!("{name} is not modelled"),
        }
    }

    fn write_synced(&self, number: usize, path: &Path) {
        match &self.inodes[number].synced {
            Content::File(bytes) => fs::write(path, bytes).unwrap(),
            Content::Folder(names) => {
                fs::create_dir_all(path).unwrap();
                for (name, &child) in names {
                    self.write_synced(child, &path.join(name));
                }
            }
        }
    }
}
