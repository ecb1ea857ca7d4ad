//! What values a parameter takes.

use super::linear;
use super::table::{UNSUPPORTED, advice};
use super::value::Value;
use crate::error::Result;
use crate::metric::Metric;
use crate::objective::ObjectiveSpec;
use crate::updaters::REGISTRY;
use crate::{bail, error};

/// The largest whole number that JavaScript holds exactly.
const LARGEST_SEED: i64 = (1 << 53) - 1;

#[derive(Clone, Copy, Debug)]
pub enum Rule {
    Flag,
    /// Both ends included.
    Whole(i64, i64),
    NotNegative,
    Positive,
    Share,
    Probability,
    Power,
    Numbers,
    Probabilities,
    Seed,
    Choice(&'static [&'static str]),
    ObjectiveName,
    MetricNames,
    UpdaterNames,
    Directions,
    Groups,
    ColumnWeights,
}

impl Rule {
    /// Completes "… must be", and is the range that the docs give.
    pub fn describe(self) -> String {
        let fixed = match self {
            Self::Whole(least, most) => return format!("a whole number from {least} to {most}"),
            Self::Choice(names) => return format!("one of {}", names.join(", ")),
            Self::UpdaterNames => {
                return format!("one or more of {}", updater_names().join(", "));
            }
            Self::Flag => "true or false",
            Self::NotNegative => "a number from 0 to 3.4e38",
            Self::Positive => "a number above 0 and at most 3.4e38",
            Self::Share => "a number above 0 and at most 1",
            Self::Probability => "a number from 0 to 1",
            Self::Power => "a number from 1 and below 2",
            Self::Numbers => "one or more numbers",
            Self::Probabilities => "one or more numbers from 0 to 1",
            Self::Seed => "a whole number between -2^53 and 2^53, or random",
            Self::ObjectiveName => "the name of an objective",
            Self::MetricNames => "one or more names of metrics",
            Self::Directions => "-1, 0 or 1 for each column, in a list or by name",
            Self::ColumnWeights => "a number from 0 for each column, in a list or by name",
            Self::Groups => "a list of lists of columns, by index or name",
        };
        fixed.into()
    }

    /// Checks a value, and returns it in the one form that later code reads.
    pub fn read(self, name: &str, value: &Value) -> Result<Value> {
        self.check_names(name, value)?;
        self.normal_form(value).ok_or_else(|| {
            error!(InvalidOption, "params.{name} must be {}, but is {value}.", self.describe())
        })
    }

    fn normal_form(self, value: &Value) -> Option<Value> {
        let real = |allows: fn(f32) -> bool| {
            let number = value.number()? as f32;
            (number.is_finite() && allows(number)).then_some(Value::Number(number.into()))
        };
        let whole = |least, most| {
            let number = value.whole().filter(|number| (least..=most).contains(number))?;
            Some(Value::Number(number as f64))
        };
        let each = |read: &dyn Fn(&Value) -> Option<Value>| list_of(value, read);
        let some = |list: &Value| *list != Value::List(Vec::new());
        let text = |item: &Value| item.text().map(|_| item.clone());
        match self {
            Self::Flag => value.flag().map(Value::Flag),
            Self::Whole(least, most) => whole(least, most),
            Self::NotNegative => real(|number| number >= 0.0),
            Self::Positive => real(|number| number > 0.0),
            Self::Share => real(|number| number > 0.0 && number <= 1.0),
            Self::Probability => real(|number| (0.0..=1.0).contains(&number)),
            Self::Power => real(|number| (1.0..2.0).contains(&number)),
            Self::Numbers => each(&|item| item.number().map(Value::Number)).filter(some),
            Self::Probabilities => each(&|item| Self::Probability.normal_form(item)).filter(some),
            Self::Seed if value.text() == Some("random") => Some(value.clone()),
            Self::Seed => whole(-LARGEST_SEED, LARGEST_SEED),
            Self::Choice(names) => names.contains(&value.text()?).then(|| value.clone()),
            Self::ObjectiveName => {
                Some(Value::Text(ObjectiveSpec::named(value.text()?)?.name().into()))
            }
            Self::MetricNames => each(&text),
            Self::UpdaterNames => {
                each(&|item| updater_names().contains(&item.text()?).then(|| item.clone()))
                    .filter(some)
            }
            Self::Directions => by_column(value, Self::Whole(-1, 1)),
            Self::ColumnWeights => by_column(value, Self::NotNegative),
            Self::Groups => each(&|group| match group {
                Value::List(_) => list_of(group, &|column| {
                    text(column).or_else(|| Self::Whole(0, u32::MAX.into()).normal_form(column))
                }),
                _ => None,
            }),
        }
    }

    /// Gives a wrong name a better answer than the bare range.
    fn check_names(self, parameter: &str, value: &Value) -> Result<()> {
        for name in value.items().iter().flatten().filter_map(Value::text) {
            match (self, advice(UNSUPPORTED, name)) {
                (Self::Choice(_) | Self::UpdaterNames, Some(advice)) => {
                    bail!(Unsupported, "params.{parameter} \"{name}\" is not supported. {advice}")
                }
                (Self::MetricNames, _) => drop(Metric::unbound(name)?),
                (Self::ObjectiveName, _) if ObjectiveSpec::named(name).is_none() => {
                    let unknown = crate::error!(InvalidOption, "Unknown objective \"{name}\".");
                    return Err(unknown.suggesting(name, ObjectiveSpec::names()));
                }
                _ => {}
            }
        }
        Ok(())
    }
}

fn list_of(value: &Value, read: &dyn Fn(&Value) -> Option<Value>) -> Option<Value> {
    value.items()?.iter().map(read).collect::<Option<_>>().map(Value::List)
}

fn updater_names() -> Vec<&'static str> {
    REGISTRY.iter().map(|updater| updater.name).chain(linear::UPDATERS).collect()
}

/// A list, or an object by name, whose values follow `rule`.
fn by_column(value: &Value, rule: Rule) -> Option<Value> {
    let read = |item: &Value| rule.normal_form(item);
    let Value::Map(entries) = value else { return list_of(value, &read) };
    let entries = entries.iter().map(|(name, item)| Some((name.clone(), read(item)?)));
    entries.collect::<Option<_>>().map(Value::Map)
}
