//! Receives OctaForms webhooks. This is a program: nothing here is a public Rust interface.

mod actions;
mod app;
mod backup;
mod config;
mod console;
mod delivery;
mod destination;
mod export;
mod intake;
mod metrics;
mod monitor;
mod problem;
mod server;
mod setup;
mod store;
mod support;
mod template;
mod upkeep;
mod webhook;
mod words;

// For `main`, the tests, the benchmark and the fuzz targets.
#[doc(hidden)]
pub mod cli;
#[doc(hidden)]
pub mod lead;
#[doc(hidden)]
pub mod signature;
#[doc(hidden)]
pub use self::{intake::spool, support::name};
