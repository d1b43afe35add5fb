//! Reading what a visitor typed.

mod contacts;
mod sources;
mod values;
