//! The store's errors that call for more than trying again.

#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("the database is damaged ({0})")]
    Damaged(String),
    #[error("the database file was deleted or replaced")]
    Replaced,
    #[error("the database is locked by another program, or by an erasure")]
    Locked,
    /// Nothing but the operator can mend this, so a server does not start on it.
    #[error("{0}")]
    Unusable(String),
    #[error("{0}")]
    Unwritable(String),
}
