//! An objective as a model file records it.

use std::str::FromStr;

use super::ForeignLink;
use crate::error;
use crate::error::Result;

#[derive(Clone, Debug, PartialEq)]
pub enum ObjectiveSpec {
    SquaredError { scale_pos_weight: f32 },
    SquaredLogError,
    Logistic { scale_pos_weight: f32 },
    BinaryLogistic { scale_pos_weight: f32 },
    LogitRaw { scale_pos_weight: f32 },
    Hinge,
    PseudoHuber { slope: f32 },
    AbsoluteError,
    Quantile { alphas: Vec<f32> },
    Expectile { alphas: Vec<f32> },
    Poisson { max_delta_step: f32 },
    Gamma { scale_pos_weight: f32 },
    Tweedie { variance_power: f32 },
    Softprob { classes: usize },
    Softmax { classes: usize },
    Cox,
    Aft { distribution: Distribution, scale: f32 },
    Rank(Ranking),
    Foreign { link: ForeignLink, outputs: usize },
}

/// The noise on log time in an accelerated failure time model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Distribution {
    Normal,
    Logistic,
    Extreme,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ranking {
    pub loss: RankingLoss,
    pub pair_method: PairMethod,
    /// `None` leaves it to the pair method.
    pub pairs_per_sample: Option<u32>,
    pub normalization: bool,
    pub score_normalization: bool,
    pub exponential_gain: bool,
    /// Whether labels are clicks, whose bias by position is estimated and taken out.
    pub unbiased: bool,
    pub bias_norm: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RankingLoss {
    Pairwise,
    Ndcg,
    Map,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PairMethod {
    TopK,
    Mean,
}

const DISTRIBUTIONS: [(&str, Distribution); 3] = [
    ("normal", Distribution::Normal),
    ("logistic", Distribution::Logistic),
    ("extreme", Distribution::Extreme),
];
const PAIR_METHODS: [(&str, PairMethod); 2] =
    [("topk", PairMethod::TopK), ("mean", PairMethod::Mean)];

/// Every objective by name, with XGBoost's default settings.
static OBJECTIVES: [(&str, ObjectiveSpec); 20] = {
    use ObjectiveSpec::*;
    [
        ("reg:squarederror", SquaredError { scale_pos_weight: 1.0 }),
        ("reg:squaredlogerror", SquaredLogError),
        ("reg:logistic", Logistic { scale_pos_weight: 1.0 }),
        ("reg:pseudohubererror", PseudoHuber { slope: 1.0 }),
        ("reg:absoluteerror", AbsoluteError),
        ("reg:quantileerror", Quantile { alphas: Vec::new() }),
        ("reg:expectileerror", Expectile { alphas: Vec::new() }),
        ("reg:gamma", Gamma { scale_pos_weight: 1.0 }),
        ("reg:tweedie", Tweedie { variance_power: 1.5 }),
        ("count:poisson", Poisson { max_delta_step: 0.7 }),
        ("binary:logistic", BinaryLogistic { scale_pos_weight: 1.0 }),
        ("binary:logitraw", LogitRaw { scale_pos_weight: 1.0 }),
        ("binary:hinge", Hinge),
        ("multi:softprob", Softprob { classes: 0 }),
        ("multi:softmax", Softmax { classes: 0 }),
        ("survival:cox", Cox),
        ("survival:aft", Aft { distribution: Distribution::Normal, scale: 1.0 }),
        ("rank:pairwise", Rank(Ranking::new(RankingLoss::Pairwise))),
        ("rank:ndcg", Rank(Ranking::new(RankingLoss::Ndcg))),
        ("rank:map", Rank(Ranking::new(RankingLoss::Map))),
    ]
};

impl Default for ObjectiveSpec {
    fn default() -> Self {
        Self::SquaredError { scale_pos_weight: 1.0 }
    }
}

impl ObjectiveSpec {
    pub fn names() -> impl Iterator<Item = &'static str> {
        OBJECTIVES.iter().map(|(name, _)| *name)
    }

    /// The objective of that name with its default settings.
    pub fn named(name: &str) -> Option<Self> {
        lookup(&OBJECTIVES, if name == "reg:linear" { "reg:squarederror" } else { name })
    }

    pub fn name(&self) -> &'static str {
        // XGBoost knows a converted model's by an objective that has the same margins.
        if let Self::Foreign { .. } = self {
            return if self.is_classifier() { "binary:logistic" } else { "reg:squarederror" };
        }
        let is_same_kind = |other: &Self| match (self, other) {
            (Self::Rank(ours), Self::Rank(theirs)) => ours.loss == theirs.loss,
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        };
        OBJECTIVES.iter().find(|(_, spec)| is_same_kind(spec)).map_or("", |(name, _)| name)
    }

    /// Whether labels are classes.
    pub fn is_classifier(&self) -> bool {
        matches!(self, Self::BinaryLogistic { .. } | Self::LogitRaw { .. } | Self::Hinge)
            || self.class_count().is_some()
    }

    /// `num_class`, for the multiclass objectives.
    pub fn class_count(&self) -> Option<usize> {
        match self {
            Self::Softprob { classes } | Self::Softmax { classes } => Some(*classes),
            Self::Foreign { link: ForeignLink::OneVsAll, outputs } => Some(*outputs),
            _ => None,
        }
    }

    /// The quantiles or expectiles of one label that the outputs stand for.
    pub fn alphas(&self) -> Option<&[f32]> {
        match self {
            Self::Quantile { alphas } | Self::Expectile { alphas } => Some(alphas),
            _ => None,
        }
    }

    /// Reads a file's `objective`. `settings` are the entries of all its parameter blocks.
    pub fn from_file<'a>(
        name: &str,
        settings: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Result<Self> {
        let mut spec = Self::named(name)
            .ok_or_else(|| error!(Unsupported, "The objective \"{name}\" is not supported."))?;
        for (key, text) in settings {
            spec.set(key, text).ok_or_else(|| {
                error!(InvalidModel, "The model's objective has an invalid {key}: \"{text}\".")
            })?;
        }
        Ok(spec)
    }

    /// Changes a setting by XGBoost's name for it, ignoring those of other objectives.
    /// `None` if the text does not parse.
    pub fn set(&mut self, key: &str, text: &str) -> Option<()> {
        match (self, key) {
            (
                Self::SquaredError { scale_pos_weight: value }
                | Self::Logistic { scale_pos_weight: value }
                | Self::BinaryLogistic { scale_pos_weight: value }
                | Self::LogitRaw { scale_pos_weight: value }
                | Self::Gamma { scale_pos_weight: value },
                "scale_pos_weight",
            )
            | (Self::PseudoHuber { slope: value }, "huber_slope")
            | (Self::Poisson { max_delta_step: value }, "max_delta_step")
            | (Self::Tweedie { variance_power: value }, "tweedie_variance_power")
            | (Self::Aft { scale: value, .. }, "aft_loss_distribution_scale") => {
                *value = parse_real(text)?;
            }
            (Self::Quantile { alphas }, "quantile_alpha")
            | (Self::Expectile { alphas }, "expectile_alpha") => {
                let items = text.split(['[', ']', '(', ')', ',', ' ']);
                let items = items.filter(|item| !item.is_empty());
                *alphas = items.map(parse_real).collect::<Option<_>>()?;
            }
            (Self::Softprob { classes } | Self::Softmax { classes }, "num_class") => {
                *classes = text.parse().ok()?;
            }
            (Self::Aft { distribution, .. }, "aft_loss_distribution") => {
                *distribution = lookup(&DISTRIBUTIONS, text)?;
            }
            (Self::Rank(ranking), _) => ranking.set(key, text)?,
            _ => {}
        }
        Some(())
    }

    /// The name and the entries, in key order, of the parameter block that a file holds.
    pub fn file_block(&self) -> Option<(&'static str, Vec<(&'static str, String)>)> {
        let single = |block, key, value: f32| (block, vec![(key, format_real(value))]);
        Some(match self {
            Self::SquaredError { scale_pos_weight }
            | Self::Logistic { scale_pos_weight }
            | Self::BinaryLogistic { scale_pos_weight }
            | Self::LogitRaw { scale_pos_weight }
            | Self::Gamma { scale_pos_weight } => {
                single("reg_loss_param", "scale_pos_weight", *scale_pos_weight)
            }
            Self::Foreign { .. } => single("reg_loss_param", "scale_pos_weight", 1.0),
            Self::PseudoHuber { slope } => single("pseudo_huber_param", "huber_slope", *slope),
            Self::Poisson { max_delta_step } => {
                single("poisson_regression_param", "max_delta_step", *max_delta_step)
            }
            Self::Tweedie { variance_power } => {
                single("tweedie_regression_param", "tweedie_variance_power", *variance_power)
            }
            Self::Quantile { alphas } => {
                ("quantile_loss_param", vec![("quantile_alpha", format_list(alphas))])
            }
            Self::Expectile { alphas } => {
                ("expectile_loss_param", vec![("expectile_alpha", format_list(alphas))])
            }
            Self::Softprob { classes } | Self::Softmax { classes } => {
                ("softmax_multiclass_param", vec![("num_class", classes.to_string())])
            }
            Self::Aft { distribution, scale } => (
                "aft_loss_param",
                vec![
                    ("aft_loss_distribution", DISTRIBUTIONS[*distribution as usize].0.into()),
                    ("aft_loss_distribution_scale", format_real(*scale)),
                ],
            ),
            Self::Rank(ranking) => ("lambdarank_param", ranking.file_entries()),
            Self::SquaredLogError | Self::Hinge | Self::AbsoluteError | Self::Cox => return None,
        })
    }
}

