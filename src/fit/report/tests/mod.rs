mod figures;
mod rows;

use crate::runtime::random::Key;
use crate::table::Targets;

fn unit(seed: usize, row: usize) -> f32 {
    Key::new(seed as u64).at(row).unit() as f32
}

/// Bell-shaped, with a mean of 0 and a variance of 1.
fn bell(seed: usize, row: usize) -> f32 {
    (0..12).map(|draw| unit(seed, row * 12 + draw)).sum::<f32>() - 6.0
}

fn labelled(rows: usize, label: impl Fn(usize) -> f32) -> Targets {
    Targets { rows, labels: (0..rows).map(label).collect(), ..Targets::default() }
}
