//! For each of LightGBM's objectives, one of XGBoost's with the same link, and the same loss if it can.

use super::file::File;
use crate::bail;
use crate::error::Result;
use crate::model::formats::import::{invalid, objective_named};
use crate::objective::{ForeignLink, ObjectiveSpec};

/// Also returns the factor by which LightGBM multiplies a raw score before its link.
pub fn read(file: &File) -> Result<(ObjectiveSpec, f64)> {
    let (name, settings) = file.objective.split_once(' ').unwrap_or((&file.objective, ""));
    let (settings, outputs) = (settings.split(' '), file.outputs);
    let parameter = |key: &str| file.parameters.iter().find(|it| it.0 == key).map(|it| &*it.1);
    let foreign = |link| ObjectiveSpec::Foreign { link, outputs };
    let mut objective = match name {
        "regression" | "regression_l1" | "fair" | "quantile" | "mape"
            if settings.clone().any(|setting| setting == "sqrt") =>
        {
            foreign(ForeignLink::SignedSquare)
        }
        "quantile" if parameter("alpha").is_some() => objective_named("reg:quantileerror"),
        "regression" | "huber" | "fair" | "quantile" | "custom" => ObjectiveSpec::default(),
        "regression_l1" | "mape" => objective_named("reg:absoluteerror"),
        "poisson" => objective_named("count:poisson"),
        "gamma" => objective_named("reg:gamma"),
        "tweedie" => objective_named("reg:tweedie"),
        "binary" | "cross_entropy" | "xentropy" => objective_named("binary:logistic"),
        "cross_entropy_lambda" | "xentlambda" => foreign(ForeignLink::Softplus),
        "multiclass" => ObjectiveSpec::Softprob { classes: outputs },
        "multiclassova" => foreign(ForeignLink::OneVsAll),
        "lambdarank" | "rank_xendcg" => objective_named("rank:ndcg"),
        _ => bail!(Unsupported, "the objective \"{name}\" is not known"),
    };
    for (theirs, ours) in
        [("alpha", "quantile_alpha"), ("tweedie_variance_power", "tweedie_variance_power")]
    {
        if parameter(theirs).is_some_and(|text| objective.set(ours, text).is_none()) {
            bail!(InvalidModel, "its {theirs} is not a number");
        }
    }
    let steepness = settings.clone().find_map(|setting| setting.strip_prefix("sigmoid:"));
    let steepness = steepness.unwrap_or("1").parse();
    Ok((objective, steepness.map_err(|_| invalid("its sigmoid is not a number"))?))
}
