//! Which rows to train on and which to hold out. No group is ever on both sides.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::steps;
use crate::error::Result;
use crate::objective::order;
use crate::runtime::random::{Key, Purpose};
use crate::table::Targets;
use crate::{bail, memory};

/// Numeric labels are stratified by rank, into at most this many bands of at least so many units.
const MOST_BANDS: usize = 20;
const LEAST_BAND_UNITS: usize = 50;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SplitMethod {
    /// Each part has about the same mix of labels.
    Stratified,
    Random,
    /// Held-out rows come after the training rows: by [`Targets::order`], or else by position.
    Ordered,
}

#[derive(Clone, Copy, Debug)]
pub struct Splitter<'a> {
    pub targets: &'a Targets,
    /// Whether the labels are classes numbered from 0.
    pub has_classes: bool,
    /// `None` stratifies classes, and draws other rows at random.
    pub split: Option<SplitMethod>,
    /// How many steps of an ordered split are left out before the held-out rows.
    pub gap: usize,
    pub seed: u64,
}

/// Ascending rows. Neither list is empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fold {
    pub train: Vec<u32>,
    pub held_out: Vec<u32>,
}

/// Where a unit goes. A unit is a group or, without groups, a row.
#[derive(Clone, Copy, PartialEq)]
enum Side {
    Train,
    HeldOut,
    /// After an ordered fold's held-out rows.
    Unused,
}