impl Ranking {
    const fn new(loss: RankingLoss) -> Self {
        Self {
            loss,
            pair_method: PairMethod::TopK,
            pairs_per_sample: None,
            normalization: true,
            score_normalization: true,
            exponential_gain: true,
            unbiased: false,
            bias_norm: 1.0,
        }
    }

    fn set(&mut self, key: &str, text: &str) -> Option<()> {
        let flag = || lookup(&[("0", false), ("1", true), ("false", false), ("true", true)], text);
        match key {
            "lambdarank_pair_method" => self.pair_method = lookup(&PAIR_METHODS, text)?,
            "lambdarank_num_pair_per_sample" => {
                let count = u32::from_str(text).ok().filter(|&count| count > 0)?;
                self.pairs_per_sample = (count != u32::MAX).then_some(count);
            }
            "lambdarank_normalization" => self.normalization = flag()?,
            "lambdarank_score_normalization" => self.score_normalization = flag()?,
            "lambdarank_unbiased" => self.unbiased = flag()?,
            "lambdarank_bias_norm" => self.bias_norm = parse_real(text).filter(|it| *it >= 0.0)?,
            "ndcg_exp_gain" => self.exponential_gain = flag()?,
            _ => {}
        }
        Some(())
    }

    fn file_entries(&self) -> Vec<(&'static str, String)> {
        let flag = |on: bool| u8::from(on).to_string();
        let pairs = self.pairs_per_sample.unwrap_or(u32::MAX);
        vec![
            ("lambdarank_bias_norm", format_real(self.bias_norm).trim_end_matches(".0").into()),
            ("lambdarank_normalization", flag(self.normalization)),
            ("lambdarank_num_pair_per_sample", pairs.to_string()),
            ("lambdarank_pair_method", PAIR_METHODS[self.pair_method as usize].0.into()),
            ("lambdarank_score_normalization", flag(self.score_normalization)),
            ("lambdarank_unbiased", flag(self.unbiased)),
            ("ndcg_exp_gain", flag(self.exponential_gain)),
        ]
    }
}

