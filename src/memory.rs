//! Fallible allocation. A failed infallible one traps, which ruins the wasm instance.

use crate::error;
use crate::error::{Error, Result};
use crate::setting::Setting;

pub const MIB: usize = 1 << 20;

/// `length` copies of `value`.
pub fn filled<T: Clone>(value: T, length: usize) -> Result<Vec<T>> {
    let mut values = with_capacity(length)?;
    values.resize(length, value);
    Ok(values)
}

pub fn with_capacity<T>(capacity: usize) -> Result<Vec<T>> {
    let mut values = Vec::new();
    values.try_reserve_exact(capacity).map_err(|_| out_of_memory(size_of::<T>(), capacity))?;
    Ok(values)
}

pub fn copied<T: Copy>(values: &[T]) -> Result<Vec<T>> {
    let mut copy = with_capacity(values.len())?;
    copy.extend_from_slice(values);
    Ok(copy)
}

pub fn reserve<T>(values: &mut Vec<T>, more: usize) -> Result<()> {
    values
        .try_reserve(more)
        .map_err(|_| out_of_memory(size_of::<T>(), values.len().saturating_add(more)))
}

#[inline]
pub fn push<T>(values: &mut Vec<T>, value: T) -> Result<()> {
    if values.len() == values.capacity() {
        reserve(values, 1)?;
    }
    values.push(value);
    Ok(())
}

pub fn extend<T: Copy>(values: &mut Vec<T>, more: &[T]) -> Result<()> {
    reserve(values, more.len())?;
    values.extend_from_slice(more);
    Ok(())
}

/// `rows * columns`, which can overflow a 32-bit address space.
pub fn cells(rows: usize, columns: usize) -> Result<usize> {
    rows.checked_mul(columns)
        .ok_or_else(|| error!(OutOfMemory, "{rows} rows of {columns} values do not fit in memory."))
}

fn out_of_memory(size: usize, length: usize) -> Error {
    let mebibytes = (length as u64 * size as u64).div_ceil(MIB as u64);
    error!(
        OutOfMemory,
        "Could not allocate {mebibytes} MiB. Lower {}, dispose of other data sets or use fewer rows.",
        Setting::MemoryLimit
    )
}
