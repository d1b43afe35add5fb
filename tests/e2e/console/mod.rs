//! The admin port.

mod accessibility;
pub mod decisions;
mod lead_list;
mod overview;
pub mod pages;
mod polish;
mod search;
