//! Telling people of problems.

mod log;
mod sender;

pub use self::log::{AlertLog, Observation};
pub use self::sender::AlertSender;
