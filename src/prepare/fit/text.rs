//! Fits a text column's scores: ridge regression on its n-grams, by coordinate descent on the dual.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Blocks, Channels, OUTSIDE, PARTS, ROWS_PER_TASK, stride};
use crate::error::Result;
use crate::memory;
use crate::prepare::words::{Vocabulary, WordScores, ngrams};
use crate::runtime::Job;
use crate::runtime::random::Key;

/// The texts that are learned from have about this many characters, so memory and time are bounded.
const MOST_CHARACTERS: usize = 2_000_000;
const MOST_NGRAMS: usize = 40_000;
const PENALTY: f32 = 1.0;
const EPOCHS: usize = 5;

/// An even sample of a column's texts, as vectors.
pub(super) struct Corpus {
    vocabulary: Arc<Vocabulary>,
    /// Each with its row, shuffled, since descent is slow on rows that are sorted by label.
    documents: Vec<(usize, Vec<(u32, f32)>)>,
}

/// One fit on its way.
struct Descent {
    /// The part that it does not see.
    left_out: u8,
    means: Vec<f32>,
    weights: Vec<f32>,
    /// Documents × channels.
    duals: Vec<f32>,
}

impl Corpus {
    pub async fn gather(
        job: &Job,
        (rows, count): (&dyn Blocks, usize),
        column: usize,
    ) -> Result<Self> {
        let mut characters = 0u64;
        for index in 0..rows.count() {
            let (_, block) = rows.block(index).await?;
            characters += (0..block.features.rows)
                .map(|row| block.text(row, column).len().clamp(20, 1_000) as u64)
                .sum::<u64>();
        }
        let every = stride(
            count,
            (count as u64 * MOST_CHARACTERS as u64 / characters.max(1)).min(count as u64) as usize,
        );
        let mut texts = Vec::new();
        for index in 0..rows.count() {
            let (first, block) = rows.block(index).await?;
            let sampled = (0..block.features.rows).filter(|row| (first + row) % every == 0);
            texts.extend(sampled.map(|row| (first + row, block.text(row, column).to_owned())));
        }
        texts.sort_by_key(|&(row, _)| Key::new(0).at(row).bits());

        let mut counts = FxHashMap::<u32, u32>::default();
        for texts in texts.chunks(ROWS_PER_TASK) {
            texts
                .iter()
                .flat_map(|(_, text)| ngrams(text))
                .for_each(|hash| *counts.entry(hash).or_default() += 1);
            job.tick().await?;
        }
        let vocabulary = Arc::new(vocabulary_of(counts, texts.len()));
        let vectors = |texts: &[(usize, String)]| {
            Ok(texts.iter().map(|(row, text)| (*row, vocabulary.vector(text))).collect::<Vec<_>>())
        };
        let documents =
            job.map(texts.chunks(ROWS_PER_TASK), vectors).await?.into_iter().flatten().collect();
        Ok(Self { vocabulary, documents })
    }

    /// The scores without each part in turn, and last those without none.
    pub async fn fit(
        &self,
        job: &Job,
        channels: &Channels,
        parts: &[u8],
    ) -> Result<Vec<WordScores>> {
        let start = |left_out: usize| self.start(left_out as u8, channels, parts);
        let mut descents = job.map(0..PARTS + 1, start).await?;
        for _ in 0..EPOCHS {
            for first in (0..self.documents.len()).step_by(8 * ROWS_PER_TASK) {
                let documents = first..self.documents.len().min(first + 8 * ROWS_PER_TASK);
                job.for_each(descents.iter_mut(), |descent| {
                    documents
                        .clone()
                        .for_each(|document| self.step(descent, document, channels, parts));
                    Ok(())
                })
                .await?;
            }
        }
        Ok(descents.into_iter().map(|descent| self.finish(descent)).collect())
    }

    fn start(&self, left_out: u8, channels: &Channels, parts: &[u8]) -> Result<Descent> {
        let (mut sums, mut total) = (vec![0.0; channels.count], f64::MIN_POSITIVE);
        for &(row, _) in
            self.documents.iter().filter(|(row, _)| ![OUTSIDE, left_out].contains(&parts[*row]))
        {
            total += channels.weight(row);
            sums.iter_mut()
                .zip(channels.of(row))
                .for_each(|(sum, &it)| *sum += channels.weight(row) * f64::from(it));
        }
        Ok(Descent {
            left_out,
            means: sums.into_iter().map(|sum| (sum / total) as f32).collect(),
            weights: memory::filled(0.0, self.vocabulary.hashes.len() * channels.count)?,
            duals: memory::filled(0.0, self.documents.len() * channels.count)?,
        })
    }

    /// Makes one document's dual variables optimal, given all others. Its vector has length 1.
    fn step(&self, descent: &mut Descent, document: usize, channels: &Channels, parts: &[u8]) {
        let ((row, vector), count) = (&self.documents[document], channels.count);
        let weight = channels.weight(*row) as f32;
        if [OUTSIDE, descent.left_out].contains(&parts[*row]) || weight == 0.0 {
            return;
        }
        let (penalty, ngrams) = (PENALTY / weight, self.vocabulary.hashes.len());
        for (channel, weights) in descent.weights.chunks_exact_mut(ngrams.max(1)).enumerate() {
            let score: f32 = vector.iter().map(|&(at, value)| value * weights[at as usize]).sum();
            let dual = &mut descent.duals[document * count + channel];
            let residual = channels.of(*row)[channel] - descent.means[channel] - score;
            let change = (residual - penalty * *dual) / (penalty + 1.0);
            *dual += change;
            vector.iter().for_each(|&(at, value)| weights[at as usize] += change * value);
        }
    }

    fn finish(&self, Descent { means, weights, .. }: Descent) -> WordScores {
        // Twelve bits are ample, and compress better than sixteen.
        const LARGEST: f32 = 2047.0;
        let scale = weights.iter().fold(f32::MIN_POSITIVE, |most, it| it.abs().max(most)) / LARGEST;
        let (ngrams, count) = (self.vocabulary.hashes.len(), means.len());
        let weight = |at: usize| (weights[at % count * ngrams + at / count] / scale).round() as i16;
        let weights = (0..ngrams * count).map(weight).collect();
        WordScores { vocabulary: self.vocabulary.clone(), weights, scale, intercepts: means }
    }
}

/// The commonest n-grams. One that a single text has can say nothing about any other.
fn vocabulary_of(counts: FxHashMap<u32, u32>, documents: usize) -> Vocabulary {
    let mut common: Vec<(u32, u32)> = counts.into_iter().filter(|&(_, count)| count > 1).collect();
    common.sort_unstable_by_key(|&(hash, count)| (std::cmp::Reverse(count), hash));
    common.truncate(MOST_NGRAMS);
    let rarity = |count: u32| (8.0 * (1.0 + libm::log(documents as f64 / f64::from(count)))) as u8;
    let (hashes, rarities) = common.into_iter().map(|(hash, count)| (hash, rarity(count))).unzip();
    Vocabulary::new(hashes, rarities)
}
