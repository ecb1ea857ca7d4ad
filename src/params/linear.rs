//! The parameters of gblinear, which shares three names with trees but not their defaults.

use super::Checked;
use super::resolve::is_objective_setting;
use super::value::Value;

pub const SHOTGUN: &str = "shotgun";
pub const COORDINATE_DESCENT: &str = "coord_descent";
pub const UPDATERS: [&str; 2] = [SHOTGUN, COORDINATE_DESCENT];

/// Trees have no use for these.
pub const OWN_SETTINGS: [&str; 3] = ["feature_selector", "top_k", "tolerance"];
const SHARED_SETTINGS: [&str; 11] = [
    "objective",
    "eval_metric",
    "disable_default_eval_metric",
    "base_score",
    "boost_from_average",
    "seed",
    "booster",
    "eta",
    "lambda",
    "alpha",
    "updater",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LinearParams {
    pub eta: f32,
    /// The penalties, for each unit of the rows' weight.
    pub lambda: f32,
    pub alpha: f32,
    pub selector: FeatureSelector,
    /// 0 is no limit.
    pub top_k: usize,
    pub tolerance: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FeatureSelector {
    Cyclic,
    Shuffle,
    Random,
    Greedy,
    Thrifty,
}

pub fn is_setting(name: &str) -> bool {
    OWN_SETTINGS.contains(&name)
        || SHARED_SETTINGS.contains(&name)
        || (is_objective_setting(name) && name != "max_delta_step")
}

impl Checked {
    /// Whether the booster is gblinear, by name or by its updater.
    pub fn is_linear(&self) -> bool {
        let mut updaters = self.list("updater").iter().filter_map(Value::text);
        self.is("booster", "gblinear")
            || (!self.has("booster") && updaters.any(|name| UPDATERS.contains(&name)))
    }

    pub(super) fn linear(&self) -> LinearParams {
        let or = |name, default| if self.has(name) { self.real(name) } else { default };
        LinearParams {
            eta: or("eta", 0.5),
            lambda: or("lambda", 0.0),
            alpha: self.real("alpha"),
            selector: match self.given("feature_selector").and_then(Value::text) {
                Some("shuffle") => FeatureSelector::Shuffle,
                Some("random") => FeatureSelector::Random,
                Some("greedy") => FeatureSelector::Greedy,
                Some("thrifty") => FeatureSelector::Thrifty,
                _ => FeatureSelector::Cyclic,
            },
            top_k: self.count("top_k"),
            tolerance: self.real("tolerance"),
        }
    }
}
