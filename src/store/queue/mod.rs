//! Deliveries, from their screening to their end.

pub mod backlogs;
pub mod claims;
pub mod columns;
pub mod confirmations;
pub mod deliveries;
pub mod health;
pub mod outcomes;
pub mod ranges;
pub mod screenings;
pub mod undecided;
