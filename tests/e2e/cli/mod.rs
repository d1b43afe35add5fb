//! The commands, and what a package needs from the binary.

mod installing;
mod leads;
