//! Shares out numbered tasks so that a thread tends to get the same ones each time.
//!
//! A round is many loops over the same rows and histograms. Moving those to another core's cache
//! costs about as much as the work on them.

use std::ops::Range;
use std::sync::Mutex;

use super::thread_index;

pub struct Claims {
    pub tasks: usize,
    /// What is left of each thread's own run of tasks.
    runs: Vec<Mutex<Range<usize>>>,
}

impl Claims {
    pub fn new(tasks: usize, most_threads: usize) -> Self {
        let threads = most_threads.min(tasks).max(1);
        let start = |thread: usize| tasks * thread / threads;
        let run = |thread: usize| Mutex::new(start(thread)..start(thread + 1));
        Self { tasks, runs: (0..threads).map(run).collect() }
    }

    pub fn threads(&self) -> usize {
        self.runs.len()
    }

    /// The calling thread's first task, or else another's last.
    pub fn next(&self) -> Option<usize> {
        let thread = thread_index();
        let run = |offset: usize| self.runs[(thread + offset) % self.threads()].lock().unwrap();
        let own = run(0).next();
        own.or_else(|| (1..self.threads()).find_map(|offset| run(offset).next_back()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_thread_takes_its_own_tasks_in_order_and_then_the_others_from_behind() {
        let claims = Claims::new(7, 3);
        assert_eq!(Vec::from_iter(std::iter::from_fn(|| claims.next())), [0, 1, 3, 2, 6, 5, 4]);
    }
}
