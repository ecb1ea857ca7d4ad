//! Finds out by trying whether a short, recurring piece of work is quicker on all threads or on one.
//!
//! That depends on the machine. A cache line takes from 20 to 300 ns to reach another core, and the
//! other cores may be busy. Results are the same either way.

use super::Job;
use crate::error::Result;

/// Longer pieces always gain from threads.
const MOST_TRIED_MS: f64 = 4.0;
/// Each way is timed on this many pieces, after one that lets threads wake and caches fill.
const TIMED: usize = 4;
/// Pieces from one trial to the next. It doubles for as long as trials change nothing.
const FIRST_PERIOD: usize = 16;
const LONGEST_PERIOD: usize = 512;

pub struct Sharing {
    is_shared: bool,
    period: usize,
    /// The pieces since the last trial, and the time of those timed: the usual way, and the other.
    done: usize,
    timed_ms: [f64; 2],
}

impl Default for Sharing {
    fn default() -> Self {
        Self { is_shared: true, period: FIRST_PERIOD, done: 0, timed_ms: [0.0; 2] }
    }
}

impl Sharing {
    /// `work` must run on `job`.
    pub async fn run<T>(&mut self, job: &Job, work: impl Future<Output = Result<T>>) -> Result<T> {
        if job.threads() == 1 {
            return work.await;
        }
        let (clock, threads) = (job.clock(), job.threads());
        let start = clock();
        job.set_threads(if self.shares_next() { threads } else { 1 });
        let result = work.await;
        job.set_threads(threads);
        self.observe(clock() - start);
        result
    }

    fn shares_next(&self) -> bool {
        self.is_shared == (self.done < self.period)
    }

    fn observe(&mut self, ms: f64) {
        if self.done + TIMED >= self.period && self.done != self.period {
            self.timed_ms[usize::from(self.done > self.period)] += ms;
        }
        self.done += 1;
        let [usual, other] = self.timed_ms;
        if self.done == self.period && self.is_shared && usual > MOST_TRIED_MS * TIMED as f64 {
            *self = Self::default();
        } else if self.done > self.period + TIMED {
            *self = match other < usual {
                true => Self { is_shared: !self.is_shared, ..Self::default() },
                false => Self {
                    is_shared: self.is_shared,
                    period: LONGEST_PERIOD.min(self.period * 2),
                    ..Self::default()
                },
            };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many of a thousand pieces are shared, when each way takes this long.
    fn shared_pieces(sharing: &mut Sharing, [alone_ms, shared_ms]: [f64; 2]) -> usize {
        let mut is_shared = || {
            let is_shared = sharing.shares_next();
            sharing.observe(if is_shared { shared_ms } else { alone_ms });
            is_shared
        };
        (0..1000).filter(|_| is_shared()).count()
    }

    #[test]
    fn it_follows_the_quicker_way_and_never_tries_long_pieces_alone() {
        let mut sharing = Sharing::default();
        assert!(shared_pieces(&mut sharing, [1.0, 0.6]) > 960);
        shared_pieces(&mut sharing, [1.0, 1.4]);
        assert!(shared_pieces(&mut sharing, [1.0, 1.4]) < 20);
        assert_eq!(shared_pieces(&mut Sharing::default(), [1.0, 50.0]), 1000);
    }
}
