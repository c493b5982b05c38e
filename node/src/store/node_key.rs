//! The key with which a node signs its blocks' hashes. It spends nothing.

use std::fs;
use std::path::Path;

use rps_client::{Code, Error, random_bytes};
use rps_simulator::Key;

use super::LocalLedger;
use rps_client::reports::SignedHead;

use crate::fs::{IfExists, Readers, cannot_use};

const KEY_FILE: &str = "node.key";
/// The first line of a key file of version 1.
const HEADER: &str = "rps-key 1";

impl LocalLedger {
    /// The node's key. It is made when first needed, and never replaced, since clients pin it.
    pub(crate) fn node_key(&self) -> Result<Key, Error> {
        let path = self.home()?.join(KEY_FILE);
        if !path.try_exists().map_err(cannot_use(&path))? {
            let key = Key::from_secret(&random_bytes()?);
            let text = format!("{HEADER}\n{}", *key.to_text());
            write_key_file(&path, text.as_bytes())?;
        }
        let text = fs::read_to_string(&path).map_err(cannot_use(&path))?;
        Key::from_text(text.trim_start_matches(HEADER)).map_err(|_| {
            let message = format!(
                "{} is damaged: restore it, or remove it for a new key that clients will warn of",
                path.display()
            );
            Error::new(Code::BadKey, message)
        })
    }

    /// Copies the node's key into another home, if there is such a key.
    pub(super) fn copy_node_key(&self, other_home: &Path) -> Result<(), Error> {
        let Some(home) = &self.home else { return Ok(()) };
        let path = home.join(KEY_FILE);
        if !path.exists() {
            return Ok(());
        }
        let bytes = fs::read(&path).map_err(cannot_use(&path))?;
        write_key_file(&other_home.join(KEY_FILE), &bytes)
    }

    pub(crate) fn signed_head(&self, key: &Key, height: u64) -> Result<SignedHead, Error> {
        let (chain_id, hash) = self.read(|db, _| {
            let head = db.head()?;
            if height > head.height {
                return Err(Error::no_such_block(height, head.height));
            }
            let hash = if height == 0 { head.chain_id } else { db.header(height)?.hash() };
            Ok((head.chain_id, hash))
        })?;
        Ok(SignedHead::new(key, chain_id, height, hash))
    }
}

fn write_key_file(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    crate::fs::write(path, bytes, Readers::Owner, IfExists::Fail).map_err(cannot_use(path))
}
