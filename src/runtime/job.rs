//! One call into the engine: its threads, its clock and its turns with the event loop.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Mutex;

use async_trait::async_trait;

use super::claims::Claims;
use super::{Phase, Progress, Stage, StageTimes, parallel};
use crate::error::Result;

/// Work runs this long between pauses. Tasks take a few milliseconds, so a slice stays under 50.
const SLICE_MS: f64 = 30.0;

/// Milliseconds that never go back. Any thread may read it, but each may have its own zero.
pub type Clock = fn() -> f64;

pub type SideTask<'a> = &'a dyn Fn() -> Result<()>;

fn no_side_task() -> Result<()> {
    Ok(())
}

/// What a job needs from its platform.
#[async_trait(?Send)]
pub trait Host {
    fn clock(&self) -> Clock;

    /// Gives the event loop a turn. An error, such as an abort, ends the job.
    async fn pause(&self, progress: Progress) -> Result<()>;
}

pub struct Job {
    host: Rc<dyn Host>,
    clock: Clock,
    threads: Cell<usize>,
    progress: Cell<Progress>,
    is_phase_kept: Cell<bool>,
    slice_start: Cell<f64>,
    stage: Cell<(Stage, f64)>,
    times: Cell<StageTimes>,
}

impl Job {
    /// `threads` counts the job's own thread, so the rayon pool needs one fewer.
    pub fn new(host: Rc<dyn Host>, threads: usize) -> Self {
        let clock = host.clock();
        let now = clock();
        Self {
            host,
            clock,
            threads: Cell::new(threads.max(1)),
            progress: Cell::default(),
            is_phase_kept: Cell::default(),
            slice_start: Cell::new(f64::NEG_INFINITY),
            stage: Cell::new((Stage::Other, now)),
            times: Cell::default(),
        }
    }

    #[cfg(not(target_arch = "wasm32"))]
    pub fn native(threads: usize) -> Self {
        Self::new(Rc::new(SystemHost), threads)
    }

    pub fn threads(&self) -> usize {
        self.threads.get()
    }

    pub(super) fn set_threads(&self, threads: usize) {
        self.threads.set(threads);
    }

    pub fn clock(&self) -> Clock {
        self.clock
    }

    /// Pauses if the current slice is used up.
    pub async fn tick(&self) -> Result<()> {
        if self.slice_is_over() {
            self.host.pause(self.progress.get()).await?;
            self.slice_start.set((self.clock)());
        }
        Ok(())
    }

    /// Runs every task, in any order and on any thread, pausing between tasks as needed.
    /// A task should take between about 20 µs and 5 ms. Neighbours tend to share a thread.
    /// If several fail, the error may be that of any.
    pub fn for_each<T: Send>(
        &self,
        tasks: impl Iterator<Item = T>,
        run: impl Fn(T) -> Result<()> + Sync,
    ) -> impl Future<Output = Result<()>> {
        self.for_each_beside(&no_side_task, tasks, run)
    }

    /// Like [`Self::for_each`], but this thread starts each slice with `side_task`, which only it can
    /// do, while the others start on the tasks.
    pub async fn for_each_beside<T: Send>(
        &self,
        side_task: SideTask<'_>,
        tasks: impl Iterator<Item = T>,
        run: impl Fn(T) -> Result<()> + Sync,
    ) -> Result<()> {
        let tasks = Vec::from_iter(tasks.map(|task| Mutex::new(Some(task))));
        let claims = Claims::new(tasks.len(), self.threads());
        let take = |at: usize| tasks[at].lock().unwrap().take().expect("a task is claimed once");
        while !self.run_slice(side_task, &claims, &|at| run(take(at)))? {
            self.tick().await?;
        }
        Ok(())
    }

    /// Like [`Self::for_each`], and returns the results in the order of the tasks.
    pub async fn map<T: Send, R: Send>(
        &self,
        tasks: impl ExactSizeIterator<Item = T>,
        run: impl Fn(T) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let mut results: Vec<Option<R>> = (0..tasks.len()).map(|_| None).collect();
        self.for_each(tasks.zip(&mut results), |(task, result)| {
            *result = Some(run(task)?);
            Ok(())
        })
        .await?;
        Ok(results.into_iter().flatten().collect())
    }

    pub fn progress(&self) -> Progress {
        self.progress.get()
    }

    pub fn report(&self, change: impl FnOnce(&mut Progress)) {
        let mut progress = self.progress.get();
        change(&mut progress);
        self.progress.set(progress);
    }

    /// A new phase ends the slice, so that the host sees every phase, however short.
    pub fn begin_phase(&self, phase: Phase, rows_total: Option<u64>) {
        if self.is_phase_kept.get() {
            return;
        }
        if phase != self.progress().phase {
            self.slice_start.set(f64::NEG_INFINITY);
        }
        self.report(|progress| {
            *progress = Progress { phase, rows_done: 0, rows_total, share_done: None, ..*progress }
        });
    }

    /// Makes the current phase the last, for work that reads and bins rows as a part of training.
    pub fn keep_phase(&self) {
        self.is_phase_kept.set(true);
    }

    /// Books the time from now on to `stage`, and returns the stage that ends.
    pub fn enter(&self, stage: Stage) -> Stage {
        let now = (self.clock)();
        let (ended, since) = self.stage.replace((stage, now));
        self.book(|times| times.by_stage[ended as usize] += now - since);
        ended
    }

    /// Moves time between stages that alternate inside one parallel loop.
    pub fn rebook(&self, milliseconds: f64, from: Stage, to: Stage) {
        self.book(|times| {
            times.by_stage[from as usize] -= milliseconds;
            times.by_stage[to as usize] += milliseconds;
        });
    }

    /// Moves time from the current stage to those that other jobs went through in it.
    pub(super) fn share_out(&self, by_stage: [f64; Stage::NAMES.len()]) {
        self.book(|times| {
            times.by_stage[self.stage.get().0 as usize] -= by_stage.iter().sum::<f64>();
            times.by_stage.iter_mut().zip(by_stage).for_each(|(sum, ms)| *sum += ms);
        });
    }

    pub fn stage_times(&self) -> StageTimes {
        self.enter(self.stage.get().0);
        self.times.get()
    }

    #[inline(never)]
    fn run_slice(
        &self,
        side_task: SideTask,
        claims: &Claims,
        run: &(dyn Fn(usize) -> Result<()> + Sync),
    ) -> Result<bool> {
        let start = (claims.tasks > 1).then(self.clock);
        let finished = parallel::drain(claims, run, (side_task, &|| self.slice_is_over()));
        if let Some(start) = start {
            self.book(|times| times.parallel += (self.clock)() - start);
        }
        finished
    }

    fn slice_is_over(&self) -> bool {
        (self.clock)() - self.slice_start.get() >= SLICE_MS
    }

    fn book(&self, change: impl FnOnce(&mut StageTimes)) {
        let mut times = self.times.get();
        change(&mut times);
        self.times.set(times);
    }
}

/// The host of native tests: a real clock and no event loop.
#[cfg(not(target_arch = "wasm32"))]
struct SystemHost;

#[cfg(not(target_arch = "wasm32"))]
#[async_trait(?Send)]
impl Host for SystemHost {
    fn clock(&self) -> Clock {
        static START: std::sync::LazyLock<std::time::Instant> =
            std::sync::LazyLock::new(std::time::Instant::now);
        || START.elapsed().as_secs_f64() * 1e3
    }

    async fn pause(&self, _progress: Progress) -> Result<()> {
        Ok(())
    }
}
