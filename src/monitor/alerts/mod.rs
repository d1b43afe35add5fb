//! Telling people of problems.

mod file;
mod log;
mod sender;

pub use self::log::{AlertLog, Observation};
pub use self::sender::AlertSender;
