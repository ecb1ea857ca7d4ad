//! Trains one member after another, until the work or the time is spent.

use serde::{Deserialize, Serialize};

use super::member::{Ground, Member};
use super::pace::Pace;
use super::portfolio::Portfolio;
use super::table::View;
use crate::error::Result;
use crate::persist::{Checkpoint, Fingerprint};

/// More would seldom be picked for the mix, and each holds its trees.
const MOST_KEPT: usize = 12;
/// The share of the call that is done once the folds are prepared, and once the search is over.
pub(super) const PREPARED: f64 = 0.08;
const SEARCHED: f64 = 0.9;

/// All that a checkpoint holds.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Search {
    pub members: Vec<Member>,
    /// With the members that were dropped.
    pub tried: usize,
    pub work: f64,
}

impl Search {
    /// It leaves at least one member, however late it is.
    pub async fn run(
        &mut self,
        ground: &Ground<'_>,
        views: &[View],
        portfolio: &Portfolio,
        saving: Option<Fingerprint>,
    ) -> Result<()> {
        let (pace, caller): (&Pace, _) = (ground.pace, ground.pace.session.caller);
        while let Some(settings) =
            portfolio.next(self).filter(|_| self.members.is_empty() || !pace.is_late())
        {
            pace.begin_stage(PREPARED + (SEARCHED - PREPARED) * portfolio.share_after_next(self));
            let member = ground.train(views, settings).await?;
            self.tried += 1;
            self.work += portfolio.work_of(&member);
            self.members.push(member);
            if self.members.len() > MOST_KEPT {
                let searched =
                    (Portfolio::KINDS..self.members.len()).map(|at| (at, self.members[at].loss));
                let (worst, _) =
                    searched.max_by(|a, b| a.1.total_cmp(&b.1)).expect("there are fewer kinds");
                self.members.remove(worst);
            }
            // A member that was stopped is not the one that a resumed call would have trained.
            if let Some(fingerprint) =
                saving.filter(|_| !pace.is_late() && caller.wants_checkpoint())
            {
                let rounds = self.members.iter().map(|member| member.rounds).sum();
                caller
                    .save_checkpoint(
                        &Checkpoint::save_search(self, fingerprint, portfolio.seed),
                        rounds,
                    )
                    .await?;
            }
        }
        pace.begin_stage(SEARCHED);
        Ok(())
    }
}
