//! The text that `save_model` writes: blocks of `key=value` lines, whose arrays are parted by spaces.

use std::str::FromStr;

use rustc_hash::FxHashMap;

use super::file::{Feature, File, Leaf, Missing, Rule, SourceSplit, SourceTree, Values};
use super::file::{check_version, linear_trees};
use crate::bail;
use crate::error::Result;
use crate::model::formats::import::{invalid, parse_json};

const IS_CATEGORICAL: u8 = 1;
const IS_DEFAULT_LEFT: u8 = 2;

pub fn read(text: &str) -> Result<File> {
    let (body, tail) =
        text.split_once("\nend of trees").ok_or_else(|| invalid("it is cut short"))?;
    let mut blocks = body.split("\nTree=").map(Block::new);
    let header = blocks.next().unwrap_or_default();
    check_version(header.text("version")?)?;
    let tree =
        |(index, block)| read_tree(&block).map_err(|it| it.within(&format!("in tree {index}")));
    let mut file = File {
        objective: header.text("objective").unwrap_or("custom").into(),
        outputs: header.number("num_tree_per_iteration")?,
        averages: header.has("average_output"),
        features: read_features(&header)?,
        trees: blocks.enumerate().map(tree).collect::<Result<_>>()?,
        ..File::default()
    };
    if header.has("tree_sizes") {
        header.array::<u64>("tree_sizes", file.trees.len())?;
    }
    read_tail(tail, &mut file)?;
    Ok(file)
}

#[derive(Default)]
struct Block<'a>(FxHashMap<&'a str, &'a str>);

impl<'a> Block<'a> {
    fn new(text: &'a str) -> Self {
        let lines = text.lines().map(|line| line.trim_end_matches('\r'));
        Self(lines.map(|line| line.split_once('=').unwrap_or((line, ""))).collect())
    }

    fn has(&self, key: &str) -> bool {
        self.0.contains_key(key)
    }

    fn text(&self, key: &str) -> Result<&'a str> {
        self.0.get(key).copied().ok_or_else(|| invalid(format!("{key} is absent")))
    }

    fn number<T: FromStr>(&self, key: &str) -> Result<T> {
        Ok(self.array(key, 1)?.remove(0))
    }

    fn array<T: FromStr>(&self, key: &str, length: usize) -> Result<Vec<T>> {
        let parse = |(at, entry): (usize, &str)| {
            entry.parse().map_err(|_| invalid(format!("entry {at} of {key} is not a valid number")))
        };
        let entries = self.text(key)?.split(' ').filter(|entry| !entry.is_empty());
        let values: Vec<T> = entries.enumerate().map(parse).collect::<Result<_>>()?;
        if values.len() != length {
            bail!(InvalidModel, "{key} has {} entries, and not {length}", values.len());
        }
        Ok(values)
    }

    /// For the arrays that LightGBM predicts without. `length` must be known to be real.
    fn array_or_zeros<T: FromStr + Default + Clone>(
        &self,
        key: &str,
        length: usize,
    ) -> Result<Vec<T>> {
        match self.text(key) {
            Ok("") | Err(_) => Ok(vec![T::default(); length]),
            Ok(_) => self.array(key, length),
        }
    }
}

fn read_features(header: &Block) -> Result<Vec<Feature>> {
    let count = header.number::<usize>("max_feature_idx")?.saturating_add(1);
    let names: Vec<String> = header.array("feature_names", count)?;
    let infos: Vec<String> = header.array("feature_infos", count)?;
    let feature = |(name, info): (String, String)| match values_of(&info) {
        Some(values) => Ok(Feature { name, values }),
        None => Err(invalid(format!("the feature_infos of \"{name}\" are damaged"))),
    };
    names.into_iter().zip(infos).map(feature).collect()
}

