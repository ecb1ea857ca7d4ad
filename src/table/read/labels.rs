//! Labels that are probably not the classes that the user had in mind.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::table::{Cell, quote};

/// More different labels than this are not classes, and are not watched.
const MOST_WATCHED: usize = 1_024;

#[derive(Default)]
pub struct LabelWatch {
    /// By the bits of its f32 value, the first number that had it.
    numbers: FxHashMap<u32, f64>,
    merged: Option<(f64, f64)>,
    rounded: Option<f64>,
    rows: usize,
    /// Text labels as they were written, spaces and all.
    spellings: Vec<String>,
    known_spellings: FxHashSet<Box<str>>,
}

impl LabelWatch {
    pub fn number(&mut self, value: f64) {
        if self.numbers.len() > MOST_WATCHED {
            return;
        }
        self.rows += 1;
        let first = *self.numbers.entry((value as f32 + 0.0).to_bits()).or_insert(value);
        if first != value {
            self.merged.get_or_insert((first, value));
        }
        if f64::from(value as f32) != value && value.fract() == 0.0 {
            self.rounded.get_or_insert(value);
        }
    }

    pub fn text(&mut self, cell: Cell) {
        let spelling = cell.spelling();
        if self.spellings.len() <= MOST_WATCHED && !self.known_spellings.contains(&*spelling) {
            self.known_spellings.insert((&*spelling).into());
            self.spellings.push(spelling.into_owned());
        }
    }

    pub fn warnings(&self) -> impl Iterator<Item = String> {
        self.number_warning().into_iter().chain(self.spelling_warning())
    }

    fn number_warning(&self) -> Option<String> {
        let spell = |value| Cell::Number(value).spelling();
        let change = match (self.merged, self.rounded) {
            _ if self.numbers.len() > MOST_WATCHED => return None,
            (Some((a, b)), _) => format!("{} and {} become one value", spell(a), spell(b)),
            (_, Some(value)) if self.rows >= 2 * self.numbers.len() => {
                format!("{} becomes {}", spell(value), spell((value as f32).into()))
            }
            _ => return None,
        };
        Some(format!(
            "Labels are 32-bit floats, so {change}. If they are classes, give the label column \
             the type 'category' in the types option; if not, subtract an offset."
        ))
    }

    fn spelling_warning(&self) -> Option<String> {
        // `str::to_lowercase` needs 2 KB of tables to tell which sigma ends a word.
        let fold = |text: &str| -> String {
            let letters = text.chars().filter(|char| !char.is_whitespace());
            letters
                .flat_map(char::to_lowercase)
                .map(|it| if it == 'ς' { 'σ' } else { it })
                .collect()
        };
        let mut firsts = FxHashMap::<Box<str>, u32>::default();
        let (first, second) = self.spellings.iter().enumerate().find_map(|(index, spelling)| {
            let first = *firsts.entry(fold(spelling).into()).or_insert(index as u32) as usize;
            (first != index).then(|| (&self.spellings[first], spelling))
        })?;
        let outcome = match first.trim() == second.trim() {
            true => "They are read as one class",
            false => "They are two classes; spell them alike if they are one",
        };
        let (first, second) = (quote(first), quote(second));
        Some(format!("The labels {first} and {second} differ only in case or spaces. {outcome}."))
    }
}
