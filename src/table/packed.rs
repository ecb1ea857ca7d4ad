//! Long arrays in a model's JSON attribute, as base64 of their little-endian bytes.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use bytemuck::Pod;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serializer};

pub fn serialize<T: Pod, S: Serializer>(values: &[T], out: S) -> Result<S::Ok, S::Error> {
    out.serialize_str(&STANDARD.encode(bytemuck::cast_slice(values)))
}

pub fn deserialize<'a, T: Pod, D: Deserializer<'a>>(input: D) -> Result<Vec<T>, D::Error> {
    let bytes = STANDARD.decode(String::deserialize(input)?).ok();
    let bytes = bytes.filter(|bytes| bytes.len() % size_of::<T>() == 0);
    bytes
        .map(|bytes| bytemuck::pod_collect_to_vec(&bytes))
        .ok_or_else(|| D::Error::custom("a damaged array"))
}
