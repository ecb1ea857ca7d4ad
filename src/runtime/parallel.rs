//! The one parallel loop: threads claim numbered tasks.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use super::SideTask;
use super::claims::Claims;
#[cfg(feature = "threads")]
use super::pool::with_helpers;
use crate::error::Result;

/// Runs tasks on the calling thread and on pool threads, until none is left (`true`)
/// or `should_pause` says so between two of the caller's tasks (`false`).
///
/// The caller works too, after its `side_task`, so a short loop never waits for a sleeping thread to
/// start it.
pub(super) fn drain(
    claims: &Claims,
    run: &(dyn Fn(usize) -> Result<()> + Sync),
    (side_task, should_pause): (SideTask, &dyn Fn() -> bool),
) -> Result<bool> {
    let failure = Mutex::new(None);
    let halted = AtomicBool::new(false);
    let work = |should_pause: &dyn Fn() -> bool| {
        while !halted.load(Ordering::Relaxed) {
            let Some(task) = claims.next() else { break };
            let outcome = run(task);
            if outcome.is_err() || should_pause() {
                halted.store(true, Ordering::Relaxed);
            }
            if let Err(error) = outcome {
                failure.lock().unwrap().get_or_insert(error);
            }
        }
    };
    with_helpers(claims.threads() - 1, &|| work(&|| false), &|| match side_task() {
        Ok(()) => work(should_pause),
        Err(error) => *failure.lock().unwrap() = Some(error),
    });
    failure.into_inner().unwrap().map_or(Ok(!halted.into_inner()), Err)
}

#[cfg(not(feature = "threads"))]
fn with_helpers(_helpers: usize, _help: &(dyn Fn() + Sync), work: &dyn Fn()) {
    work();
}

/// 0 on a job's own thread, and from 1 up on the pool's.
pub fn thread_index() -> usize {
    #[cfg(feature = "threads")]
    return rayon::current_thread_index().map_or(0, |index| index + 1);
    #[cfg(not(feature = "threads"))]
    return 0;
}
