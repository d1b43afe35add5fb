//! Recurring work: recovery, retention, backups and reports.

mod backups;
mod monthly;
mod recovery;
mod safeguards;
mod two_lines;
mod wrong_clock;
