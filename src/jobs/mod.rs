//! The one table of recurring jobs.

mod backups;
mod expiry;
mod mending;
mod recovery;
mod reports;
mod retention;
mod runner;
mod scrubbing;
mod timekeeping;

use std::time::Duration;

use futures_util::future::BoxFuture;

use self::backups::Backups;
use self::expiry::{Expiry, sweep_interval};
use self::mending::Mending;
use self::recovery::Recovery;
use self::reports::Reports;
pub use self::runner::Runner;
use self::runner::Schedule;
use self::scrubbing::Scrubbing;
use self::timekeeping::Timekeeping;

const SECOND: Duration = Duration::from_secs(1);
const LONGEST_RETRY: Duration = Duration::from_mins(5);

/// Returns each job's name and its loop. Each is to be a task, so that none holds up another.
pub fn all(runner: &Runner) -> [(&'static str, BoxFuture<'static, ()>); 7] {
    [
        runner.job::<Timekeeping>(Schedule {
            name: "clock",
            needs_trusted_clock: false,
            every: |_| SECOND,
            longest_retry: |_| SECOND * 10,
        }),
        runner.job::<Recovery>(Schedule {
            name: "recovery",
            needs_trusted_clock: false,
            every: |_| SECOND,
            longest_retry: |_| SECOND * 10,
        }),
        runner.job::<Mending>(Schedule {
            name: "mending",
            needs_trusted_clock: false,
            every: sweep_interval,
            longest_retry: sweep_interval,
        }),
        runner.job::<Expiry>(Schedule {
            name: "expiry",
            needs_trusted_clock: true,
            every: sweep_interval,
            longest_retry: sweep_interval,
        }),
        runner.job::<Scrubbing>(Schedule {
            name: "scrubbing",
            needs_trusted_clock: false,
            every: |config| sweep_interval(config).min(scrubbing::ERASURE_RESTS),
            longest_retry: |_| LONGEST_RETRY,
        }),
        // Copies are made by any clock, and only their rotation waits for a trusted one.
        runner.job::<Backups>(Schedule {
            name: "backup",
            needs_trusted_clock: false,
            every: |config| (backups::interval(config) / 10).min(SECOND),
            longest_retry: |config| backups::interval(config).min(LONGEST_RETRY),
        }),
        runner.job::<Reports>(Schedule {
            name: "reports",
            needs_trusted_clock: true,
            every: |_| SECOND,
            longest_retry: |_| SECOND * 10,
        }),
    ]
}
