//! One scheduler for everything that happens every so often during a call.
//!
//! Tasks are grouped into batches by period, so that they wake together. The scheduler has no
//! timer: whoever owns it ticks it with the time, which also works in a tab whose timers are slowed.

/// From this period up, a task may share the wake-ups of a batch whose period divides its own.
const SHARED_FROM_MS: u32 = 1000;

#[derive(Debug)]
struct Task {
    /// 0 is off.
    period_ms: u32,
    /// Time since it last ran, as of its batch's last wake-up.
    waited_ms: f64,
}

#[derive(Debug)]
struct Batch {
    period_ms: u32,
    woke_at_ms: f64,
    tasks: Vec<usize>,
}

impl Batch {
    fn suits(&self, period_ms: u32) -> bool {
        self.period_ms == period_ms
            || (self.period_ms >= SHARED_FROM_MS && period_ms.is_multiple_of(self.period_ms))
    }
}

/// Tasks are known by their place in the list of periods.
#[derive(Debug)]
pub struct Scheduler {
    tasks: Vec<Task>,
    /// Oldest first.
    batches: Vec<Batch>,
}

impl Scheduler {
    pub fn new(periods_ms: &[u32], now_ms: f64) -> Self {
        let tasks = periods_ms.iter().map(|&period_ms| Task { period_ms, waited_ms: 0.0 });
        let mut scheduler = Self { tasks: tasks.collect(), batches: Vec::new() };
        scheduler.regroup(now_ms);
        scheduler
    }

    pub fn set_period(&mut self, task: usize, period_ms: u32, now_ms: f64) {
        if self.tasks[task].period_ms != period_ms {
            self.tasks[task] = Task { period_ms, waited_ms: 0.0 };
            self.regroup(now_ms);
        }
    }

    /// The tasks that are due, each once however long it has been since the last tick.
    pub fn tick(&mut self, now_ms: f64) -> Vec<usize> {
        let mut due = Vec::new();
        for batch in &mut self.batches {
            let (period, elapsed) = (f64::from(batch.period_ms), now_ms - batch.woke_at_ms);
            if elapsed < period {
                continue;
            }
            // A late tick keeps the beat. After a missed one, the beat starts again from now.
            let on_beat = elapsed < 2.0 * period;
            batch.woke_at_ms = if on_beat { batch.woke_at_ms + period } else { now_ms };
            for &index in &batch.tasks {
                let task = &mut self.tasks[index];
                task.waited_ms += if on_beat { period } else { elapsed };
                if task.waited_ms >= f64::from(task.period_ms) {
                    task.waited_ms = 0.0;
                    due.push(index);
                }
            }
        }
        due
    }

    fn regroup(&mut self, now_ms: f64) {
        self.batches.iter_mut().for_each(|batch| batch.tasks.clear());
        let mut left: Vec<usize> =
            (0..self.tasks.len()).filter(|&task| self.tasks[task].period_ms > 0).collect();
        left.sort_by_key(|&task| self.tasks[task].period_ms);
        for task in left {
            let period_ms = self.tasks[task].period_ms;
            match self.batches.iter_mut().find(|batch| batch.suits(period_ms)) {
                Some(batch) => batch.tasks.push(task),
                None => {
                    self.batches.push(Batch { period_ms, woke_at_ms: now_ms, tasks: vec![task] })
                }
            }
        }
        self.batches.retain(|batch| !batch.tasks.is_empty());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::runtime::random::Key;

    fn groups(scheduler: &Scheduler) -> Vec<(u32, Vec<usize>)> {
        scheduler.batches.iter().map(|batch| (batch.period_ms, batch.tasks.clone())).collect()
    }

    /// When each task fires, on a clock that ticks at these times.
    fn run(scheduler: &mut Scheduler, clock: impl Iterator<Item = u32>) -> Vec<Vec<u32>> {
        let mut fired = vec![Vec::new(); scheduler.tasks.len()];
        for now in clock {
            scheduler.tick(now.into()).into_iter().for_each(|task| fired[task].push(now));
        }
        fired
    }

    #[test]
    fn tasks_share_a_batch_of_equal_period_or_of_a_divisor_from_one_second_up() {
        let scheduler = Scheduler::new(&[6000, 500, 0, 2000, 1000, 500, 2500, 250], 0.0);
        let expected = [(250, vec![7]), (500, vec![1, 5]), (1000, vec![4, 3, 0]), (2500, vec![6])];
        assert_eq!(groups(&scheduler), expected);
    }

    #[test]
    fn a_task_joins_the_oldest_batch_that_suits_it() {
        let mut scheduler = Scheduler::new(&[3000, 0, 0], 0.0);
        scheduler.set_period(1, 2000, 10.0);
        scheduler.set_period(2, 6000, 20.0);
        assert_eq!(groups(&scheduler), [(3000, vec![0, 2]), (2000, vec![1])]);
    }

    #[test]
    fn every_task_fires_at_its_own_period_without_drift() {
        for seed in 0..50 {
            let choices = [0, 100, 250, 500, 1000, 1500, 2000, 3000, 4500, 6000];
            let periods: Vec<u32> =
                (0..6).map(|task| choices[Key::new(seed).at(task).below(choices.len())]).collect();
            let fired = run(&mut Scheduler::new(&periods, 0.0), (0..=21_000).step_by(70));
            for (times, &period) in fired.iter().zip(&periods) {
                let beats = 21_000u32.checked_div(period).unwrap_or(0);
                let expected = (1..=beats).map(|beat| (beat * period).next_multiple_of(70));
                assert_eq!(*times, expected.collect::<Vec<_>>(), "{periods:?}");
            }
        }
    }

    #[test]
    fn regrouping_keeps_elapsed_time_and_drops_empty_batches() {
        let mut scheduler = Scheduler::new(&[1000, 300, 3000], 0.0);
        run(&mut scheduler, (0..=1700).step_by(100));
        scheduler.set_period(1, 1000, 1700.0);
        assert_eq!(groups(&scheduler), [(1000, vec![0, 1, 2])]);
        let fired = run(&mut scheduler, (1800..=3000).step_by(100));
        assert_eq!(fired, [vec![2000, 3000], vec![2000, 3000], vec![3000]]);
    }

    #[test]
    fn a_task_that_is_turned_off_leaves_its_batch_to_the_others() {
        let mut scheduler = Scheduler::new(&[1000, 2000], 0.0);
        scheduler.set_period(0, 0, 500.0);
        assert_eq!(run(&mut scheduler, (500..=4000).step_by(100)), [vec![], vec![2000, 4000]]);
    }

    #[test]
    fn a_pause_is_followed_by_one_run_and_then_a_whole_period() {
        let mut scheduler = Scheduler::new(&[1000, 2000], 0.0);
        let fired = run(&mut scheduler, (60_900..=63_000).step_by(100));
        assert_eq!(fired, [vec![60_900, 61_900, 62_900], vec![60_900, 62_900]]);
    }
}
