//! The commands that take data out in bulk: `leads export`, `backup` and `copy-store`.

use std::fs::OpenOptions;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::output::{Raw, Table, progress_bar, say};
use super::{Opened, args};
use crate::config::Location;
use crate::export::{Export, Format, usual_delimiter};
use crate::store::{LeadFilter, Store};
use crate::support::units::counted;

pub fn export(
    Opened { setup, store }: &Opened,
    filter: LeadFilter,
    limit: usize,
    options: &args::Export,
) -> Result<()> {
    let path = options.output.as_deref();
    let is_csv = path
        .and_then(Path::extension)
        .is_some_and(|extension| extension.eq_ignore_ascii_case("csv"));
    let format = options
        .format
        .unwrap_or(if is_csv { Format::Csv } else { Format::Xlsx });
    let usual = if options.report {
        usual_delimiter(setup.config.locale.language)
    } else {
        b','
    };
    let delimiter = options.delimiter.unwrap_or(usual);
    // This check comes before the --output file is emptied.
    format.require_fit(options.report)?;
    let to_terminal = path.is_none() && io::stdout().is_terminal();
    ensure!(
        !to_terminal || format != Format::Xlsx,
        "a workbook cannot be shown in a terminal; add --output leads.xlsx"
    );
    let out: Box<dyn Write + Send> = match path {
        Some(path) => {
            if let Location::Sqlite(database) = &setup.config.storage.location {
                ensure!(
                    path.canonicalize().ok() != Some(database.canonicalize()?),
                    "--output is the store itself; name another file"
                );
            }
            let file = OpenOptions::new()
                .write(true)
                .create(true)
                .truncate(true)
                .mode(0o600)
                .open(path);
            Box::new(file.with_context(|| format!("cannot write {}", path.display()))?)
        }
        None => Box::new(Raw::default()),
    };
    let bar = progress_bar(0)?;
    let progress = |written, total| {
        if !to_terminal && written % 100 == 0 {
            bar.set_length(total);
            bar.set_position(written);
        }
    };
    let export = Export {
        store,
        config: &setup.config,
        filter,
        limit,
        requests: &[],
        is_report: options.report,
        has_sources: options.sources,
        progress: &progress,
    };
    let report =
        tokio::task::block_in_place(|| export.write(format, delimiter, BufWriter::new(out)))?;
    bar.finish_and_clear();
    writeln!(io::stderr(), "Exported {}.", counted(report.leads, "lead"))?;
    for sentence in report.forms.sentences(&setup.config) {
        super::output::aside(&sentence.to_string())?;
    }
    if let Some(left_out) = &report.left_out {
        writeln!(io::stderr(), "{left_out}")?;
    }
    if report.cut > 0 {
        writeln!(
            io::stderr(),
            "Cut {} too long for a cell; jsonl and csv keep every value whole.",
            counted(report.cut, "value")
        )?;
    }
    Ok(())
}

pub async fn backup(opened: &Opened, file: &Path) -> Result<()> {
    let to_stdout = file == Path::new("-");
    ensure!(
        !to_stdout || !io::stdout().is_terminal(),
        "a backup cannot be shown in a terminal; redirect it, or name a file"
    );
    opened.drain_spool().await?;
    if to_stdout {
        let mut out = io::stdout();
        io::copy(&mut opened.store.nameless_backup().await?, &mut out)?;
        return Ok(out.flush()?);
    }
    opened.store.backup(file).await?;
    say!(
        "Wrote {}. It holds personal data: keep it as safe as the store.",
        file.display()
    )
}

pub async fn copy_store(opened @ Opened { setup, store }: &Opened, to: &str) -> Result<()> {
    let is_sqlite = matches!(setup.config.storage.location, Location::Sqlite(_));
    let Some(target @ Location::Postgres(_)) = Location::parse(to).filter(|_| is_sqlite) else {
        bail!(
            "`copy-store` moves from SQLite to PostgreSQL: storage.url must be sqlite://…, and \
             --to postgres://…"
        );
    };
    opened.drain_spool().await?;
    let target = Store::new(&target)?;
    target.open(|| ()).await?;
    let bar = progress_bar(store.count_rows().await?)?;
    let counts = store.copy_into(&target, |rows| bar.inc(rows)).await?;
    bar.finish_and_clear();
    Table::new(["TABLE", "ROWS"]).print(
        counts
            .into_iter()
            .map(|count| [count.table.into(), count.rows.to_string()]),
    )?;
    say!("Copied, and the counts agree. Set storage.url to the new database and start the server.")
}
