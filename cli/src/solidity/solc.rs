//! Compiling with solc: the one that is installed, or else one from npm.

use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use rps_evm::{Build, SolcVersion};
use rps_node::fs::IfExists;
use serde_json::{Value, json};

use super::build_json::read_json;
use super::paths::{name_of, shown};
use super::sources::SoliditySources;
use super::versions::{OLDEST, Release};
use super::{SoliditySource, bad_contract, cache, tool};
use crate::Result;
use crate::system::files;

/// Has npm's solc answer as `solc --standard-json` does. Before 0.5, that function had another
/// name.
const NODE_SCRIPT: &str = r#"const solc = require(process.argv[1]);
const compile = solc.compileStandardWrapper || solc.compile;
process.stdout.write(compile(require("fs").readFileSync(0, "utf8")));"#;

enum Compiler {
    Installed,
    /// The folder of npm's package.
    FromNpm(PathBuf),
}

pub(super) fn compile(main: SoliditySource<'_>) -> Result<Build> {
    let sources = SoliditySources::collect(main)?;
    let cache_path = cache::build_of(main.path)?.with_extension("json");
    let input_digest = cache::digest(input(&sources, false).to_string().as_bytes());
    let cached = read_json(&cache_path).ok().filter(|cached| cached["input"] == input_digest);
    let compiled = match cached {
        Some(cached) => cached,
        None => {
            let (version, output) = compile_with_any(main.path, &sources)?;
            let compiled =
                json!({ "input": input_digest, "version": version.to_string(), "output": output });
            files::write_private(&cache_path, compiled.to_string().as_bytes(), IfExists::Replace)
                .map_err(|error| files::unwritable(&cache_path, error))?;
            compiled
        }
    };
    let version = compiled["version"].as_str().unwrap_or_default().parse().map_err(bad_contract)?;
    let mut build = Build::from_solc_output(&compiled["output"], version).map_err(bad_contract)?;
    for (file, contracts) in &sources.json_builds {
        build.replace_stand_ins(file, contracts);
    }
    Ok(build)
}

/// The optimizer is on, as it is for most contracts that are deployed.
fn input(sources: &SoliditySources, via_ir: bool) -> Value {
    let texts = sources.texts.iter().map(|(name, text)| (name.clone(), json!({ "content": text })));
    let outputs = ["abi", "evm.bytecode.object", "evm.bytecode.linkReferences"];
    let mut settings = json!({
        "remappings": sources.remappings,
        "optimizer": { "enabled": true, "runs": 200 },
        "outputSelection": { "*": { "*": outputs, "": ["ast"] } },
    });
    if via_ir {
        settings["viaIR"] = true.into();
    }
    json!({ "language": "Solidity", "sources": Value::from_iter(texts), "settings": settings })
}

/// Tries each compiler that the pragmas allow, until one has no error. If all have, the first one's
/// are reported.
fn compile_with_any(main: &Path, sources: &SoliditySources) -> Result<(SolcVersion, Value)> {
    let mut first_errors = None;
    let installed = installed_version().filter(|&version| sources.versions.allow(version));
    let releases = sources.versions.releases();
    let from_npm = releases
        .iter()
        .filter(|release| installed.is_none_or(|version| version.minor != release.series()));
    let compilers = installed
        .map(|version| Ok((version, Compiler::Installed)))
        .into_iter()
        .chain(from_npm.map(install));
    for compiler in compilers {
        let (version, compiler) = match compiler {
            Err(_) if first_errors.is_some() => break,
            other => other?,
        };
        let mut output = compiler.run(&input(sources, false))?;
        let has_ir = version >= SolcVersion { minor: 8, patch: 13 };
        if has_ir && errors_in(&output).contains("Stack too deep") {
            output = compiler.run(&input(sources, true))?;
        }
        let errors = errors_in(&output);
        if errors.is_empty() {
            return Ok((version, output));
        }
        first_errors.get_or_insert((version, errors));
    }

    let Some((version, errors)) = first_errors else { return Err(no_compiler(sources)) };
    let current_folder = name_of(&env::current_dir().unwrap_or_default()) + "/";
    let errors = if current_folder == "//" { errors } else { errors.replace(&current_folder, "") };
    Err(bad_contract(format!(
        "{} does not compile with solc {version}. Fix it, or give the JSON of your own build.\n{}",
        shown(main),
        tool::quoted(&errors)
    )))
}

