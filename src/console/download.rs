//! An export, streamed to the browser as it is written.

use std::io::{self, BufWriter, Write};

use axum::body::Body;
use axum::extract::State;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use jiff::Timestamp;
use tokio::sync::mpsc;

use super::Console;
use super::error::PageError;
use super::memory::Notice;
use super::query::Query;
use crate::actions::clients;
use crate::actions::erase::may_lack_leads;
use crate::actions::selection::{Key, read_month};
use crate::export::{Export, Format, usual_delimiter};
use crate::lead::Lead;
use crate::store::LeadFilter;
use crate::support::text::fold;
use crate::words::{Locale, phrase};

struct Chunks(mpsc::Sender<anyhow::Result<Vec<u8>>>);

impl Write for Chunks {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0
            .blocking_send(Ok(bytes.to_vec()))
            .map(|()| bytes.len())
            .map_err(|_| io::ErrorKind::BrokenPipe.into())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub async fn export(State(console): State<Console>, query: Query) -> Result<Response, PageError> {
    query.require_known()?;
    let format = query.format.or(query.is_report.then_some(Format::Xlsx));
    let format = format.ok_or_else(|| PageError::bad_request(phrase!("format-is-missing")))?;
    let mut filter = query.filter(&console).await?;
    let setup = console.setup.get();
    if query.is_report {
        filter = clients::confine_report(&console.store, &setup.config, filter, usize::MAX).await?;
    }
    let file = File {
        name: file_name(&query, &setup.config.locale),
        format,
        is_report: query.is_report,
        is_a_persons: !filter.persons().is_empty(),
        filter,
        requests: Vec::new(),
    };
    send(console, file).await
}

pub struct File {
    pub name: String,
    pub format: Format,
    pub is_report: bool,
    pub is_a_persons: bool,
    pub filter: LeadFilter,
    pub requests: Vec<Lead>,
}

pub async fn send(console: Console, file: File) -> Result<Response, PageError> {
    let File {
        name,
        format,
        is_report,
        is_a_persons,
        filter,
        requests,
    } = file;
    if is_a_persons && may_lack_leads(&console.store, &console.setup.get().config).await? {
        let notice = Notice::unchanged(phrase!("done-exported-in-part"));
        *console.memory.for_next_page.lock() = Some(notice);
    }
    let (sender, mut chunks) = mpsc::channel(4);
    tokio::task::spawn_blocking(move || {
        let setup = console.setup.get();
        let delimiter = usual_delimiter(setup.config.locale.language);
        let export = Export {
            store: &console.store,
            config: &setup.config,
            filter,
            requests: &requests,
            is_report,
            has_sources: false,
            limit: usize::MAX,
            progress: &|_, _| {},
        };
        match export.write(
            format,
            delimiter,
            BufWriter::with_capacity(64 << 10, Chunks(sender.clone())),
        ) {
            Ok(written) => {
                let cut = (written.cut > 0).then(|| Notice::counted("done-cut", written.cut));
                if let Some(notice) = cut.or(written.left_out.map(Notice::unchanged)) {
                    *console.memory.for_next_page.lock() = Some(notice);
                }
            }
            // An error in the stream breaks off the download, so it cannot pass for a whole one.
            Err(error) => drop(sender.blocking_send(Err(error))),
        }
    });
    let first = chunks.recv().await.transpose()?;
    let body = stream::iter(first.map(Ok)).chain(stream::poll_fn(move |cx| chunks.poll_recv(cx)));
    let extension: &str = format.into();
    let content_type = match format {
        Format::Jsonl => "application/jsonl",
        Format::Csv => "text/csv; charset=utf-8",
        Format::Xlsx => "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    };
    let disposition = format!("attachment; filename=\"{name}.{extension}\"");
    Ok((
        [
            (header::CONTENT_TYPE, content_type.to_owned()),
            (header::CONTENT_DISPOSITION, disposition),
        ],
        Body::from_stream(body),
    )
        .into_response())
}

/// Names the file after its clients, forms and period, in characters that are safe anywhere.
fn file_name(query: &Query, locale: &Locale) -> String {
    let selection = &query.selection;
    let mut parts = vec![if query.is_report {
        locale.language.word("report-file")
    } else {
        "leads".to_owned()
    }];
    for key in [Key::Client, Key::Form] {
        parts.extend(selection.values(key).iter().take(3).cloned());
    }
    let month = selection.first(Key::Month);
    let month = month.and_then(|text| read_month(text.trim(), Timestamp::now(), &locale.timezone));
    parts.extend(month.map(|month| month.to_string()));
    for (key, prefix) in [(Key::Since, "from_"), (Key::Until, "to_")] {
        parts.extend(selection.first(key).map(|time| format!("{prefix}{time}")));
    }
    fold(&parts.join("_")).replace(
        |c: char| !c.is_ascii_alphanumeric() && !"-_.".contains(c),
        "",
    )
}
