//! Between the user's own labels and the class numbers that objectives take.

use rustc_hash::FxHashSet;

use crate::error::Result;
use crate::objective::ObjectiveSpec;
use crate::pages::Dataset;
use crate::params::MAX_CLASSES;
use crate::runtime::radix::ordered_bits;
use crate::setting::Setting;
use crate::table::{Class, LabelType, Schema};
use crate::{bail, error, memory};

/// The objective for these labels when `params` names none.
pub(super) fn default_objective(data: &Dataset) -> Result<ObjectiveSpec> {
    let (labels, kind) = (&data.targets().labels, &data.schema().label_type);
    let is_zero_and_one = || {
        labels.contains(&0.0)
            && labels.contains(&1.0)
            && labels.iter().all(|&y| y == 0.0 || y == 1.0)
    };
    let name = match kind {
        LabelType::Text(_) if distinct(data)?.len() > 2 => "multi:softprob",
        LabelType::Number if !is_zero_and_one() => "reg:squarederror",
        _ => "binary:logistic",
    };
    Ok(ObjectiveSpec::named(name).expect("these objectives exist"))
}

/// A new model's classes, in the order of its outputs; none unless it classifies one label.
/// `declared` is `num_class`, where the user gave it.
pub(super) fn classes_of(
    data: &Dataset,
    objective: &ObjectiveSpec,
    declared: Option<usize>,
    positive: Option<&Class>,
) -> Result<Vec<Class>> {
    let is_single = data.targets().label_count() == 1;
    let mut classes = match objective.class_count() {
        _ if !objective.is_classifier() || !is_single => Vec::new(),
        None => two_classes(data, objective)?,
        Some(_) => many_classes(data, declared)?,
    };
    if let Some(positive) = positive {
        match classes.iter().position(|class| class.to_string() == positive.to_string()) {
            Some(at) if classes.len() == 2 => classes.swap(at, 1),
            None if classes.len() == 2 => {
                bail!(
                    InvalidOption,
                    "{} is {positive}, but the classes are {} and {}.",
                    Setting::PositiveClass,
                    classes[0],
                    classes[1]
                )
            }
            _ => bail!(
                InvalidOption,
                "{} needs a classifier with two classes.",
                Setting::PositiveClass
            ),
        }
    }
    Ok(classes)
}

/// The labels as the objective takes them, or `None` if they are that already.
pub fn numbered_labels(
    data: &Dataset,
    classes: &[Class],
    objective: &ObjectiveSpec,
) -> Result<Option<Vec<f32>>> {
    let (targets, kind) = (data.targets(), &data.schema().label_type);
    if let (LabelType::Text(_), []) = (kind, classes) {
        bail!(
            InvalidData,
            "The labels are text, but {} needs numbers. Choose a classification objective.",
            objective.name()
        );
    }
    let is_own_number =
        |(class, number): (&Class, usize)| label_of(class, kind) == Some(number as f32);
    let is_numbered = classes.iter().zip(0..).all(is_own_number);
    if is_numbered && !matches!(kind, LabelType::Text(names) if names.len() > classes.len()) {
        return Ok(None);
    }
    let mut numbers: Vec<(u32, f32)> = (0..)
        .zip(classes)
        .filter_map(|(number, class)| Some((ordered_bits(label_of(class, kind)?), number as f32)))
        .collect();
    numbers.sort_by_key(|entry| entry.0);
    let mut numbered = memory::with_capacity(targets.labels.len())?;
    for (row, &label) in targets.labels.iter().enumerate() {
        numbered.push(match numbers.binary_search_by_key(&ordered_bits(label), |entry| entry.0) {
            Ok(at) => numbers[at].1,
            Err(_) if targets.weight(row) == 0.0 => 0.0,
            Err(_) => {
                let class = class_of(label, data.schema());
                return Err(error!(
                    InvalidData,
                    "Row {} has the label {class}, which is not one of the model's classes.", row
                ));
            }
        });
    }
    Ok(Some(numbered))
}

