//! Small parts that know nothing of the rest.

pub mod backoff;
pub mod clock;
pub mod disk;
pub mod month;
pub mod name;
pub mod rate;
pub mod server;
pub mod text;
pub mod units;
