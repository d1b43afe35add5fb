//! Receives OctaForms webhooks. This is a program: nothing here is a public Rust interface.

mod actions;
mod adoption;
mod app;
mod backup;
mod config;
mod console;
mod destination;
mod export;
mod health;
mod jobs;
mod metrics;
mod monitor;
mod problem;
mod receive;
mod roster;
mod setup;
mod store;
mod support;
mod template;
mod words;
mod worker;

// For `main`, the tests, the benchmark and the fuzz targets.
#[doc(hidden)]
pub mod cli;
#[doc(hidden)]
pub mod lead;
#[doc(hidden)]
pub mod signature;
#[doc(hidden)]
pub mod spool;
#[doc(hidden)]
pub use self::support::name;
