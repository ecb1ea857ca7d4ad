//! How work shares threads and the event loop, and what keeps its results free of their order.

#[cfg(feature = "train")]
mod claims;
#[cfg(feature = "train")]
mod job;
#[cfg(feature = "train")]
mod parallel;
#[cfg(feature = "threads")]
mod pool;
#[cfg(feature = "train")]
mod prefetch;
#[cfg(feature = "train")]
mod progress;
pub mod radix;
pub mod random;
#[cfg(feature = "train")]
mod sharing;
#[cfg(feature = "train")]
mod side_by_side;
pub mod simd;
#[cfg(feature = "train")]
mod steps;

#[cfg(feature = "train")]
pub use job::{Clock, Host, Job, SideTask};
#[cfg(feature = "train")]
pub use parallel::thread_index;
#[cfg(feature = "train")]
pub use prefetch::prefetch;
#[cfg(feature = "train")]
pub use progress::{Phase, Progress, Stage, StageTimes};
#[cfg(feature = "train")]
pub use sharing::Sharing;
#[cfg(feature = "train")]
pub use side_by_side::SideBySide;
#[cfg(feature = "train")]
pub use steps::end_step;
