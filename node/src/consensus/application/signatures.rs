//! Decoding the engine's transactions and checking their signatures, each only once if possible.

use rps_contract::{Hash, Refusal, SignedTransaction};
use rps_simulator::{Block, Verified};

use super::Application;

impl Application {
    /// Decodes and verifies each transaction, and returns the results in the same order.
    ///
    /// One that is in the mempool, or that a client waits for, is known to have a good signature.
    /// The others are checked as one batch. This locks the mempool for a moment.
    pub(super) fn decode_and_verify<'a>(
        &self,
        transactions: impl Iterator<Item = &'a [u8]>,
    ) -> Vec<Result<Verified, Refusal>> {
        let decoded: Vec<_> =
            transactions.enumerate().map(|(index, bytes)| decode(index, bytes)).collect();

        // Each entry is a result, or `None` for the next transaction in `unchecked`.
        let mut known_results = Vec::with_capacity(decoded.len());
        let mut unchecked = Vec::new();
        let mempool = self.inner.mempool.lock();
        for transaction in decoded {
            match transaction {
                Err(refusal) => known_results.push(Some(Err(refusal))),
                Ok((tx, signed)) => {
                    let known = mempool.verified(tx).or_else(|| self.tracked().verified(tx));
                    if known.is_none() {
                        unchecked.push(signed);
                    }
                    known_results.push(known.map(Ok));
                }
            }
        }
        drop(mempool);

        let mut new_results = Verified::all(unchecked).into_iter();
        #[expect(clippy::expect_used, reason = "`Verified::all` returns a result for each input")]
        let mut next_new_result = || new_results.next().expect("a result for each unchecked one");
        known_results.into_iter().map(|known| known.unwrap_or_else(&mut next_new_result)).collect()
    }
}

/// Decodes the transaction at `index` in its block, and computes its hash.
fn decode(index: usize, bytes: &[u8]) -> Result<(Hash, SignedTransaction), Refusal> {
    // What cannot fit into our block is not worth a signature check.
    if index >= Block::MAX_TRANSACTIONS {
        return Err(Refusal::Malformed { reason: "its block is full".into() });
    }
    let signed = SignedTransaction::from_bytes(bytes)?;
    Ok((signed.hash(), signed))
}
