//! A program of the operator's, with the lead on its standard input.

use std::io;
use std::process::Stdio;
use std::time::Duration;

use anyhow::Result;
use rustix::process::{Pid, Signal, kill_process_group};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};

use crate::config::{Config, Section};
use crate::destination::{
    Alerts, Failure, Message, Notes, Outcome, Receipt, Remedy, Sender, Sending,
};
use crate::words::{Phrase, phrase};

const KEPT_OUTPUT_BYTES: usize = 4096;

struct Command {
    program: String,
    arguments: Vec<String>,
}

pub fn build(section: &mut Section, _: &Config) -> Result<Box<dyn Sender>> {
    // Braces in the arguments are passed on as they are, and are not templates.
    let run = section.list("run")?;
    let run = run.as_deref().and_then(<[String]>::split_first);
    let (program, arguments) = section.finish_with(run, "run", phrase!("a-command"))?;
    Ok(Box::new(Command {
        program: program.clone(),
        arguments: arguments.to_vec(),
    }))
}

/// Kills the program and its children if the attempt is dropped while it runs.
struct ProcessGroup(Option<Pid>);

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        if let Some(leader) = self.0 {
            // This fails only if the group has ended already.
            let _ = kill_process_group(leader, Signal::KILL);
        }
    }
}

/// Reads to the end, so that the program never blocks on a full pipe, and keeps the start.
async fn drain(pipe: Option<impl AsyncRead + Unpin>, kept: &mut Vec<u8>) {
    let Some(mut pipe) = pipe else { return };
    let mut chunk = vec![0; 8192];
    while let Ok(read @ 1..) = pipe.read(&mut chunk).await {
        kept.extend(chunk.iter().take(read.min(KEPT_OUTPUT_BYTES - kept.len())));
    }
}

impl Command {
    async fn run(&self, input: String) -> io::Result<Outcome> {
        let mut command = tokio::process::Command::new(&self.program);
        for (name, _) in std::env::vars_os()
            .filter(|(name, _)| name.as_encoded_bytes().starts_with(b"OCTAFORMS_"))
        {
            command.env_remove(name);
        }
        command.args(&self.arguments).process_group(0);
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()?;
        let mut group = ProcessGroup(child.id().and_then(|id| Pid::from_raw(id.try_into().ok()?)));

        let stdin = child.stdin.take();
        let stdout = child.stdout.take();
        let stderr = child.stderr.take();
        let mut output = Vec::new();
        let mut errors = Vec::new();
        let feed = async {
            if let Some(mut stdin) = stdin {
                // A program need not read its input: the exit status decides.
                let _ = stdin.write_all(input.as_bytes()).await;
            }
        };
        let pipes =
            async { tokio::join!(feed, drain(stdout, &mut output), drain(stderr, &mut errors)) };
        // A child left in the background may hold the pipes open long after the program has ended.
        let ended = async {
            // The status is read again below.
            let _ = child.wait().await;
            group.0 = None;
            tokio::time::sleep(Duration::from_millis(50)).await;
        };
        tokio::select! {
            _ = pipes => {}
            () = ended => {}
        }
        let status = child.wait().await?;
        group.0 = None;

        let summary = match status.code() {
            Some(code) => phrase!("program-ended", code),
            None => Phrase::quotation(status),
        };
        let receipt =
            Receipt::new(summary).with_reply(String::from_utf8_lossy(&[errors, output].concat()));
        Ok(if status.success() {
            Ok(receipt)
        } else {
            Err(Failure::new(Remedy::Wait, receipt))
        })
    }
}

impl Sender for Command {
    fn prepare<'a>(&'a self, message: &Message, _: Notes<'a>) -> Result<Sending<'a>, Failure> {
        let input = message.json_line()?;
        Ok(Box::pin(async {
            let cannot_run = |error| {
                Failure::retry(phrase!(
                    "program-cannot-run",
                    error = Phrase::quotation(error)
                ))
            };
            self.run(input).await.map_err(cannot_run)?
        }))
    }

    fn alerts(&self) -> Alerts {
        Alerts::OneByOne
    }

    fn preview(&self, message: &Message) -> Result<String, Failure> {
        Ok(format!(
            "Run {} with this on its standard input\n\n{}",
            self.program,
            message.json_line()?
        ))
    }
}
