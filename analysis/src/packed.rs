//! Serialisation with a version and a checksum, for checkpoints and for shards from other machines.

use serde::Serialize;
use serde::de::DeserializeOwned;

/// Another version may lay the same values out in another way.
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Encodes a value with postcard, after this version's number and before a CRC-32.
pub fn pack(value: &impl Serialize) -> Vec<u8> {
    let mut bytes = postcard::to_stdvec(&(VERSION, value)).expect("every list has a known length");
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

/// Decodes what [`pack`] wrote, or says why not: it is damaged, or from another version.
pub fn unpack<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, String> {
    let damaged = || "it is damaged".to_owned();
    let is_whole =
        |&(body, checksum): &(&[u8], &[u8; 4])| crc32fast::hash(body).to_le_bytes() == *checksum;
    let (body, _) = bytes.split_last_chunk().filter(is_whole).ok_or_else(damaged)?;
    match postcard::take_from_bytes::<&str>(body).map_err(|_| damaged())? {
        (VERSION, rest) => postcard::from_bytes(rest).map_err(|_| damaged()),
        (version, _) => Err(format!("it is from starbalance {version}, and this is {VERSION}")),
    }
}
