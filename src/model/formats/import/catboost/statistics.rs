//! CatBoost's CTRs. The file has the training rows' counts for each key, and a formula over them.
//! Here the formula is worked out once for every key.

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use super::file::{Ctr, CtrTable, CtrType, File};
use crate::error::Result;
use crate::model::formats::import::invalid;
use crate::prepare::{KEY_FACTOR, Lookup};
use crate::{bail, memory};

/// The key of a vacant place in CatBoost's hash table, which the export lists too.
const VACANT: u64 = u64::MAX;

/// By a CTR's identifier.
pub struct Tables<'a>(FxHashMap<&'a str, Table>);

struct Table {
    keys: Vec<u64>,
    /// For each key, its counts as running totals.
    totals: Vec<f64>,
    counts_per_key: usize,
    denominator: f64,
}

impl<'a> Tables<'a> {
    pub fn read(file: &'a File) -> Result<Self> {
        if shares_tables(file) {
            bail!(
                Unsupported,
                "it has several tables of one CTR type for the same features, of which the JSON export keeps only one. Train it with one of each type"
            );
        }
        let damaged = || invalid("a table in ctr_data is damaged");
        let tables = file
            .ctr_data
            .iter()
            .map(|(key, it)| Ok((&**key, Table::read(it).ok_or_else(damaged)?)));
        tables.collect::<Result<_>>().map(Self)
    }

    /// The values of CTRs that share their elements. `spend` hears of each size before it is allocated.
    pub fn lookup(
        &self,
        ctrs: &[Ctr],
        mut spend: impl FnMut(usize) -> Result<()>,
    ) -> Result<Lookup> {
        let table = |ctr: &Ctr| {
            self.0.get(&*ctr.identifier).ok_or_else(|| invalid("ctr_data lacks a CTR's table"))
        };
        let tables: Vec<&Table> = ctrs.iter().map(table).collect::<Result<_>>()?;
        let mut keys = Vec::new();
        for same in tables.chunk_by(|a, b| std::ptr::eq(*a, *b)) {
            spend(same[0].keys.len())?;
            keys.extend(same[0].keys.iter().filter(|&&key| key != VACANT));
        }
        keys.sort_unstable();
        keys.dedup();
        spend(keys.len().saturating_mul(ctrs.len()))?;

        let unseen = Vec::from_iter(ctrs.iter().zip(&tables).map(|(ctr, it)| it.value(ctr, &[])));
        let mut records = memory::with_capacity(keys.len() * ctrs.len())?;
        keys.iter().for_each(|_| records.extend_from_slice(&unseen));
        for (column, (ctr, table)) in ctrs.iter().zip(tables).enumerate() {
            for (key, totals) in
                table.keys.iter().zip(table.totals.chunks_exact(table.counts_per_key))
            {
                if let Ok(row) = keys.binary_search(key) {
                    records[row * ctrs.len() + column] = table.value(ctr, totals);
                }
            }
        }
        Ok(Lookup { keys, records, unseen, ..Lookup::default() })
    }
}

impl Table {
    fn read(table: &CtrTable) -> Option<Self> {
        let stride = table.hash_stride;
        if stride < 2 || !table.hash_map.len().is_multiple_of(stride) {
            return None;
        }
        let (mut keys, mut totals) = (Vec::new(), Vec::new());
        for entries in table.hash_map.chunks_exact(stride) {
            keys.push(entries[0].get().trim_matches('"').parse().ok()?);
            let mut total = 0.0;
            for count in &entries[1..] {
                total += count.get().parse::<f64>().ok()?;
                totals.push(total);
            }
        }
        let is_distinct = FxHashSet::from_iter(&keys).len() == keys.len();
        let denominator = table.counter_denominator;
        is_distinct.then_some(Self { keys, totals, counts_per_key: stride - 1, denominator })
    }

    /// In f32 and in CatBoost's order, since a value often lies just beside a border.
    fn value(&self, ctr: &Ctr, totals: &[f64]) -> f32 {
        let all = totals.last().copied().unwrap_or_default();
        let through = |class: usize| totals.get(class).copied().unwrap_or(all);
        let class = ctr.target_border_idx;
        let (part, whole) = match ctr.ctr_type {
            CtrType::Borders => (all - through(class), all),
            CtrType::Buckets => (through(class) - class.checked_sub(1).map_or(0.0, through), all),
            // A sum, and then a count.
            CtrType::Mean => (through(0), (all - through(0)).round()),
            CtrType::Counter => (all, self.denominator),
        };
        let ratio = (part as f32 + ctr.prior_numerator) / (whole as f32 + ctr.prior_denominator);
        (ratio + ctr.shift) * ctr.scale
    }
}

/// Whether two tables had the same identifier: by two ways to bin the label, or in a sum of models.
fn shares_tables(file: &File) -> bool {
    let mut formulas = FxHashSet::default();
    let is_repeated = file.features_info.ctrs.iter().any(|it| {
        let numbers =
            [it.prior_numerator, it.prior_denominator, it.shift, it.scale].map(f32::to_bits);
        !formulas.insert((&it.identifier, it.target_border_idx, numbers))
    });
    let settings = &file.model_info["params"]["cat_feature_params"];
    let by_feature =
        settings["per_feature_ctrs"].as_object().into_iter().flat_map(|it| it.values());
    let mut lists = by_feature.chain([&settings["simple_ctrs"], &settings["combinations_ctrs"]]);
    let bins_differ = |list: &Value| {
        let mut bins = FxHashMap::default();
        list.as_array().into_iter().flatten().any(|it| {
            let own = &it["target_binarization"];
            bins.insert(it["ctr_type"].as_str(), own).is_some_and(|other| other != own)
        })
    };
    is_repeated || (!file.ctr_data.is_empty() && lists.any(bins_differ))
}

/// The category's hash that a key of that one part was made from.
pub fn hash_in(key: u64) -> Option<u32> {
    // Each step of Newton's method doubles the number of right bits, of which an odd number starts with 3.
    let step = |it: u64, _| it.wrapping_mul(2u64.wrapping_sub(KEY_FACTOR.wrapping_mul(it)));
    let inverse = (0..5).fold(KEY_FACTOR, step);
    let hash = i32::try_from(key.wrapping_mul(inverse).wrapping_mul(inverse) as i64);
    hash.ok().map(i32::cast_unsigned)
}
