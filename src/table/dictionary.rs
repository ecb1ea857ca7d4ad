//! Names and their codes, which follow first appearance.

use rustc_hash::FxHashMap;

use super::limits::MAX_CATEGORIES;
use super::text::{category_key, loose_key, trim};

/// The code that a key leads to, or `None` if several names share the key.
type Keys = FxHashMap<Box<str>, Option<u32>>;

#[derive(Clone, Debug, Default)]
pub struct Dictionary {
    names: Vec<String>,
    /// Every name, and the other spellings that were found to mean one.
    codes: FxHashMap<Box<str>, u32>,
    /// By [`category_key`], for the first `keyed` names. Keys are made when a text first needs them.
    keys: Keys,
    keyed: usize,
    /// By [`loose_key`], for the first `trained` names: those that a model brought.
    meanings: Keys,
    trained: usize,
    /// By [`category_key`], the spelling that a name should get, where the first may not be the best.
    preferred: FxHashMap<String, String>,
}

impl Dictionary {
    /// A model's names. Another library's may have spaces round them, and are found either way.
    pub fn of(names: &[String]) -> Self {
        let mut codes = FxHashMap::default();
        for spell in [trim, |name| name] as [fn(&str) -> &str; 2] {
            codes.extend(names.iter().map(|name| spell(name).into()).zip(0..));
        }
        Self { names: names.to_vec(), codes, trained: names.len(), ..Self::default() }
    }

    /// An empty one that will name each category by its commonest spelling among these.
    pub fn preferring<'a>(spellings: impl Iterator<Item = (&'a str, usize)>) -> Self {
        let mut spellings: Vec<_> = spellings.collect();
        spellings.sort_by_key(|&(text, count)| (count, std::cmp::Reverse(text)));
        let keyed = spellings.into_iter().map(|(text, _)| (category_key(text).into(), text.into()));
        Self { preferred: keyed.collect(), ..Self::default() }
    }

    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The code of a spelling that was met before. Spaces round `text` do not count.
    pub fn code(&self, text: &str) -> Option<u32> {
        self.codes.get(text).or_else(|| self.codes.get(trim(text))).copied()
    }

    /// The code of the one name that `text` can mean.
    pub fn find(&mut self, text: &str) -> Option<u32> {
        let text = trim(text);
        for (name, code) in self.names[self.keyed..].iter().zip(self.keyed as u32..) {
            enter(&mut self.keys, &category_key(trim(name)), code);
            if (code as usize) < self.trained {
                enter(&mut self.meanings, &loose_key(trim(name)), code);
            }
        }
        self.keyed = self.names.len();
        let meaning = || self.meanings.get(&*loose_key(text)).filter(|_| self.trained > 0);
        let code = (*self.keys.get(&*category_key(text)).or_else(meaning)?)?;
        // The bound keeps a long scoring job's memory flat.
        if self.codes.len() < self.names.len() + MAX_CATEGORIES {
            self.codes.insert(text.into(), code);
        }
        Some(code)
    }

    /// Gives the next code to a name that has none.
    pub fn add(&mut self, text: &str) -> u32 {
        let (text, code) = (trim(text), self.names.len() as u32);
        let preferred =
            (!self.preferred.is_empty()).then(|| self.preferred.remove(&*category_key(text)));
        self.names.push(preferred.flatten().unwrap_or_else(|| text.into()));
        self.codes.insert(text.into(), code);
        code
    }
}

fn enter(keys: &mut Keys, key: &str, code: u32) {
    keys.entry(key.into()).and_modify(|shared| *shared = None).or_insert(Some(code));
}
