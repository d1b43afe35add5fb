//! One JSON line for each lead, synced before it counts as delivered.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use tokio::sync::Mutex;
use tokio::task::spawn_blocking;

use crate::config::{Config, Section};
use crate::destination::{Alerts, Failure, Message, Notes, Receipt, Sender, Sending};
use crate::words::{Phrase, phrase};

struct JsonLines {
    path: PathBuf,
    /// The appending thread holds this lock, so a disk that hangs ties up only one thread.
    appending: Arc<Mutex<()>>,
}

pub fn build(section: &mut Section, _: &Config) -> Result<Box<dyn Sender>> {
    let path = section.text("path")?;
    let path = section.finish_with(path, "path", phrase!("a-file"))?;
    Ok(Box::new(JsonLines {
        path: std::path::absolute(path)?,
        appending: Arc::default(),
    }))
}

/// Opens the file anew each time, so it can be rotated. Returns it, unless it is a pipe or a
/// device.
fn append(path: &Path, line: &str) -> io::Result<Option<File>> {
    let folder = path.parent().unwrap_or(path);
    let open = || {
        OpenOptions::new()
            .append(true)
            .create(true)
            .mode(0o600)
            .open(path)
    };
    let mut file = open().or_else(|_| fs::create_dir_all(folder).and_then(|()| open()))?;
    if !file.metadata()?.is_file() {
        return file.write_all(line.as_bytes()).map(|()| None);
    }
    file.lock()?;
    let mut last = *b"\n";
    match file.metadata()?.len().checked_sub(1) {
        Some(end) => File::open(path)?.read_exact_at(&mut last, end)?,
        None => File::open(folder)?.sync_all()?,
    }
    // A line torn by a crash is ended, so that it does not damage this one.
    let mend = if last == *b"\n" { "" } else { "\n" };
    file.write_all([mend, line].concat().as_bytes())?;
    file.unlock()?;
    Ok(Some(file))
}

impl Sender for JsonLines {
    fn prepare<'a>(&'a self, message: &Message, _: Notes<'a>) -> Result<Sending<'a>, Failure> {
        let path = self.path.clone();
        let line = message.json_line()?;
        Ok(Box::pin(async move {
            let appending = self.appending.clone().lock_owned().await;
            let written = spawn_blocking(move || {
                let file = append(&path, &line)?;
                drop(appending);
                file.map_or(Ok(()), |file| file.sync_data())
            });
            match written
                .await
                .unwrap_or_else(|panic| Err(io::Error::other(panic)))
            {
                Ok(()) => Ok(Receipt::new(phrase!("file-written"))),
                Err(error) => {
                    let path = self.path.display();
                    Err(Failure::retry(
                        phrase!("file-unwritable", path).because(Phrase::quotation(error)),
                    ))
                }
            }
        }))
    }

    fn preview(&self, message: &Message) -> Result<String, Failure> {
        Ok(format!(
            "Append to {}\n\n{}",
            self.path.display(),
            message.json_line()?
        ))
    }

    fn alerts(&self) -> Alerts {
        Alerts::Never
    }
}
