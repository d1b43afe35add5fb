//! The admin port.

mod accessibility;
pub mod decisions;
mod errands;
mod lead_list;
mod overview;
pub mod pages;
mod polish;
mod search;
mod selection;
mod sessions;
