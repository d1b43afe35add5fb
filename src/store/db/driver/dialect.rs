//! The few words that the two databases do not share.

pub struct Dialect {
    /// Whether one transaction that writes shuts out all others.
    pub has_one_writer: bool,
    /// Comes first in a migration's transaction.
    pub begin_migration: &'static str,
    /// Waits for the leads that are being stored, and holds off others until the commit.
    pub lock_leads: &'static str,
    /// These two end a query, and lock its rows. The first waits for those that are locked already.
    pub for_update: &'static str,
    pub skip_locked: &'static str,
}
