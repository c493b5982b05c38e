//! Randomness for keys, salts, seeds and tokens.

use crate::Error;

/// Bytes from the operating system's generator.
pub fn random_bytes<const N: usize>() -> Result<[u8; N], Error> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).map_err(|error| {
        Error::storage(format!("the operating system gives no random bytes: {error}"))
    })?;
    Ok(bytes)
}
