//! The user's `params`, and what can be said of them before any data is read.

use super::table::{self, ELSEWHERE, FIXED, IGNORED, PARAMETERS, UNSUPPORTED, advice};
use super::value::Value;
use super::{Params, ProcessType, resolve};
use crate::error::Result;
use crate::objective::ObjectiveSpec;
use crate::table::Schema;
use crate::{bail, error, updaters};

/// The `params` object as it arrived.
#[derive(Clone, Debug, PartialEq)]
pub struct Given(pub Value);

/// Parameters whose names and ranges are right, in the order of the table.
#[derive(Clone, Debug, PartialEq)]
pub struct Checked {
    values: Vec<(&'static str, Value)>,
    pub(super) updaters: Vec<String>,
}

impl Default for Given {
    fn default() -> Self {
        Self(Value::Null)
    }
}

impl Given {
    /// From names and values in XGBoost's own form, where every value is text.
    pub fn from_pairs(pairs: &[(&str, &str)]) -> Self {
        let entry = |&(name, text): &(&str, &str)| (name.into(), Value::Text(text.into()));
        Self(Value::Map(pairs.iter().map(entry).collect()))
    }

    pub fn check(&self) -> Result<Checked> {
        let entries = match &self.0 {
            Value::Map(entries) => &entries[..],
            Value::Null => &[],
            other => bail!(InvalidOption, "params must be an object, but is {other}."),
        };
        for (name, value) in entries.iter().filter(|(name, _)| table::find(name).is_none()) {
            check_foreign(name, value)?;
        }
        let mut values = Vec::new();
        for parameter in PARAMETERS {
            let mut first: Option<(&str, Value)> = None;
            for (name, value) in entries {
                if !parameter.names.contains(&name.as_str()) || *value == Value::Null {
                    continue;
                }
                let value = parameter.rule.read(name, value)?;
                let (alias, kept) = first.get_or_insert((name, value.clone()));
                if *kept != value {
                    bail!(
                        InvalidOption,
                        "params.{alias} and params.{name} are one parameter, but differ. Keep one."
                    );
                }
            }
            values.extend(first.map(|(_, value)| (parameter.names[0], value)));
        }
        let mut checked = Checked { values, updaters: Vec::new() };
        checked.updaters = super::updaters::chain(&checked)?;
        Ok(checked)
    }
}

/// Lets a name outside the table pass only if it cannot matter.
fn check_foreign(name: &str, value: &Value) -> Result<()> {
    // scikit-learn's get_params() lists what is unset as None, and `missing` as NaN.
    let is_unset = match value {
        Value::Number(number) => name == "missing" && number.is_nan(),
        other => *other == Value::Null,
    };
    let refusal = if let Some((_, only)) = FIXED.iter().find(|(fixed, _)| *fixed == name) {
        if value.text() == Some(only) {
            return Ok(());
        }
        error!(Unsupported, "params.{name} {value} is not supported. It can only be {only}.")
    } else if let Some(advice) = advice(UNSUPPORTED, name) {
        error!(Unsupported, "params.{name} is not supported. {advice}")
    } else if let Some(option) = table::option_for(name) {
        error!(
            InvalidOption,
            "{name} is not one of params. Use the {option} option, beside params."
        )
    } else if let Some(ours) = advice(ELSEWHERE, name) {
        error!(InvalidOption, "{name} is not one of params. Use {ours}.")
    } else if IGNORED.contains(&name) {
        return Ok(());
    } else {
        let names = PARAMETERS.iter().flat_map(|parameter| parameter.names).chain(IGNORED);
        let names = names.chain(FIXED.iter().map(|(name, _)| name)).copied();
        return Err(error!(InvalidOption, "Unknown parameter \"{name}\".").suggesting(name, names));
    };
    if is_unset { Ok(()) } else { Err(refusal) }
}

impl Checked {
    pub fn max_bin(&self) -> Option<usize> {
        self.given("max_bin").map(|_| self.count("max_bin"))
    }

    /// `num_class`, if it names several classes.
    pub fn class_count(&self) -> Option<usize> {
        Some(self.count("num_class")).filter(|&count| count > 1)
    }

    pub fn objective_name(&self) -> Option<&str> {
        self.given("objective")?.text()
    }

    /// Whether training reads unbinned values.
    pub fn needs_raw(&self) -> bool {
        let reads_raw = |name: &String| updaters::find(name).is_ok_and(|it| it.needs_raw_values);
        self.is_linear() || self.updaters.iter().any(reads_raw)
    }

    pub fn has_vector_leaves(&self) -> bool {
        self.is("multi_strategy", "multi_output_tree")
    }