/// `none`, `[least:most]`, or codes parted by colons.
fn values_of(info: &str) -> Option<Values> {
    if info == "none" {
        return Some(Values::Unknown);
    }
    let numbers = info.trim_matches(['[', ']']).split(':').map(|number| number.parse().ok());
    let numbers: Vec<f64> = numbers.collect::<Option<_>>()?;
    Some(match numbers[..] {
        [least, most] if info.starts_with('[') => Values::Numbers { least, most },
        _ => Values::Codes { most: numbers.into_iter().fold(0.0, f64::max) },
    })
}

fn read_tree(block: &Block) -> Result<SourceTree> {
    if block.text("is_linear").is_ok_and(|flag| flag != "0") {
        return Err(linear_trees());
    }
    let values: Vec<f64> = block.array("leaf_value", block.number("num_leaves")?)?;
    let rows = block.array_or_zeros("leaf_count", values.len())?;
    let leaves =
        Vec::from_iter(values.into_iter().zip(rows).map(|(value, rows)| Leaf { value, rows }));
    let splits = if leaves.len() > 1 { read_splits(block, leaves.len() - 1)? } else { Vec::new() };
    Ok(SourceTree { splits, leaves })
}

fn read_splits(block: &Block, count: usize) -> Result<Vec<SourceSplit>> {
    let columns = block.array("split_feature", count)?;
    let thresholds: Vec<f64> = block.array("threshold", count)?;
    let decisions: Vec<u8> = block.array("decision_type", count)?;
    let (lefts, rights) = (block.array("left_child", count)?, block.array("right_child", count)?);
    let gains = block.array_or_zeros("split_gain", count)?;
    let mut sets = read_sets(block)?;
    let split = |at: usize| {
        let (decision, threshold) = (decisions[at], thresholds[at]);
        let rule = if decision & IS_CATEGORICAL != 0 {
            // A set that many splits shared could take far more memory than the file.
            let set = sets.get_mut(threshold as usize).and_then(Option::take);
            set.ok_or_else(|| invalid(format!("split {at} has no categories of its own")))?
        } else {
            let missing = match decision >> 2 {
                0 => Missing::AsZero,
                1 => Missing::WithZero,
                2 => Missing::Apart,
                _ => bail!(InvalidModel, "entry {at} of decision_type is unknown"),
            };
            Rule::at_most(threshold, missing, decision & IS_DEFAULT_LEFT != 0)?
        };
        let children = [lefts[at], rights[at]];
        Ok(SourceSplit { column: columns[at], rule, gain: gains[at], children })
    };
    (0..count).map(split).collect()
}

/// Each set is a run of 32-bit words, with a bit for each code.
fn read_sets(block: &Block) -> Result<Vec<Option<Rule>>> {
    let count: usize = block.number("num_cat")?;
    if count == 0 {
        return Ok(Vec::new());
    }
    let ends: Vec<usize> = block.array("cat_boundaries", count.saturating_add(1))?;
    if !ends.is_sorted() {
        bail!(InvalidModel, "cat_boundaries is out of order");
    }
    let words: Vec<u32> = block.array("cat_threshold", ends[count])?;
    let set = |ends: &[usize]| {
        let words = words[ends[0]..ends[1]].iter().zip((0u64..).step_by(32));
        let codes = words.filter(|(word, _)| **word != 0).flat_map(|(word, first)| {
            (0..32).filter(move |bit| word >> bit & 1 == 1).map(move |bit| first + bit)
        });
        Rule::one_of(codes.collect()).map(Some)
    };
    ends.windows(2).map(set).collect()
}

fn read_tail(tail: &str, file: &mut File) -> Result<()> {
    if tail.contains("\nparameters:") && !tail.contains("\nend of parameters") {
        bail!(InvalidModel, "it is cut short");
    }
    for line in tail.lines() {
        if let Some(lists) = line.strip_prefix("pandas_categorical:") {
            file.pandas_categories = parse_json::<Option<_>>(lists)?.unwrap_or_default();
        } else if let Some(entry) = line.strip_prefix('[').and_then(|it| it.strip_suffix(']')) {
            file.parameters.extend(entry.split_once(": ").map(|(key, it)| (key.into(), it.into())));
        }
    }
    Ok(())
}
