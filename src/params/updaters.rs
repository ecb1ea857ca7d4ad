//! Which updaters `tree_method`, `updater` and `process_type` ask for.

use super::value::Value;
use super::{Checked, ProcessType, linear};
use crate::bail;
use crate::error::Result;
use crate::updaters::find;

pub const HIST: &str = "grow_quantile_histmaker";
const APPROX: &str = "grow_histmaker";
pub const EXACT: &str = "grow_colmaker";

/// Each `tree_method` and the updaters that it stands for.
static METHODS: [(&str, &[&str]); 3] =
    [("hist", &[HIST]), ("approx", &[APPROX]), ("exact", &[EXACT, "prune"])];

/// The `tree_method` that starts with the first of `chain`, and whether it stands for all of it.
pub fn method_of(chain: &[String]) -> (&'static str, bool) {
    let method = METHODS.iter().find(|(_, names)| names[0] == chain[0]).unwrap_or(&METHODS[0]);
    (method.0, method.1 == chain)
}

/// As in XGBoost, `updater` overrides `tree_method`. A linear model has no chain.
pub fn chain(params: &Checked) -> Result<Vec<String>> {
    let mut names: Vec<&str> = params.list("updater").iter().filter_map(Value::text).collect();
    if let Some(name) = names.iter().find(|it| linear::UPDATERS.contains(it) != params.is_linear())
    {
        let [trees, linear] = ["trees", "the booster gblinear"];
        let (own, other) = if params.is_linear() { (trees, linear) } else { (linear, trees) };
        bail!(InvalidOption, "The updater {name} is for {own}, not for {other}.");
    }
    if params.is_linear() {
        return Ok(Vec::new());
    }
    if names.is_empty() {
        let method = METHODS.iter().find(|(name, _)| params.is("tree_method", name));
        names.extend(method.unwrap_or(&METHODS[0]).1);
    }
    let grows = |name: &&str| find(name).is_ok_and(|updater| !updater.can_modify_tree);
    match params.process_type() {
        ProcessType::Update if names.iter().any(grows) => bail!(
            InvalidOption,
            "process_type \"update\" changes the trees of a model and grows none. Set \
             params.updater to \"refresh\", \"prune\" or both."
        ),
        ProcessType::Default if !grows(&names[0]) => bail!(
            InvalidOption,
            "The updater {} needs trees to work on. Put {HIST} before it, or pass a model and set \
             process_type to \"update\".",
            names[0]
        ),
        _ if names[1..].iter().any(grows) => {
            bail!(InvalidOption, "Only the first of params.updater may grow trees.")
        }
        ProcessType::Default if params.has_vector_leaves() && names != [HIST] => bail!(
            InvalidOption,
            "multi_strategy \"multi_output_tree\" needs tree_method \"hist\", and no other updater."
        ),
        _ if params.count("max_split_outputs") > 0 && !params.may_mix_outputs() => {
            bail!(
                InvalidOption,
                "max_split_outputs needs uniform sampling and no monotone_constraints."
            )
        }
        _ => Ok(names.into_iter().map(String::from).collect()),
    }
}
