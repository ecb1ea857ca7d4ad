//! In the predict build `wide`'s own `splat` stays a call, which slows scoring and SHAP. These do not.

use bytemuck::cast;
use wide::{f32x4, i32x4};

#[inline(always)]
pub fn splat(value: i32) -> i32x4 {
    cast([value, value, value, value])
}

#[inline(always)]
pub fn splat_f32(value: f32) -> f32x4 {
    cast([value, value, value, value])
}