impl Splitter<'_> {
    /// Holds out about `fraction` of the rows. A class of two or more units is on both sides.
    pub fn hold_out(&self, fraction: f64) -> Result<Fold> {
        if !(fraction > 0.0 && fraction < 1.0) {
            bail!(
                InvalidOption,
                "The validation fraction must be above 0 and below 1, but is {}.",
                fraction
            );
        }
        self.divide(2, |splitter| splitter.hold_out_units(fraction))
    }

    fn hold_out_units(&self, fraction: f64) -> Result<Fold> {
        let sizes = self.unit_sizes(2)?;
        let mut sides = memory::filled(Side::Train, sizes.len())?;
        let mut strata = self.strata(&sizes)?;
        if strata.iter().all(|units| units.len() < 2) {
            strata = vec![strata.concat()];
        }
        // Rows owed to the held-out side. Rounding in one stratum is made up for in the next.
        let mut owed = 0.0;
        for units in strata {
            let size = |unit: &u32| f64::from(sizes[*unit as usize]);
            owed += fraction * units.iter().map(size).sum::<f64>();
            for (taken, unit) in units.iter().skip(1).rev().enumerate() {
                if taken > 0 && owed < size(unit) / 2.0 {
                    break;
                }
                sides[*unit as usize] = Side::HeldOut;
                owed -= size(unit);
            }
        }
        self.rows_by_side(&sides)
    }

    /// Fold `index` of `count`. Ordered folds cut the rows into `count + 1` runs, and each trains
    /// on the runs before its own; other folds hold out every row once.
    pub fn fold(&self, index: usize, count: usize) -> Result<Fold> {
        if count < 2 || index >= count {
            bail!(InvalidOption, "There is no fold {index} of {count}. Ask for at least 2 folds.");
        }
        let parts = count.saturating_add(self.is_ordered().into());
        self.divide(parts, |splitter| splitter.fold_of_units(index, count, parts))
    }

    fn fold_of_units(&self, index: usize, count: usize, parts: usize) -> Result<Fold> {
        let sizes = self.unit_sizes(parts)?;
        let mut sides = memory::filled(Side::Train, sizes.len())?;
        if self.is_ordered() {
            let ends = run_ends(&sizes, parts);
            sides[ends[index]..].fill(Side::HeldOut);
            sides[ends[index + 1]..].fill(Side::Unused);
        } else {
            deal(&self.strata(&sizes)?, &sizes, count, |unit, fold| {
                if fold == index {
                    sides[unit] = Side::HeldOut;
                }
            });
        }
        self.rows_by_side(&sides)
    }

    /// The most parts that the rows could be divided into.
    pub fn unit_count(&self) -> Result<usize> {
        let Targets { rows, groups, .. } = self.targets;
        Ok(match self.keys() {
            [] => groups.iter().max().map_or(*rows, |&last| last as usize + 1),
            keys => steps::distinct(keys)?.len(),
        })
    }

    fn is_ordered(&self) -> bool {
        self.split == Some(SplitMethod::Ordered)
    }

    fn keys(&self) -> &[f64] {
        if self.is_ordered() { &self.targets.order } else { &[] }
    }

    /// With keys, the units that `by_units` divides into `parts` are the steps.
    fn divide(&self, parts: usize, by_units: impl Fn(&Splitter) -> Result<Fold>) -> Result<Fold> {
        if self.keys().is_empty() {
            let mut fold = by_units(self)?;
            steps::leave_gap(&mut fold, &[], self.gap)?;
            return Ok(fold);
        }
        let groups = steps::of_rows(self.keys(), parts)?;
        let stepped = Targets { rows: self.targets.rows, groups, ..Targets::default() };
        let mut fold = by_units(&Splitter { targets: &stepped, ..*self })?;
        steps::leave_gap(&mut fold, &stepped.groups, self.gap)?;
        steps::hold_out_new_groups(&mut fold, self.targets)?;
        Ok(fold)
    }

    fn unit_of(&self, row: usize) -> usize {
        self.targets.groups.get(row).map_or(row, |&group| group as usize)
    }

    /// The rows in each unit, of which at least `parts` must have any.
    fn unit_sizes(&self, parts: usize) -> Result<Vec<u32>> {
        let Targets { rows, groups, .. } = self.targets;
        let mut sizes = memory::filled(0, self.unit_count()?)?;
        (0..*rows).for_each(|row| sizes[self.unit_of(row)] += 1);
        let present = sizes.iter().filter(|&&size| size > 0).count();
        if present < parts {
            let units = if groups.is_empty() { "rows" } else { "groups" };
            bail!(
                InvalidData,
                "The split needs at least {parts} {units}, but the data has {present}."
            );
        }
        Ok(sizes)
    }

    /// The units that have rows, by stratum, and shuffled unless the split is ordered.
    fn strata(&self, sizes: &[u32]) -> Result<Vec<Vec<u32>>> {
        let stratum_of = match self.split {
            _ if self.targets.labels.is_empty() => Vec::new(),
            None | Some(SplitMethod::Stratified) if self.has_classes => {
                self.rarest_classes(sizes.len())?
            }
            Some(SplitMethod::Stratified) => self.label_bands(sizes)?,
            _ => Vec::new(),
        };
        let mut strata =
            vec![Vec::new(); stratum_of.iter().max().map_or(1, |&last| last as usize + 1)];
        for unit in (0..sizes.len()).filter(|&unit| sizes[unit] > 0) {
            let stratum = stratum_of.get(unit).copied().unwrap_or(0);
            memory::push(&mut strata[stratum as usize], unit as u32)?;
        }
        if !self.is_ordered() {
            let key = Key::new(self.seed).with(Purpose::Folds);
            for units in &mut strata {
                for last in 1..units.len() {
                    let other = key.at(units[last] as usize).below(last + 1);
                    units.swap(last, other);
                }
            }
        }
        Ok(strata)
    }

    fn first_labels(&self) -> impl Iterator<Item = f32> {
        self.targets.labels.iter().step_by(self.targets.label_count()).copied()
    }

    /// A group counts as the rarest class in it, which is the one that a part could lack.
    fn rarest_classes(&self, units: usize) -> Result<Vec<u32>> {
        let classes = self.first_labels().fold(0.0, f32::max) as usize + 1;
        let mut counts = memory::filled(0u32, classes)?;
        self.first_labels().for_each(|label| counts[label as usize] += 1);
        let commonest = (0..classes).max_by_key(|&class| counts[class]).unwrap_or(0);
        let mut rarest = memory::filled(commonest as u32, units)?;
        for (row, label) in self.first_labels().enumerate() {
            let kept = &mut rarest[self.unit_of(row)];
            if counts[label as usize] <= counts[*kept as usize] {
                *kept = label as u32;
            }
        }
        Ok(rarest)
    }

    fn label_bands(&self, sizes: &[u32]) -> Result<Vec<u32>> {
        let mut means = memory::filled(0.0, sizes.len())?;
        for (row, label) in self.first_labels().enumerate() {
            means[self.unit_of(row)] += label / sizes[self.unit_of(row)] as f32;
        }
        let count = (sizes.len() / LEAST_BAND_UNITS).clamp(1, MOST_BANDS);
        let mut bands = memory::filled(0, sizes.len())?;
        for (rank, entry) in order::ascending(means.into_iter())?.into_iter().enumerate() {
            bands[order::row(entry)] = (rank / sizes.len().div_ceil(count)) as u32;
        }
        Ok(bands)
    }

    fn rows_by_side(&self, sides: &[Side]) -> Result<Fold> {
        let rows_on = |side| {
            let rows = (0..self.targets.rows).filter(|&row| sides[self.unit_of(row)] == side);
            let mut list = memory::with_capacity(rows.clone().count())?;
            list.extend(rows.map(|row| row as u32));
            Ok(list)
        };
        Ok(Fold { train: rows_on(Side::Train)?, held_out: rows_on(Side::HeldOut)? })
    }
}

