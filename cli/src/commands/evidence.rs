//! `evidence`: list, save, check and forget what nodes have signed for this home.

use std::path::{Path, PathBuf};

use clap::Subcommand;
use rps_client::reports::SignedHead;
use rps_client::{Code, Error, Ledger, RemoteLedger};
use rps_contract::{Hash, PublicKey, Signature};
use serde::{Deserialize, Serialize};
use serde_json::json;
use strum::{EnumDiscriminants, EnumString};

use crate::Result;
use crate::home::evidence::{HeadStore, StoredHead};
use crate::home::json_file::{self, JsonFile};
use crate::render::listing::{CsvColumns, ListOutputArgs, Listing};
use crate::render::{counts, tables};
use crate::session::Session;
use crate::session::evidence::{includes_url, record_contradictions, signing_key, signing_keys};
use crate::terminal::prompt;
use crate::terminal::report::Report;

#[derive(Subcommand, EnumDiscriminants)]
#[strum_discriminants(
    name(EvidenceCommandName),
    derive(EnumString),
    strum(serialize_all = "kebab-case")
)]
pub(crate) enum EvidenceCommand {
    /// List the latest block hash that each node has signed for you
    #[command(after_help = "Example:\n  rps evidence list")]
    List(ListOutputArgs),
    /// Save a proof that a node signed two different blocks at one height. --node selects the node
    #[command(after_help = "Example:\n  rps evidence save proof.json")]
    Save {
        /// Where to write it, or - for standard output
        #[arg(value_parser = crate::args::path())]
        file: PathBuf,
    },
    /// Verify a proof. With --node, also check that it is about that node
    #[command(after_help = "Example:\n  rps evidence check proof.json")]
    Check {
        /// The file that holds it, or - for standard input
        #[arg(value_parser = crate::args::path())]
        file: PathBuf,
    },
    /// Accept a node's current key and history, and delete what it signed before
    #[command(after_help = "Example:\n  rps evidence forget --node http://127.0.0.1:7070")]
    Forget,
}

impl EvidenceCommand {
    pub(super) fn run(self, session: &Session) -> Result {
        match self {
            Self::List(form) => list(session, form),
            Self::Save { file } => save(session, &file),
            Self::Check { file } => check(session, &json_file::read(&file)?),
            Self::Forget => forget(session),
        }
    }
}

/// The file that `save` writes: one key's signatures on two hashes for one block.
#[derive(Serialize, Deserialize)]
struct ProofFile {
    heads: [SignedHead; 2],
}

impl JsonFile for ProofFile {
    const VERSION: u32 = 1;
    const KIND: &str = "a proof from `rps evidence save`";
}

/// A proof, and the URL of the node that it is against.
struct NodeProof {
    node: String,
    proof: ProofFile,
}

/// Recognises the stored heads that concern some nodes: by chain, by key or by URL.
struct HeadFilter<'a> {
    nodes: &'a [RemoteLedger],
    chain_ids: Vec<Hash>,
    keys: Vec<PublicKey>,
}

impl<'a> HeadFilter<'a> {
    /// Asks each node for its chain and key. One that does not answer is matched by URL alone.
    fn query(nodes: &'a [RemoteLedger]) -> Self {
        let statuses = nodes.iter().filter_map(|node| node.status().ok());
        let chain_ids = statuses.map(|status| status.chain_id).collect();
        let keys = signing_keys(nodes);
        Self { nodes, chain_ids, keys }
    }

    fn matches(&self, stored: &StoredHead) -> bool {
        self.chain_ids.contains(&stored.head.chain_id)
            || self.keys.contains(&stored.head.public_key)
            || includes_url(self.nodes, &stored.node)
    }
}

/// One row of `list`, as its JSON has it.
#[derive(Serialize)]
struct HeadRow {
    node: String,
    public_key: PublicKey,
    chain_id: Hash,
    height: u64,
    hash: Hash,
    signature: Signature,
    contradicted: bool,
}

impl HeadRow {
    fn new(stored: StoredHead) -> Self {
        let SignedHead { chain_id, height, hash, public_key, signature } = stored.head;
        let contradicted = stored.contradiction.is_some();
        Self { node: stored.node, public_key, chain_id, height, hash, signature, contradicted }
    }

    fn cells(&self) -> Vec<String> {
        let remark = if self.contradicted { "contradicted" } else { "" };
        vec![self.node.clone(), self.height.to_string(), self.public_key.to_string(), remark.into()]
    }
}

fn list(session: &Session, form: ListOutputArgs) -> Result {
    let listing = Listing {
        other_fields: json!({}),
        rows_field: "heads",
        columns: CsvColumns::of("node public_key chain_id height hash signature contradicted"),
        header: &["Node", "Height", "Key", ""],
        table_row: &HeadRow::cells,
        if_empty: "No node has signed for this home yet.",
    };
    listing.print(session.output, form.into(), |_paging| {
        let heads = HeadStore::new(&session.home).read()?;
        let rows = heads.into_iter().map(HeadRow::new).collect();
        Ok((rows, None))
    })
}

