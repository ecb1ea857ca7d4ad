//! Forks onto rayon's pool and joins again, without sleeping in between.
//!
//! A round is some twenty parallel loops, many of them shorter than it takes to wake a thread. So
//! a helper stays for a while, watching a board for the next loop, and a loop waits only for the
//! helpers that have started on it. On a busy machine it ends without those that got no core.

use std::cell::Cell;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, RwLock};

type Help<'a> = &'a (dyn Fn() + Sync);

/// Where one thread offers its loops.
#[derive(Default)]
struct Board {
    /// A helper holds a read lock for as long as it works.
    help: RwLock<Option<Help<'static>>>,
    /// How many more helpers the loop has room for.
    seats: AtomicUsize,
    /// The helpers that watch the board, or have been called to it.
    watchers: AtomicUsize,
}

thread_local! {
    static BOARD: Arc<Board> = Arc::default();
    // At its longest, each is a few hundred microseconds.
    static JOIN: Patience = const { Patience::new(1 << 18) };
    static IDLE: Patience = const { Patience::new(1 << 19) };
}

/// Runs `work` on this thread and `help` on up to that many pool threads, and waits for those that
/// started. So `work` must be able to finish the job alone.
pub(super) fn with_helpers(helpers: usize, help: Help, work: &dyn Fn()) {
    if helpers == 0 {
        return work();
    }
    BOARD.with(|board| {
        let _open = Opening(board);
        // SAFETY: helpers use it only under the read lock, and `_open` takes it off the board under
        // the write lock before this function returns or unwinds.
        *board.help.write().unwrap() = Some(unsafe { std::mem::transmute::<Help, Help>(help) });
        board.seats.store(helpers, SeqCst);
        for _ in board.watchers.load(SeqCst)..helpers {
            board.watchers.fetch_add(1, SeqCst);
            let board = Arc::clone(board);
            rayon::spawn(move || board.watch());
        }
        work();
    });
}

struct Opening<'a>(&'a Board);

impl Drop for Opening<'_> {
    fn drop(&mut self) {
        self.0.seats.store(0, SeqCst);
        JOIN.with(|join| join.spin_until(|| self.0.help.try_write().is_ok()));
        *self.0.help.write().unwrap() = None;
    }
}

impl Board {
    /// Helps with loop after loop, until none has come for a while.
    fn watch(&self) {
        let has_seat = || self.seats.load(SeqCst) > 0;
        loop {
            while IDLE.with(|idle| idle.spin_until(has_seat)) {
                if self.seats.fetch_update(SeqCst, SeqCst, |seats| seats.checked_sub(1)).is_ok() {
                    self.help.read().unwrap().inspect(|help| help());
                }
            }
            self.watchers.fetch_sub(1, SeqCst);
            // A loop that opened just now has counted on this thread.
            if !has_seat() {
                return;
            }
            self.watchers.fetch_add(1, SeqCst);
        }
    }
}

/// How long a thread spins. On a busy machine the thread that it waits for may need this very
/// core, so the time halves after each wait in vain and grows back after each that is rewarded.
struct Patience {
    most: usize,
    halvings: Cell<u32>,
}

const MOST_HALVINGS: u32 = 5;

impl Patience {
    const fn new(most: usize) -> Self {
        Self { most, halvings: Cell::new(0) }
    }

    fn spin_until(&self, is_over: impl Fn() -> bool) -> bool {
        let halvings = self.halvings.get();
        let spins = (0..self.most >> halvings).position(|_| is_over());
        match spins {
            None => self.halvings.set(MOST_HALVINGS.min(halvings + 1)),
            Some(0) => {}
            Some(_) => self.halvings.set(halvings.saturating_sub(1)),
        }
        spins.is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_loop_is_helped_and_outlasts_every_helper_that_started() {
        for _ in 0..20 {
            let (started, ended) = (AtomicUsize::new(0), AtomicUsize::new(0));
            let help = || {
                started.fetch_add(1, SeqCst);
                std::thread::sleep(std::time::Duration::from_millis(2));
                ended.fetch_add(1, SeqCst);
            };
            with_helpers(1, &help, &|| {
                while started.load(SeqCst) == 0 {
                    std::thread::yield_now();
                }
            });
            assert_eq!(started.load(SeqCst), ended.load(SeqCst));
        }
    }

    #[test]
    fn patience_shrinks_with_waits_in_vain_and_comes_back() {
        let patience = Patience::new(256);
        let spins_until = |end: usize| {
            let spins = Cell::new(0);
            patience.spin_until(|| spins.replace(spins.get() + 1) == end);
            spins.get()
        };
        assert_eq!([999; 7].map(spins_until), [256, 128, 64, 32, 16, 8, 8]);
        assert_eq!([0, 999, 3, 3, 999].map(spins_until), [1, 8, 4, 4, 32]);
    }
}
