//! Operations that `wide` has, but compiles badly for wasm.

use bytemuck::cast;
use wide::{f32x4, i32x4};

/// In the predict build `wide`'s own stays a call, which slows scoring and SHAP.
#[inline(always)]
pub fn splat(value: i32) -> i32x4 {
    cast([value, value, value, value])
}

#[inline(always)]
pub fn splat_f32(value: f32) -> f32x4 {
    cast([value, value, value, value])
}

/// The lanes of both in 16 bits, with saturation. `wide` takes nine instructions for this one.
#[cfg(feature = "train")]
#[inline(always)]
pub fn pack_i16(low: i32x4, high: i32x4) -> wide::i16x8 {
    #[cfg(target_feature = "simd128")]
    return cast(std::arch::wasm32::i16x8_narrow_i32x4(cast(low), cast(high)));
    #[cfg(not(target_feature = "simd128"))]
    return wide::i16x8::from_i32x8_saturate(cast([low, high]));
}
