//! The few words that the two databases do not share.

pub struct Dialect {
    /// Whether one transaction that writes shuts out all others.
    pub has_one_writer: bool,
    /// Makes replicas that start together migrate one after another.
    pub lock_schema: &'static str,
    pub skip_locked: &'static str,
}
