//! A client's report for one month, as a mail: the summary in its body and the workbook attached.

use anyhow::{Context, Result, bail, ensure};
use jiff::Timestamp;
use minijinja::Environment;
use minijinja::value::Serde;
use serde::Serialize;
use sha2::{Digest, Sha256};
use tokio::task::block_in_place;

use super::summary::{Row, Summary};
use super::{Export, Format};
use crate::actions::Invalid;
use crate::actions::selection::{Key, Selection};
use crate::config::{Client, Config};
use crate::destination::{Attachment, Mail, Progress};
use crate::problem::incident::{Event, Incident};
use crate::setup::Setup;
use crate::store::{ReportId, Store};
use crate::support::month::Month;
use crate::support::name::Name;
use crate::template::html;
use crate::words::{Locale, Phrase, phrase};

const XLSX: &str = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";

pub struct Sent {
    /// The incident to add to the history.
    pub incident: Incident,
    pub recipients: Vec<String>,
}

/// Sends a report on request, whether or not it has been sent before.
pub async fn send_now(store: &Store, setup: &Setup, client: &Name, month: Month) -> Result<Sent> {
    let now = Timestamp::now();
    // By a wrong clock a month that still runs could be recorded as sent, and would then never go.
    if let Some(trusted) = store.trusted_time().await? {
        ensure!(
            trusted.admits(now),
            Invalid(phrase!(
                "report-clock-untrusted",
                at = Phrase::Time(trusted.at)
            ))
        );
    }
    let this_month = Month::of(now, &setup.config.locale.timezone);
    ensure!(
        month <= this_month,
        Invalid(phrase!("report-is-ahead", month))
    );
    let id = ReportId {
        client: client.clone(),
        month,
    };
    let sent = send(store, setup, &id, None).await?;
    // The whole month's report must still go when the month is over.
    if month == this_month {
        store
            .add_to_history(std::slice::from_ref(&sent.incident))
            .await?;
    } else {
        store.note_report_sent(&id, &sent.incident).await?;
    }
    Ok(sent)
}

/// With `progress`, this is one of the tries at the same message. Without, it sends a new one.
pub async fn send(
    store: &Store,
    setup: &Setup,
    id: &ReportId,
    progress: Option<&dyn Progress>,
) -> Result<Sent> {
    let config = &setup.config;
    let client = client_to_report_to(setup, &id.client)?;
    ensure!(
        !store.roster().await?.is_in_doubt(client, config),
        Invalid(phrase!("report-client-in-doubt", name = &client.name))
    );
    let account = client.account(&config.smtp);
    let account = account.context(Invalid(phrase!("report-has-no-account")))?;
    let from = client.from.as_ref().or(account.from.as_ref());
    let from = from.context(Invalid(phrase!("report-has-no-account")))?;
    let (summary, workbook) = write_workbook(store, config, id).await?;
    let wording = Wording::of(&summary, client, id.month, &config.locale);
    let round = progress.is_none().then(Timestamp::now);
    let identity = Sha256::digest(format!("{}/{}/{round:?}", id.client.key(), id.month));
    let mail = Mail {
        id: format!("report_{}", hex::encode(&identity[..16])),
        from: from.clone(),
        to: client.report_to.clone(),
        text: wording.text(),
        html: wording.html()?,
        subject: wording.title,
        attachment: Some(Attachment {
            name: format!("{}-{}.xlsx", client.name, id.month),
            content_type: XLSX,
            bytes: workbook.into(),
        }),
    };
    if let Err(failure) = mail.send(config, account, Some(client), progress).await {
        bail!(failure.receipt.summary);
    }
    let month = id.month.to_string();
    let recipients = client.report_to.iter().map(|to| to.email.to_string());
    Ok(Sent {
        incident: Incident {
            count: summary.total.leads.into(),
            ..Incident::new(Event::ReportSent { month }, &client.name, Timestamp::now())
        },
        recipients: recipients.collect(),
    })
}

