//! `reports`.

use anyhow::Result;
use clap::Subcommand;
use jiff::Timestamp;

use super::Opened;
use super::output::say;
use crate::actions::selection::read_month;
use crate::export::monthly;
use crate::support::name::Name;
use crate::support::units::counted;
use crate::words::{Explain, phrase};

#[derive(Subcommand)]
pub enum Reports {
    /// Mail a client's report to its report_to now, even if it has gone before
    Send {
        /// Whose report
        #[arg(long, value_name = "NAME")]
        client: Name,
        /// A month, such as 2026-11, or `last`
        #[arg(long, default_value = "last")]
        month: String,
    },
}

pub async fn run(opened: &Opened, Reports::Send { client, month }: Reports) -> Result<()> {
    let zone = &opened.setup.config.locale.timezone;
    let month = read_month(month.trim(), Timestamp::now(), zone);
    let month = month.explain(phrase!("takes-a-month"))?;
    opened.drain_spool().await?;
    let sent = monthly::send_now(&opened.store, &opened.setup, &client, month).await?;
    say!(
        "Sent the report for {month}, with {}, to {}.",
        counted(sent.incident.count.unsigned_abs(), "lead"),
        sent.recipients.join(", ")
    )
}
