//! What the commands and the buttons both do.

mod adding;
mod client_history;
mod client_names;
mod client_wall;
mod erasure;
mod erasure_properties;
mod junk;
mod misdirected;
mod one_person;
mod people;
