//! Deliveries, from their screening to their end.

pub mod claims;
pub mod columns;
pub mod confirmations;
pub mod deliveries;
pub mod health;
pub mod screenings;
