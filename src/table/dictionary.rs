//! Names and their codes, which follow first appearance.

use rustc_hash::FxHashMap;

use super::text::trim;

#[derive(Clone, Debug, Default)]
pub struct Dictionary {
    names: Vec<String>,
    codes: FxHashMap<Box<str>, u32>,
}

impl Dictionary {
    /// Another library's names may have spaces round them. Those are found either way.
    pub fn of(names: &[String]) -> Self {
        let mut codes = FxHashMap::default();
        for spell in [trim, |name| name] as [fn(&str) -> &str; 2] {
            for (code, name) in names.iter().enumerate() {
                codes.insert(spell(name).into(), code as u32);
            }
        }
        Self { names: names.to_vec(), codes }
    }

    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Spaces round `text` do not count.
    pub fn code(&self, text: &str) -> Option<u32> {
        self.codes.get(text).or_else(|| self.codes.get(trim(text))).copied()
    }

    /// Gives the next code to a name that has none.
    pub fn add(&mut self, text: &str) -> u32 {
        let code = self.names.len() as u32;
        self.names.push(trim(text).into());
        self.codes.insert(trim(text).into(), code);
        code
    }
}
