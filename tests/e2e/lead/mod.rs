//! Reading what a visitor typed.

mod sources;
mod values;