    /// Leaves that are filled in afterwards know nothing of bounds, or of a sample's weights.
    pub fn may_mix_outputs(&self) -> bool {
        !self.has("monotone_constraints") && self.is("sampling_method", "uniform")
    }

    pub fn is_hist_alone(&self) -> bool {
        self.updaters == [super::updaters::HIST]
    }

    /// Whether trees are grown by the exact method.
    pub fn is_exact(&self) -> bool {
        self.updaters.first().is_some_and(|name| name == super::updaters::EXACT)
    }

    pub fn process_type(&self) -> ProcessType {
        if self.is("process_type", "update") && !self.is_linear() {
            ProcessType::Update
        } else {
            ProcessType::Default
        }
    }

    /// Whether [`Self::draw_seed`] gives a new seed each time.
    pub fn has_random_seed(&self) -> bool {
        self.is("seed", "random")
    }

    pub fn draw_seed(&self) -> Result<u64> {
        if !self.has_random_seed() {
            return Ok(self.given("seed").and_then(Value::whole).unwrap_or(0) as u64);
        }
        getrandom::u32().map(u64::from).map_err(|_| {
            error!(Unsupported, "This platform has no random numbers. Give params.seed a number.")
        })
    }

    pub fn set_seed(&mut self, seed: u64) {
        self.set("seed", Value::Number(seed as i64 as f64));
    }

    /// Whether the parameter of this main name is set.
    pub fn has(&self, name: &str) -> bool {
        self.given(name).is_some()
    }

    /// A copy with these numbers set, by main name.
    pub fn with(&self, numbers: &[(&'static str, f64)]) -> Result<Self> {
        self.with_values(numbers.iter().map(|&(name, number)| (name, Value::Number(number))))
    }

    /// A copy with these values set, by main name.
    pub fn with_values(
        &self,
        values: impl IntoIterator<Item = (&'static str, Value)>,
    ) -> Result<Self> {
        let mut copy = self.clone();
        for (name, value) in values {
            let rule = table::find(name).expect("the caller names parameters").rule;
            copy.set(name, rule.read(name, &value)?);
        }
        copy.updaters = super::updaters::chain(&copy)?;
        Ok(copy)
    }

    /// `value` is in its rule's normal form.
    pub(super) fn set(&mut self, name: &'static str, value: Value) {
        self.values.retain(|(key, _)| *key != name);
        self.values.push((name, value));
        self.values.sort_by_key(|(key, _)| PARAMETERS.iter().position(|row| row.names[0] == *key));
    }

    /// The objective that `resolve` will choose, before its classes are counted.
    pub fn objective(&self, default: &ObjectiveSpec) -> ObjectiveSpec {
        resolve::objective(self, default)
    }

    /// Fits the parameters to the data. `default` is the objective that the labels suggest, or that
    /// of the model being continued. `classes` is 0 unless the labels are classes.
    pub fn resolve(
        &self,
        schema: &Schema,
        default: &ObjectiveSpec,
        classes: usize,
        label_count: usize,
    ) -> Result<Params> {
        resolve::params(self, schema, default, classes, label_count)
    }

    /// Each name with its value as JavaScript would write it. Stored checkpoints depend on this.
    pub fn spelled(&self) -> Vec<(&'static str, String)> {
        self.values.iter().map(|(name, value)| (*name, value.to_string())).collect()
    }

    pub(super) fn entries(&self) -> &[(&'static str, Value)] {
        &self.values
    }

    pub(super) fn given(&self, name: &str) -> Option<&Value> {
        debug_assert!(table::find(name).is_some_and(|parameter| parameter.names[0] == name));
        self.values.iter().find(|(key, _)| *key == name).map(|(_, value)| value)
    }

    fn or_default(&self, name: &str) -> Value {
        let default = || Value::Text(table::find(name).map_or("", |row| row.default).into());
        self.given(name).cloned().unwrap_or_else(default)
    }

    pub(super) fn real(&self, name: &str) -> f32 {
        self.or_default(name).number().unwrap_or(0.0) as f32
    }

    pub(super) fn count(&self, name: &str) -> usize {
        self.or_default(name).whole().unwrap_or(0) as usize
    }

    pub(super) fn flag(&self, name: &str) -> bool {
        self.or_default(name).flag() == Some(true)
    }

    pub(super) fn is(&self, name: &str, choice: &str) -> bool {
        self.or_default(name).text() == Some(choice)
    }

    pub(super) fn list(&self, name: &str) -> &[Value] {
        if let Some(Value::List(items)) = self.given(name) { items } else { &[] }
    }
}
