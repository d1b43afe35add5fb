//! Leads and their bodies: storing, finding, judging and removing them.

pub mod counts;
pub mod filter;
pub mod find;
pub mod intake;
pub mod removal;
pub mod screening;
pub mod unrouted;
pub mod verdict;

/// A condition on a lead: it has been neither erased nor removed by age. The indexes by time and by
/// form are used only for a query that has these very words.
pub(super) const IS_STORED: &str = "leads.state IN ('real', 'held', 'junk')";
