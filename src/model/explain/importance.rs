//! XGBoost's five measures of how much a model uses each column.

use crate::bail;
use crate::error::Result;
use crate::model::{Booster, Model, walk};
use crate::prepare::Attribution;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Importance {
    /// The number of splits.
    Weight,
    Gain,
    Cover,
    TotalGain,
    TotalCover,
}

impl Importance {
    pub fn parse(name: &str) -> Result<Self> {
        Ok(match name {
            "weight" => Self::Weight,
            "gain" => Self::Gain,
            "cover" => Self::Cover,
            "total_gain" => Self::TotalGain,
            "total_cover" => Self::TotalCover,
            _ => bail!(InvalidOption, "There is no importance type \"{name}\"."),
        })
    }
}

impl Model {
    /// By the user's column; 0 for one that no tree splits on. A linear model's `Weight` is its coefficient.
    pub fn importance(&self, measure: Importance) -> Result<Vec<f64>> {
        let columns = self.schema.columns.len();
        if let Booster::Linear { weights, .. } = &self.booster {
            if measure != Importance::Weight || self.outputs() > 1 {
                bail!(Unsupported, "A linear model has only 'weight', and only with one output.");
            }
            return Ok(weights[..columns].iter().map(|&weight| weight.into()).collect());
        }
        let (mut totals, mut counts) = (vec![0.0; columns], vec![0.0f64; columns]);
        for tree in &self.ensemble.trees {
            for (node, split) in walk::splits(tree) {
                counts[split.column as usize] += 1.0;
                totals[split.column as usize] += f64::from(match measure {
                    Importance::Weight => 1.0,
                    Importance::Gain | Importance::TotalGain => split.gain,
                    Importance::Cover | Importance::TotalCover => tree.nodes[node].cover,
                });
            }
        }
        if let Some(preparation) = &self.preparation {
            let attribution = Attribution::new(preparation)?;
            (totals, counts) = (attribution.fold(&totals), attribution.fold(&counts));
            totals.pop();
        }
        if matches!(measure, Importance::Gain | Importance::Cover) {
            let used = totals.iter_mut().zip(counts).filter(|(_, count)| *count > 0.0);
            used.for_each(|(total, count)| *total /= count);
        }
        Ok(totals)
    }
}
