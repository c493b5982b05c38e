//! The key with which a node signs its blocks' hashes. It spends nothing.

use std::fs;
use std::io;
use std::path::Path;

use rps_client::{Code, Error};
use rps_simulator::Key;

use super::LocalLedger;
use rps_client::reports::SignedHead;

use crate::fs::{IfExists, Readers};
use crate::random::random_bytes;

const FILE: &str = "node.key";
/// It is an ordinary key file.
const HEADER: &str = "rps-key 1";

impl LocalLedger {
    /// Made the first time that it is needed, and never replaced: clients have pinned it.
    pub(crate) fn node_key(&self) -> Result<Key, Error> {
        let home = self.home.as_deref().unwrap_or(Path::new(""));
        if !home.join(FILE).try_exists()? {
            write(
                home,
                format!("{HEADER}\n{}", *Key::from_secret(&random_bytes()?).to_text()).as_bytes(),
            )?;
        }
        let text = fs::read_to_string(home.join(FILE))?;
        Key::from_text(text.trim_start_matches(HEADER)).map_err(|_| {
            let why = format!(
                "{} is damaged: restore it, or remove it for a new key that clients will warn of",
                home.join(FILE).display()
            );
            Error::new(Code::BadKey, why)
        })
    }

    pub(super) fn copy_node_key(&self, to: &Path) -> io::Result<()> {
        let key = self.home.as_ref().map(|home| home.join(FILE)).filter(|path| path.exists());
        key.map_or(Ok(()), |path| write(to, &fs::read(path)?))
    }

    pub(crate) fn signed_head(&self, key: &Key, height: u64) -> Result<SignedHead, Error> {
        let (chain_id, hash) = self.read(|db, _| match db.head()? {
            head if height > head.height => Err(Error::no_such_block(height, head.height)),
            head => Ok((
                head.chain_id,
                if height == 0 { head.chain_id } else { db.header(height)?.hash() },
            )),
        })?;
        Ok(SignedHead::new(key, chain_id, height, hash))
    }
}

fn write(home: &Path, bytes: &[u8]) -> io::Result<()> {
    crate::fs::write(&home.join(FILE), bytes, Readers::Owner, IfExists::Fail)
}