fn two_classes(data: &Dataset, objective: &ObjectiveSpec) -> Result<Vec<Class>> {
    let kind = &data.schema().label_type;
    let are_probabilities = data.targets().labels.iter().all(|label| (0.0..=1.0).contains(label));
    if !matches!(kind, LabelType::Text(_)) && are_probabilities {
        return Ok(vec![class_of(0.0, data.schema()), class_of(1.0, data.schema())]);
    }
    match distinct(data)? {
        classes if classes.len() == 2 => Ok(classes),
        classes if classes.len() < 2 => Err(one_class(&classes)),
        classes => bail!(
            InvalidData,
            "{} needs two classes or labels from 0 to 1, but the labels have {} values. Use multi:softprob.",
            objective.name(),
            classes.len()
        ),
    }
}

fn many_classes(data: &Dataset, declared: Option<usize>) -> Result<Vec<Class>> {
    let classes = distinct(data)?;
    let is_below = |class: &Class, count: usize| matches!(class, Class::Number(n) if n.fract() == 0.0 && (0.0..count as f64).contains(n));
    match declared {
        Some(count) if classes.iter().all(|class| is_below(class, count)) => {
            Ok((0..count).map(|number| Class::Number(number as f64)).collect())
        }
        Some(count) if count != classes.len() => {
            bail!(
                InvalidOption,
                "num_class is {count}, but the labels have {} classes. Leave it out to use those.",
                classes.len()
            )
        }
        _ if classes.len() < 2 => Err(one_class(&classes)),
        _ => Ok(classes),
    }
}

fn one_class(classes: &[Class]) -> crate::error::Error {
    let label = classes.first().map(Class::to_string).unwrap_or_default();
    error!(InvalidData, "Every row has the label {label}. A classifier needs at least two classes.")
}

/// The labels of the rows that have weight, sorted by value or code point.
fn distinct(data: &Dataset) -> Result<Vec<Class>> {
    let targets = data.targets();
    let mut seen = FxHashSet::default();
    for (row, &label) in targets.labels.iter().enumerate() {
        if targets.weight(row) > 0.0
            && seen.insert((label + 0.0).to_bits())
            && seen.len() > MAX_CLASSES
        {
            bail!(
                LimitExceeded,
                "A classifier has from 2 to {MAX_CLASSES} classes, and the labels have more. Is the \
                 label an id, or a quantity?"
            );
        }
    }
    let mut classes: Vec<Class> =
        seen.into_iter().map(|bits| class_of(f32::from_bits(bits), data.schema())).collect();
    classes.sort_by(|a, b| a.partial_cmp(b).expect("labels are finite"));
    Ok(classes)
}

/// A label as the user wrote it.
pub fn class_of(label: f32, schema: &Schema) -> Class {
    match &schema.label_type {
        // By way of its shortest decimal, so that the label 0.1 comes back as 0.1.
        LabelType::Number if label.fract() != 0.0 => {
            Class::Number(label.to_string().parse().unwrap_or_default())
        }
        LabelType::Number => {
            let exact = &schema.exact_labels;
            let found = exact.binary_search_by(|&it| (it as f32).total_cmp(&label));
            Class::Number(found.map_or(label.into(), |at| exact[at]))
        }
        LabelType::Boolean => Class::Boolean(label != 0.0),
        LabelType::Text(names) => Class::Text(names[label as usize].clone()),
    }
}

/// The number that stands for this class in labels of that kind, if any does.
fn label_of(class: &Class, kind: &LabelType) -> Option<f32> {
    match (class, kind) {
        (Class::Text(class), LabelType::Text(names)) => {
            names.iter().position(|name| name == class).map(|at| at as f32)
        }
        (Class::Text(class), _) => class.parse::<f32>().ok(),
        (_, LabelType::Text(names)) => {
            names.iter().position(|name| *name == class.to_string()).map(|at| at as f32)
        }
        (Class::Number(number), _) => Some(*number as f32),
        (Class::Boolean(value), _) => Some(f32::from(*value)),
    }
}

impl std::fmt::Display for Class {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Boolean(value) => value.fmt(formatter),
            Self::Number(number) => number.fmt(formatter),
            Self::Text(name) => name.fmt(formatter),
        }
    }
}
