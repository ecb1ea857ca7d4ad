//! The ways to grow or change a tree, found by XGBoost's names and run in a chain.

mod approx;
mod exact;
mod hist;
mod projection;
mod prune;
mod refresh;

use async_trait::async_trait;

use crate::error;
use crate::error::Result;
use crate::pages::Dataset;
use crate::runtime::Job;
use crate::runtime::random::Key;
use crate::tree::grower::RowLeaves;
use crate::tree::sums::Gradients;
use crate::tree::{Tree, TreeParams};

/// One tree on its way through a chain of updaters.
pub struct TreeTask<'a> {
    /// Empty until an updater grows it, unless an existing model is being updated.
    pub tree: Tree,
    pub gradients: &'a Gradients,
    /// The source of the tree's random draws.
    pub key: Key,
    /// Where the rows are, while the updater that last shaped the tree reports that.
    pub leaves: Option<RowLeaves>,
}

#[async_trait(?Send)]
pub trait Updater: Send {
    /// Fills or changes all the trees, sharing passes over the data where it can.
    async fn update(
        &mut self,
        job: &Job,
        data: &Dataset,
        params: &TreeParams,
        trees: &mut [TreeTask<'_>],
    ) -> Result<()>;

    /// Whether it will leave the data set's store alone from now on.
    fn runs_on_any_thread(&self) -> bool {
        false
    }
}

/// An updater's entry in the registry.
pub struct Registration {
    pub name: &'static str,
    /// Whether it changes an existing tree, as opposed to growing a new one.
    pub can_modify_tree: bool,
    /// Whether it leaves [`TreeTask::leaves`] filled in.
    pub reports_leaves: bool,
    pub needs_raw_values: bool,
    pub create: fn() -> Box<dyn Updater>,
}

pub const REGISTRY: [Registration; 5] = [
    hist::REGISTRATION,
    approx::REGISTRATION,
    exact::REGISTRATION,
    prune::REGISTRATION,
    refresh::REGISTRATION,
];

pub fn find(name: &str) -> Result<&'static Registration> {
    REGISTRY.iter().find(|updater| updater.name == name).ok_or_else(|| {
        let names = REGISTRY.map(|updater| updater.name).join(", ");
        error!(InvalidOption, "There is no updater named \"{name}\". The updaters are {names}.")
    })
}
