//! The database: its commits, formats and copies.

mod commits;
mod damaged;
mod growth;
mod replicas;
mod restore;
mod upgrade;