fn no_compiler(sources: &SoliditySources) -> rps_client::Error {
    let pragmas: Vec<String> =
        sources.pragmas.iter().map(|(range, file)| format!("{range} in {file}")).collect();
    bad_contract(format!(
        "no solc from {OLDEST} on fits `pragma solidity` {}: widen a pragma, or give the JSON of your own build",
        pragmas.join(", and ")
    ))
}

fn errors_in(output: &Value) -> String {
    let messages = output["errors"].as_array().into_iter().flatten();
    let errors = messages.filter(|message| message["severity"] == "error");
    errors
        .map(|error| error["formattedMessage"].as_str().unwrap_or("an error with no message\n"))
        .collect()
}

fn installed_version() -> Option<SolcVersion> {
    let output = tool::run(Command::new("solc").arg("--version"), "").ok()?;
    String::from_utf8_lossy(&output.stdout).rsplit("Version:").next()?.parse().ok()
}

/// Installs a release from npm, unless the cache has it.
fn install(release: &Release) -> Result<(SolcVersion, Compiler)> {
    let (folder_name, wanted, oldest) = match *release {
        Release::Exactly(version) => (version.to_string(), version.to_string(), version),
        Release::NewestFrom(oldest) => {
            (format!("0.{}", oldest.minor), format!("~{oldest}"), oldest)
        }
    };
    let compilers = cache::folder("solc")?;
    let folder = compilers.join(folder_name);
    if !folder.exists() {
        let fix = format!("install Node.js, or solc {oldest}; or give the JSON of your own build");
        let draft = tempfile::tempdir_in(&compilers)
            .map_err(|error| files::unwritable(&compilers, error))?;
        let mut npm = Command::new("npm");
        npm.args(["install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefix"])
            .arg(draft.path());
        let output = tool::run(npm.arg(format!("solc@{wanted}")).current_dir(draft.path()), &fix)?;
        if !output.status.success() {
            let complaint = tool::complaint(&output);
            return Err(bad_contract(format!(
                "npm could not install solc {wanted}. Check the pragma and the network, or install that solc yourself.\n{complaint}"
            )));
        }
        // If this fails, another run has just installed the same, or the next step says why.
        let _ = fs::rename(draft.path(), &folder);
    }

    let package = folder.join("node_modules/solc");
    let manifest = read_json(&package.join("package.json"))
        .map_err(|error| error.reworded(|cause| format!("{cause}. Delete {}", folder.display())))?;
    let version: SolcVersion =
        manifest["version"].as_str().unwrap_or_default().parse().map_err(bad_contract)?;
    match release {
        // It was the newest when it was installed.
        Release::NewestFrom(_) if version < oldest => install(&Release::Exactly(oldest)),
        _ => Ok((version, Compiler::FromNpm(package))),
    }
}

impl Compiler {
    fn run(&self, input: &Value) -> Result<Value> {
        let mut command = match self {
            Self::Installed => Command::new("solc"),
            Self::FromNpm(_) => Command::new("node"),
        };
        match self {
            Self::Installed => command.arg("--standard-json"),
            Self::FromNpm(package) => command.args(["-e", NODE_SCRIPT]).arg(package),
        };
        let mut input_file = tempfile::tempfile()?;
        input_file.write_all(input.to_string().as_bytes())?;
        input_file.rewind()?;
        let output = tool::run(
            command.stdin(input_file),
            "install Node.js, or a solc that fits the pragma",
        )?;
        serde_json::from_slice(&output.stdout).map_err(|_| {
            bad_contract(format!(
                "solc failed. Give the JSON of your own build.\n{}",
                tool::complaint(&output)
            ))
        })
    }
}