/// Gives each unit to the fold with the fewest rows of its stratum, then the fewest in all.
fn deal(strata: &[Vec<u32>], sizes: &[u32], count: usize, mut give: impl FnMut(usize, usize)) {
    let mut loads: BinaryHeap<_> = (0..count).map(|fold| Reverse((0u32, 0u32, fold))).collect();
    for units in strata {
        loads = loads.into_iter().map(|Reverse((_, all, fold))| Reverse((0, all, fold))).collect();
        for &unit in units {
            let Some(mut lightest) = loads.peek_mut() else { return };
            let (size, Reverse((own, all, fold))) = (sizes[unit as usize], *lightest);
            *lightest = Reverse((own + size, all + size, fold));
            give(unit as usize, fold);
        }
    }
}

/// Where `runs` runs of consecutive units end, each with some rows and about an equal share.
fn run_ends(sizes: &[u32], runs: usize) -> Vec<usize> {
    let rows: u64 = sizes.iter().copied().map(u64::from).sum();
    let mut units_left = sizes.iter().filter(|&&size| size > 0).count();
    let (mut ends, mut passed) = (Vec::new(), 0);
    for (unit, &size) in sizes.iter().enumerate().filter(|(_, size)| **size > 0) {
        passed += u64::from(size);
        units_left -= 1;
        let is_full = passed * runs as u64 >= rows * (ends.len() as u64 + 1);
        if is_full || units_left < runs - ends.len() {
            ends.push(unit + 1);
        }
    }
    ends
}

#[cfg(test)]
mod tests {
    use super::*;

    const SPLITS: [SplitMethod; 3] =
        [SplitMethod::Stratified, SplitMethod::Random, SplitMethod::Ordered];

    fn labelled(rows: usize, label: impl Fn(usize) -> f32) -> Targets {
        Targets { rows, labels: (0..rows).map(label).collect(), ..Targets::default() }
    }

