//! Receiving while the store is away.

mod leads;
mod refusals;
mod state;
