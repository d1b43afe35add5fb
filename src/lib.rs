//! Receives OctaForms webhooks. This is a program: nothing here is a public Rust interface.

mod admin;
mod app;
mod clock;
mod config;
mod context;
mod destination;
mod disk;
mod intake;
mod journal;
mod metrics;
mod operations;
mod problem;
mod rate;
mod retry;
mod server;
mod setup;
mod store;
mod template;
mod text;
mod units;
mod webhook;
mod words;
mod worker;

// For `main`, the tests, the benchmark and the fuzz targets.
#[doc(hidden)]
pub mod cli;
#[doc(hidden)]
pub mod lead;
#[doc(hidden)]
pub mod name;
#[doc(hidden)]
pub mod signature;
#[doc(hidden)]
pub mod spool;
