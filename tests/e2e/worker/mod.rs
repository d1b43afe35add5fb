//! From a stored lead to its destinations.

mod holding;
mod queue;
mod renaming;
