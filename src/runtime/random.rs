//! Random numbers that depend on what they are for, never on the order of the draws.

/// A point in a tree of random streams: `Key::new(seed).with(Purpose::Rows).at(round).at(row)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Key(u64);

/// Keeps the streams of unrelated choices apart.
#[derive(Clone, Copy, Debug)]
pub enum Purpose {
    Rows,
    TreeColumns,
    LevelColumns,
    NodeColumns,
    Trees,
    Dropout,
    RankingPairs,
    Folds,
    Parts,
    Members,
    Mixes,
}

/// A probability, in the form that is quickest to draw against.
#[derive(Clone, Copy)]
pub struct Chance(u64);

impl Chance {
    pub fn new(probability: f64) -> Self {
        Self((probability * (1u64 << 53) as f64).ceil() as u64)
    }

    pub fn is_certain(self) -> bool {
        self.0 >= 1 << 53
    }
}

impl Key {
    pub fn new(seed: u64) -> Self {
        Self(0).at_u64(seed)
    }

    pub fn with(self, purpose: Purpose) -> Self {
        self.at_u64(!(purpose as u64))
    }

    pub fn at(self, index: usize) -> Self {
        self.at_u64(index as u64)
    }

    pub fn bits(self) -> u64 {
        self.0
    }

    /// Uniform in [0, 1).
    pub fn unit(self) -> f64 {
        (self.0 >> 11) as i64 as f64 / (1u64 << 53) as f64
    }

    /// Whether [`Self::unit`] is below the probability.
    pub fn hits(self, chance: Chance) -> bool {
        self.0 >> 11 < chance.0
    }

    /// Uniform in `0..count`.
    pub fn below(self, count: usize) -> usize {
        (self.unit() * count as f64) as usize
    }

    /// Output `index` of the SplitMix64 generator seeded with this key.
    fn at_u64(self, index: u64) -> Self {
        let mut z = self.0.wrapping_add(index.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        Self(z ^ (z >> 31))
    }
}