fn lookup<T: Clone>(table: &[(&str, T)], name: &str) -> Option<T> {
    table.iter().find(|(key, _)| *key == name).map(|(_, value)| value.clone())
}

fn parse_real(text: &str) -> Option<f32> {
    text.parse::<f32>().ok().filter(|value: &f32| value.is_finite())
}

fn format_real(value: f32) -> String {
    ryu::Buffer::new().format(value).into()
}

fn format_list(values: &[f32]) -> String {
    format!("[{}]", Vec::from_iter(values.iter().copied().map(format_real)).join(","))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::Code;

    #[test]
    fn every_objective_survives_its_file_block() {
        let settings = [
            ("scale_pos_weight", "2.5"),
            ("huber_slope", "3E-1"),
            ("quantile_alpha", "[1E-1,9E-1]"),
            ("expectile_alpha", "[2E-1,7E-1]"),
            ("max_delta_step", "0.2"),
            ("tweedie_variance_power", "1.2"),
            ("num_class", "7"),
            ("aft_loss_distribution", "extreme"),
            ("lambdarank_pair_method", "mean"),
            ("lambdarank_num_pair_per_sample", "3"),
            ("lambdarank_unbiased", "1"),
            ("lambdarank_bias_norm", "0.5"),
            ("ndcg_exp_gain", "0"),
        ];
        for name in ObjectiveSpec::names() {
            let spec = ObjectiveSpec::from_file(name, settings).unwrap();
            assert_eq!(spec.name(), name);
            let entries = spec.file_block().unwrap_or_default().1;
            assert_eq!(entries.is_empty(), Some(&spec) == ObjectiveSpec::named(name).as_ref());
            let entries = entries.iter().map(|(key, text)| (*key, text.as_str()));
            assert_eq!(ObjectiveSpec::from_file(name, entries).unwrap(), spec);
        }
    }

    #[test]
    fn bad_files_are_refused() {
        assert_eq!(ObjectiveSpec::from_file("reg:other", []).unwrap_err().code, Code::Unsupported);
        let refusal = ObjectiveSpec::from_file("multi:softmax", [("num_class", "many")]);
        assert_eq!(refusal.unwrap_err().code, Code::InvalidModel);
    }
}