    fn splitter(targets: &Targets, split: SplitMethod) -> Splitter<'_> {
        Splitter { targets, has_classes: true, split: Some(split), gap: 0, seed: 0 }
    }

    fn label_sum(targets: &Targets, rows: &[u32]) -> f32 {
        rows.iter().map(|&row| targets.labels[row as usize]).sum()
    }

    #[test]
    fn a_rare_class_at_the_end_reaches_both_sides() {
        let targets = labelled(100, |row| (row >= 98).into());
        let splitter = Splitter { split: None, ..splitter(&targets, SplitMethod::Random) };
        let Fold { train, held_out } = splitter.hold_out(0.2).unwrap();
        assert_eq!([label_sum(&targets, &train), label_sum(&targets, &held_out)], [1.0, 1.0]);
        for index in 0..5 {
            let fold = splitter.fold(index, 5).unwrap();
            assert!(fold.held_out.len() == 20 && label_sum(&targets, &fold.train) >= 1.0);
        }
    }

    #[test]
    fn ordered_splits_never_train_on_later_rows() {
        let targets = labelled(12, |_| 0.0);
        let splitter = splitter(&targets, SplitMethod::Ordered);
        assert_eq!(splitter.hold_out(0.25).unwrap().held_out, [9, 10, 11]);
        let expected = Fold { train: (0..6).collect(), held_out: vec![6, 7, 8] };
        assert_eq!(splitter.fold(1, 3).unwrap(), expected);
    }

    #[test]
    fn numeric_labels_are_stratified_by_rank() {
        let targets = labelled(1_000, |row| (row / 50) as f32);
        let splitter =
            Splitter { has_classes: false, ..splitter(&targets, SplitMethod::Stratified) };
        assert_eq!(label_sum(&targets, &splitter.hold_out(0.1).unwrap().held_out), 950.0);
        assert_eq!(label_sum(&targets, &splitter.fold(3, 5).unwrap().held_out), 1_900.0);
    }

    #[test]
    fn the_seed_picks_the_rows() {
        let targets = labelled(100, |_| 0.0);
        let with =
            |seed| Splitter { seed, ..splitter(&targets, SplitMethod::Random) }.hold_out(0.3);
        assert_eq!(with(1), with(1));
        assert_ne!(with(1), with(2));
    }

    #[test]
    fn any_split_keeps_groups_whole_and_no_side_empty() {
        for case in 0..300 {
            let key = Key::new(case);
            let (rows, count) = (5 + key.at(0).below(40), 2 + key.at(1).below(3));
            let mut targets = labelled(rows, |row| key.at(2).at(row).below(6) as f32);
            // Even ids alone, as when rows of weight 0 have taken whole groups with them.
            let group = |row| 2 * if row < 5 { row } else { key.at(3).at(row).below(3) } as u32;
            targets.groups = (0..rows).filter(|_| case % 2 == 0).map(group).collect();
            for split in SPLITS {
                let splitter = splitter(&targets, split);
                let mut folds: Vec<_> =
                    (0..count).map(|at| splitter.fold(at, count).unwrap()).collect();
                let mut held: Vec<u32> =
                    folds.iter().flat_map(|fold| fold.held_out.clone()).collect();
                held.extend(folds[0].train.iter().filter(|_| split == SplitMethod::Ordered));
                held.sort_unstable();
                assert!(held.into_iter().eq(0..rows as u32));
                folds.extend([0.001, 0.999].map(|fraction| splitter.hold_out(fraction).unwrap()));
                for Fold { train, held_out } in folds {
                    assert!(!train.is_empty() && !held_out.is_empty());
                    assert!(train.is_sorted() && held_out.is_sorted());
                    let unit = |row: &u32| splitter.unit_of(*row as usize);
                    assert!(train.iter().all(|a| held_out.iter().all(|b| unit(a) != unit(b))));
                }
            }
        }
    }

    #[test]
    fn impossible_splits_are_refused() {
        let targets = Targets { groups: vec![0, 0, 1], ..labelled(3, |_| 0.0) };
        let splitter = splitter(&targets, SplitMethod::Random);
        assert!(splitter.fold(0, 3).unwrap_err().message.contains("at least 3 groups"));
        assert!(splitter.fold(0, 1).is_err() && splitter.hold_out(f64::NAN).is_err());
    }
}
