//! Connections, statements and the schema, for both databases.

pub mod connections;
pub mod driver;
pub mod opening;
pub mod row;
pub mod schema;
pub mod sql;
pub mod together;
pub mod value;
