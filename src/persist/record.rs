//! The wrapping of a stored record: its format's version, a checksum, and a body in postcard.

use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::xxh3_64;

use crate::error;
use crate::error::{Error, Result};
use crate::model::registry::{Change, Registry};

const DOMAIN: &str = "wasmboost.storage";

/// Postcard does not describe itself, so any change to a stored type, or to the page format, needs
/// a new version here, a reader for the old one, and a fixture.
const VERSION: u32 = 2;

/// Turns a body of some version into today's type.
pub(super) type Reader<T> = fn(&[u8]) -> Option<T>;

/// A kind of record.
pub(super) trait Record: Serialize + Sized + 'static {
    /// What users call it.
    const NAME: &'static str;

    /// Each reader, with the version from which it applies.
    const READERS: &'static [(u32, Reader<Self>)];
}

pub(super) fn write<T: Record>(record: &T) -> Vec<u8> {
    let body = encode(record);
    let checksum = xxh3_64(&body) ^ u64::from(VERSION);
    [&VERSION.to_le_bytes()[..], &checksum.to_le_bytes(), &body].concat()
}

pub(super) fn read<T: Record>(bytes: &[u8]) -> Result<T> {
    let (version, rest) = bytes.split_first_chunk().ok_or_else(damaged::<T>)?;
    let (checksum, body) = rest.split_first_chunk().ok_or_else(damaged::<T>)?;
    let version = u32::from_le_bytes(*version);
    if xxh3_64(body) ^ u64::from(version) != u64::from_le_bytes(*checksum) {
        return Err(damaged::<T>());
    }
    let readers = T::READERS.iter().map(|&(since, reader)| Change::define(T::NAME, since, reader));
    let registry = Registry::default().with_built_in(DOMAIN, VERSION, readers.collect());
    registry.reader(DOMAIN, T::NAME, version)?(body).ok_or_else(damaged::<T>)
}

pub(super) fn is_of_earlier_version(bytes: &[u8]) -> bool {
    bytes.first_chunk().is_some_and(|version| u32::from_le_bytes(*version) < VERSION)
}

pub(super) fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(value).expect("stored types have known lengths")
}

pub(super) fn decode<T: DeserializeOwned>(body: &[u8]) -> Option<T> {
    postcard::from_bytes(body).ok()
}

pub(super) fn damaged<T: Record>() -> Error {
    error!(StorageCorrupt, "The stored {} is damaged. Delete it and make it again.", T::NAME)
}
