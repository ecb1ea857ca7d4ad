//! Tasks that are too long for one slice, written as plain loops that take breaks.

use std::future::poll_fn;
use std::task::{Context, Poll, Waker};

use futures_util::future::BoxFuture;

use super::Job;
use crate::error::Result;

/// Ends a step of a task that [`Job::for_each_in_steps`] runs.
pub async fn end_step() {
    let mut has_rested = false;
    poll_fn(
        |_| if std::mem::replace(&mut has_rested, true) { Poll::Ready(()) } else { Poll::Pending },
    )
    .await
}

impl Job {
    /// Like [`Self::for_each`], for tasks that wait for nothing but [`end_step`].
    pub async fn for_each_in_steps(
        &self,
        tasks: impl Iterator<Item = BoxFuture<'_, Result<()>>>,
    ) -> Result<()> {
        let mut tasks = Vec::from_iter(tasks.map(Some));
        while !tasks.is_empty() {
            self.for_each(tasks.iter_mut(), |slot| {
                let context = &mut Context::from_waker(Waker::noop());
                match slot.as_mut().map(|task| task.as_mut().poll(context)) {
                    Some(Poll::Ready(result)) => result.map(|()| *slot = None),
                    _ => Ok(()),
                }
            })
            .await?;
            tasks.retain(Option::is_some);
            self.tick().await?;
        }
        Ok(())
    }
}