fn client_to_report_to<'a>(setup: &'a Setup, name: &Name) -> Result<&'a Client> {
    let client = setup.config.clients.get(name);
    let client = client.context(Invalid(phrase!("report-has-no-client", name)))?;
    if client.report_to.is_empty() {
        let mistake = setup
            .mistake_of_client(name)
            .map(|mistake| mistake.message.clone());
        bail!(Invalid(
            mistake.unwrap_or(phrase!("report-has-no-recipients", name))
        ));
    }
    Ok(client)
}

async fn write_workbook(
    store: &Store,
    config: &Config,
    id: &ReportId,
) -> Result<(Summary, Vec<u8>)> {
    let mut selection = Selection::default();
    selection.add(Key::Client, [&id.client]);
    selection.add(Key::Month, [id.month]);
    let filter = selection.resolve(store, config).await?;
    let mut workbook = Vec::new();
    let written = block_in_place(|| {
        let export = Export {
            store,
            config,
            filter,
            limit: usize::MAX,
            requests: &[],
            is_report: true,
            has_sources: false,
            progress: &|_, _| (),
        };
        export.write(Format::Xlsx, b',', &mut workbook)
    })?;
    let summary = written
        .summary
        .context("a report's workbook has no summary")?;
    Ok((summary, workbook))
}

/// Platforms and campaigns are a visitor's text, which mail programs would turn into links. So they
/// are only in the workbook.
#[derive(Serialize)]
struct Wording {
    title: String,
    total: String,
    notes: Vec<String>,
    tables: Vec<Table>,
    leads: String,
    /// This is `None` if there is no comparison.
    change: Option<String>,
    attached: String,
}

#[derive(Serialize)]
struct Table {
    heading: String,
    rows: Vec<Line>,
}

#[derive(Serialize)]
struct Line {
    name: String,
    leads: u32,
    change: Option<String>,
}

impl Wording {
    fn of(summary: &Summary, client: &Client, month: Month, locale: &Locale) -> Self {
        let word = |phrase: Phrase| phrase.word(locale);
        let period = summary.period.as_ref();
        let period = period.map_or(Phrase::verbatim(month), |period| period.name());
        let count = Phrase::count(summary.total.leads);
        let total = match summary.previous_period.as_ref().zip(summary.total.previous) {
            Some((period, previous)) => phrase!(
                "report-mail-total-compared",
                count = count,
                period = period.name(),
                previous = Phrase::count(previous)
            ),
            None => phrase!("report-mail-total", count = count),
        };
        let line = |row: &Row| Line {
            name: row.name.word(locale),
            leads: row.leads,
            change: row.change().map(|change| match change {
                0 => "0".to_owned(),
                _ => format!("{change:+}"),
            }),
        };
        let tables = [
            (phrase!("form"), &summary.forms),
            (phrase!("channel"), &summary.channels),
        ];
        let tables = tables.into_iter().filter(|(_, rows)| !rows.is_empty());
        let table = |(heading, rows): (Phrase, &Vec<Row>)| Table {
            heading: word(heading),
            rows: rows.iter().map(line).collect(),
        };
        let client = &client.title;
        Self {
            title: word(phrase!("report-mail-subject", client, period = period)),
            total: word(total),
            notes: summary.notes.iter().cloned().map(word).collect(),
            tables: tables.map(table).collect(),
            leads: word(phrase!("report-mail-leads")),
            change: summary.total.previous.map(|_| word(phrase!("change"))),
            attached: word(phrase!("report-mail-attached")),
        }
    }

    fn text(&self) -> String {
        let mut lines = vec![self.title.clone(), String::new(), self.total.clone()];
        lines.extend(self.notes.iter().cloned());
        for table in &self.tables {
            lines.extend([String::new(), table.heading.clone()]);
            for row in &table.rows {
                let change = row.change.as_ref().map(|change| format!(" ({change})"));
                lines.push(format!(
                    "- {}: {}{}",
                    row.name,
                    row.leads,
                    change.unwrap_or_default()
                ));
            }
        }
        lines.extend([String::new(), self.attached.clone()]);
        lines.join("\n")
    }

    fn html(&self) -> Result<String> {
        let mut engine = Environment::new();
        engine.set_formatter(|out, _, value| html::print(out, value));
        Ok(engine.render_str(include_str!("monthly.html"), Serde(self))?)
    }
}
