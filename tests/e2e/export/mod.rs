//! Leads as files.

mod report_sheets;
mod reports;
