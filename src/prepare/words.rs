//! Linear scores of free text, on hashed n-grams of its words and characters. Character n-grams
//! need no spaces, so any script will do.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::table::packed;

/// Only a text's start counts, which bounds the work on a row.
const MOST_CHARACTERS: usize = 1_000;

/// The n-grams that a column's scores know.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Vocabulary {
    #[serde(with = "packed")]
    pub hashes: Vec<u32>,
    /// How rare each is, in any unit: its inverse document frequency.
    #[serde(with = "packed")]
    pub rarities: Vec<u8>,
    #[serde(skip)]
    places: OnceLock<FxHashMap<u32, u32>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct WordScores {
    pub vocabulary: Arc<Vocabulary>,
    /// N-grams × channels, in units of `scale`.
    #[serde(with = "packed")]
    pub weights: Vec<i16>,
    pub scale: f32,
    /// By channel.
    pub intercepts: Vec<f32>,
}

impl PartialEq for Vocabulary {
    fn eq(&self, other: &Self) -> bool {
        (&self.hashes, &self.rarities) == (&other.hashes, &other.rarities)
    }
}

impl Vocabulary {
    #[cfg(feature = "train")]
    pub fn new(hashes: Vec<u32>, rarities: Vec<u8>) -> Self {
        Self { hashes, rarities, places: OnceLock::new() }
    }

    /// A text as a vector of length 1: the place of each n-gram that it has, with a value.
    pub fn vector(&self, text: &str) -> Vec<(u32, f32)> {
        let places = self.places.get_or_init(|| self.hashes.iter().copied().zip(0..).collect());
        let known = ngrams(text).into_iter().filter_map(|hash| places.get(&hash).copied());
        let mut vector: Vec<_> =
            known.map(|at| (at, f32::from(self.rarities[at as usize]))).collect();
        let length = vector.iter().map(|(_, value)| value * value).sum::<f32>().sqrt().max(1.0);
        vector.iter_mut().for_each(|(_, value)| *value /= length);
        vector
    }
}

impl WordScores {
    /// Writes one score for each channel.
    pub fn score(&self, text: &str, scores: &mut [f32]) {
        scores.fill(0.0);
        for (at, value) in self.vocabulary.vector(text) {
            let weights = &self.weights[at as usize * scores.len()..];
            scores.iter_mut().zip(weights).for_each(|(score, &it)| *score += value * f32::from(it));
        }
        for (score, intercept) in scores.iter_mut().zip(&self.intercepts) {
            *score = *score * self.scale + intercept;
        }
    }
}

/// The different hashes, ascending, of the words, the pairs of words, and the runs of three and four
/// characters. Beyond the alphabets one or two characters make a word, so those runs count too.
/// Saved models depend on these hashes.
pub fn ngrams(text: &str) -> Vec<u32> {
    const FIRST_SYLLABIC: char = '\u{e00}';
    // FNV-1a, on whole characters.
    let hash = |start: u32, run: &[char]| {
        run.iter().fold(start, |hash, &it| (hash ^ it as u32).wrapping_mul(0x0100_0193))
    };
    let (word_start, run_start) = (0x811c_9dc5, 0x2545_f491);

    let mut characters = vec![' '];
    for character in text.chars().flat_map(char::to_lowercase).take(MOST_CHARACTERS).chain([' ']) {
        let character = if character.is_whitespace() { ' ' } else { character };
        if character != ' ' || characters.last() != Some(&' ') {
            characters.push(character);
        }
    }
    let mut hashes = Vec::new();
    let mut before = None;
    for word in
        characters.split(|it| *it == ' ' || it.is_ascii_punctuation()).filter(|it| !it.is_empty())
    {
        hashes.extend(before.map(|before: u32| hash(before.rotate_left(15), word)));
        hashes.push(*before.insert(hash(word_start, word)));
    }
    for length in 1..=4 {
        let runs = characters.windows(length).filter(|run| length > 2 || run[0] >= FIRST_SYLLABIC);
        hashes.extend(runs.map(|run| hash(run_start, run)));
    }
    hashes.sort_unstable();
    hashes.dedup();
    hashes
}
