//! An export, streamed to the browser as it is written.

use std::io::{self, BufWriter, Write};

use axum::body::Body;
use axum::extract::{Query, State};
use axum::http::header;
use axum::response::IntoResponse;
use futures_util::{StreamExt, stream};
use serde::Deserialize;
use tokio::sync::mpsc;
use tracing::warn;

use super::Console;
use super::leads::Params;
use super::render::Trouble;
use crate::operations::export::{Export, Format};
use crate::words::Language;

#[derive(Deserialize)]
pub struct Wanted {
    format: Format,
}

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

pub async fn export(
    State(Console { context, .. }): State<Console>,
    Query(params): Query<Params>,
    Query(Wanted { format }): Query<Wanted>,
) -> Result<impl IntoResponse, Trouble> {
    let (sender, mut chunks) = mpsc::channel(4);
    tokio::task::spawn_blocking(move || {
        let setup = context.setup();
        // What Excel expects in each language.
        let delimiter = if matches!(setup.config.locale.language, Language::Polish) {
            b';'
        } else {
            b','
        };
        let export = Export {
            store: &context.store,
            config: &setup.config,
            filter: params.filter(),
            limit: usize::MAX,
            progress: &|_, _| {},
        };
        match export.write(
            format,
            delimiter,
            BufWriter::with_capacity(64 << 10, Chunks(sender.clone())),
        ) {
            Ok(report) if report.cut > 0 => {
                warn!(
                    values = report.cut,
                    "an export cut values that were too long for a cell"
                )
            }
            Ok(_) => {}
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
    let disposition = format!("attachment; filename=\"leads.{extension}\"");
    Ok((
        [
            (header::CONTENT_TYPE, content_type.to_owned()),
            (header::CONTENT_DISPOSITION, disposition),
        ],
        Body::from_stream(body),
    ))
}
