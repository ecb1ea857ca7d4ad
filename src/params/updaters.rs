//! Which updaters `tree_method`, `updater` and `process_type` ask for.

use super::value::Value;
use super::{Checked, ProcessType};
use crate::bail;
use crate::error::Result;
use crate::updaters::find;

const HIST: &str = "grow_quantile_histmaker";
pub const APPROX: &str = "grow_histmaker";

/// As in XGBoost, `updater` overrides `tree_method`.
pub fn chain(params: &Checked) -> Result<Vec<String>> {
    let mut names: Vec<&str> = params.list("updater").iter().filter_map(Value::text).collect();
    if names.is_empty() {
        names.push(if params.is("tree_method", "approx") { APPROX } else { HIST });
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
        _ => Ok(names.into_iter().map(String::from).collect()),
    }
}
