//! Connections and statements, for both databases.

pub mod connections;
pub mod driver;
pub mod opening;
pub mod row;
pub mod sql;
pub mod value;
