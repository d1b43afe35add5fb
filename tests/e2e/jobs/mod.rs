//! Recurring work: recovery, retention, backups and reports.

mod backups;
mod monthly;
mod recovery;
mod safeguards;
mod wrong_clock;
