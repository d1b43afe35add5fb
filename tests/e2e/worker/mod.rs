//! From a stored lead to its destinations.

mod facts;
mod holding;
mod queue;
mod renaming;
