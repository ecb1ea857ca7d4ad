//! Which texts are classes, and numeric labels that f32 cannot hold.

use rustc_hash::{FxHashMap, FxHashSet};

use super::infer::preferred_spellings;
use super::survey::Survey;
use super::targets::is_no_class;
use crate::note::Note;
use crate::setting::Setting;
use crate::table::column::{ColumnReader, is_missing_text};
use crate::table::text::{category_key, read_boolean};

/// More different labels than this are not classes, and later ones are not watched.
const MOST_WATCHED: usize = 4_096;

/// Readies a reader for text labels. `NA` and the like are no class, unless the other classes show
/// that they are: `NA` among `EU` and `AS`, `-` beside `+`, or the only other one that there is.
pub fn text_label_reader(reader: &mut ColumnReader, survey: &Survey) {
    let classes = || survey.words.keys();
    let is_code =
        |class: &&str| class.len() == 2 && class.bytes().all(|it| it.is_ascii_uppercase());
    let is_yes_or_no = classes().all(|class| read_boolean(class).is_some());
    let rarest = survey.words.values().min().copied().unwrap_or(0);
    let is_na_common = survey.missing_words.get("NA").is_none_or(|count| 4 * count >= rarest);
    let plain_words = survey.missing_words.keys().filter(|word| !is_no_class(word));
    let distinct: FxHashSet<_> = classes().chain(plain_words).map(|it| category_key(it)).collect();
    reader.dictionary = preferred_spellings(&survey.words);
    reader.is_no_name = match () {
        () if !reader.is_guessed || distinct.len() < 2 => None,
        () if is_yes_or_no => Some(|text| is_no_class(text) || text == "None"),
        () if classes().all(is_code) && is_na_common => {
            Some(|text| text != "NA" && is_no_class(text))
        }
        () if survey.words.contains_key("+") => Some(|text| text != "-" && is_missing_text(text)),
        () => Some(is_no_class),
    };
}

/// Follows the first different values of a numeric label.
#[derive(Default)]
pub struct LabelWatch {
    /// By the bits of an f32, the different labels that round to it.
    values: FxHashMap<u32, Vec<f64>>,
    /// How many each column of labels has added.
    counts: Vec<usize>,
    /// A bit for each small whole label among the values, which spares most classes the lookup.
    small: u64,
}

impl LabelWatch {
    #[inline]
    pub fn watch(&mut self, label: f64, column: usize, columns: usize) {
        let bit = if label == f64::from(label as u32 % u64::BITS) { 1 << label as u32 } else { 0 };
        if self.small & bit != 0 {
            return;
        }
        self.counts.resize(columns, 0);
        if self.counts[column] > (MOST_WATCHED / columns).max(2) {
            return;
        }
        self.small |= bit;
        let alike = self.values.entry((label as f32 + 0.0).to_bits()).or_default();
        // 0.1 + 0.2 and 0.3 differ only by the noise of arithmetic.
        let is_same = |other: &f64| {
            *other == label || (label.fract() != 0.0 && (other - label).abs() < 1e-12 * label.abs())
        };
        if !alike.iter().any(is_same) {
            alike.push(label);
            self.counts[column] += 1;
        }
    }

    fn count(&self) -> usize {
        self.counts.iter().sum()
    }

    /// Ascending: the labels that f32 merges and, among few labels, the whole numbers that it rounds.
    pub fn rounded(&self) -> Vec<f64> {
        let is_rounded = |label: f64| label.fract() == 0.0 && f64::from(label as f32) != label;
        let is_few = self.count() <= MOST_WATCHED;
        let listed = self
            .values
            .values()
            .filter(|alike| alike.len() > 1 || (is_few && is_rounded(alike[0])));
        let mut rounded: Vec<f64> = listed.flatten().copied().collect();
        rounded.sort_unstable_by(f64::total_cmp);
        rounded
    }

    /// Only if f32 merges a tenth of the different labels: a chance pair loses nothing that matters.
    pub fn note(&self) -> Option<Note> {
        let merged = self.values.values().filter(|alike| alike.len() > 1);
        let first = merged.min_by(|a, b| a[0].total_cmp(&b[0]))?;
        (10 * (self.count() - self.values.len()) >= self.count()).then(|| {
            let (one, other) = (first[0], first[1]);
            let advice = format_args!(
                "If they are classes, give the label column the type 'category' in {}; if not, \
                 subtract an offset.",
                Setting::Types
            );
            Note::new(format!("Labels are 32-bit floats, so {one} and {other} become one value."))
                .advising(Setting::Types, advice)
        })
    }
}