fn save(session: &Session, path: &Path) -> Result {
    let NodeProof { node, proof } = find_proof(session)?;
    let json = json_file::to_json(&proof);
    if path == Path::new("-") {
        return Ok(Report::new(&json).line(json.to_string()));
    }
    session.write_text_file(path, &format!("{json:#}\n"))?;
    Ok(proof_report(&proof)
        .line(format!("Wrote the proof against {node} to {}.", path.display()))
        .hints(["Anyone can run `rps evidence check` on it.".into()]))
}

/// The proof against the nodes in use, which are first asked to sign again. With no node in use, it
/// is the stored proof, provided that there are none against other nodes.
fn find_proof(session: &Session) -> Result<NodeProof> {
    let store = HeadStore::new(&session.home);
    let nodes = session.node_clients()?;
    record_contradictions(session, &store, &store.read()?)?;

    let filter = HeadFilter::query(&nodes);
    let mut proofs = Vec::new();
    for stored in store.read()? {
        let is_wanted = nodes.is_empty() || filter.matches(&stored);
        if is_wanted && let Some(contradiction) = stored.contradiction {
            let proof = ProofFile { heads: [stored.head, contradiction] };
            proofs.push(NodeProof { node: stored.node, proof });
        }
    }

    // The last is taken: the latest from a URL in use, or else the latest of all.
    proofs.sort_by_key(|proof| includes_url(&nodes, &proof.node));
    let Some(chosen) = proofs.pop() else {
        let message = if nodes.is_empty() {
            "no node has been seen to sign two blocks for one height: give --node to ask one now"
        } else {
            "that node has not been seen to sign two blocks for one height"
        };
        return Err(Error::new(Code::NoProof, message));
    };
    if nodes.is_empty() && proofs.iter().any(|other| other.node != chosen.node) {
        let message = "there are proofs against several nodes, which `rps evidence list` names: \
                       say which with --node URL";
        return Err(Error::new(Code::BadUsage, message));
    }
    Ok(chosen)
}

fn proof_report(proof: &ProofFile) -> Report {
    let [first, second] = &proof.heads;
    let json = json!({
        "public_key": first.public_key,
        "chain_id": first.chain_id,
        "height": first.height,
        "hashes": [first.hash, second.hash],
    });
    let facts = [
        ("Key", first.public_key.to_string()),
        ("Chain", first.chain_id.to_string()),
        ("First", first.hash.to_string()),
        ("Second", second.hash.to_string()),
    ];
    Report::new(json)
        .line(format!("One key signed two different blocks at height {}.", first.height))
        .lines(tables::facts(facts))
}

fn check(session: &Session, proof: &ProofFile) -> Result {
    let [first, second] = &proof.heads;
    if !first.contradicts(second) {
        let message = "this proves nothing: it needs two valid signatures by one key, on different hashes for one height of one chain";
        return Err(Error::new(Code::BadProof, message));
    }
    let mut report = proof_report(proof);
    let mut node_results = Vec::new();
    for node in session.node_clients()? {
        let url = node.name();
        let is_its_key = signing_key(&node).map(|key| key == first.public_key);
        let line = match &is_its_key {
            Ok(true) => format!("That is the key of the node at {url}."),
            Ok(false) => format!("That is NOT the key of the node at {url}."),
            Err(error) => format!("Cannot check whether that is the key of {url}: {error}"),
        };
        report = report.line(line);
        node_results.push(json!({ "node": url, "is_its_key": is_its_key.ok() }));
    }
    Ok(report.with_fields(json!({ "nodes": node_results })))
}

fn forget(session: &Session) -> Result {
    if !session.is_remote() {
        let message = "say which node with --node URL: `rps evidence list` names them";
        return Err(Error::new(Code::BadUsage, message));
    }
    let store = HeadStore::new(&session.home);
    let nodes = session.node_clients()?;
    let filter = HeadFilter::query(&nodes);

    let drops_proof =
        store.read()?.iter().any(|stored| filter.matches(stored) && stored.contradiction.is_some());
    if drops_proof && !session.options.yes {
        let is_confirmed =
            prompt::can_ask() && prompt::confirm("That drops a proof against it. Go ahead?")?;
        if !is_confirmed {
            let message = "that would drop a proof: keep it with `rps evidence save FILE`, and then add --yes";
            return Err(Error::new(Code::Declined, message));
        }
    }

    let count = store.update(|heads| heads.extract_if(.., |head| filter.matches(head)).count())?;
    Ok(Report::new(json!({ "forgotten": count }))
        .line(format!("Forgot {}.", counts::count(count as u64, "signed head"))))
}
