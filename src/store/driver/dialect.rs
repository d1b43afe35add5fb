//! The few words that the two databases do not share.

pub struct Dialect {
    /// Run once by a server before it migrates.
    pub prepare: &'static str,
    /// Makes replicas that start together migrate one after another.
    pub lock_schema: &'static str,
    pub skip_locked: &'static str,
}
