//! Randomness for keys, salts, seeds and cookies.

use rps_client::Error;

/// Bytes from the operating system's generator.
pub(crate) fn random_bytes<const N: usize>() -> Result<[u8; N], Error> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes)
        .map_err(|error| Error::storage(format!("no randomness: {error}")))?;
    Ok(bytes)
}
