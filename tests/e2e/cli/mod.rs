//! The commands, and what a package needs from the binary.

mod contract;
mod installing;
mod leads;
