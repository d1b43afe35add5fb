//! Backup copies as files: their names, their format and where they are kept.

mod bucket;
mod folder;
mod identities;
mod name;
mod pack;
mod repository;

pub use self::identities::Identities;
pub use self::name::CopyName;
pub use self::pack::{pack, unpack};
pub use self::repository::Repository;
