//! Gradient-boosted trees that train inside the browser.
//!
//! A module imports only those declared above it. `docs/architecture.md` is the map.

// Unit tests run natively, but `wasm-pack test` compiles every test target.
#![cfg(not(all(test, target_arch = "wasm32")))]

pub mod error;
pub mod note;
pub mod setting;

pub mod memory;

pub mod runtime;

pub mod table;

pub mod prepare;

#[cfg(feature = "train")]
pub mod pages;

pub mod tree;

#[cfg(feature = "train")]
pub mod updaters;

pub mod objective;

#[cfg(feature = "train")]
pub mod metric;

#[cfg(feature = "train")]
pub mod params;

pub mod model;

#[cfg(feature = "train")]
pub mod boost;

#[cfg(feature = "train")]
pub mod persist;

#[cfg(feature = "train")]
pub mod fit;

#[cfg(target_arch = "wasm32")]
pub mod wasm;
