//! What scripts and dashboards rely on: `--json`, `--help`, exit codes and the metrics' names.
//!
//! The expected output is in `tests/snapshots/`. After a deliberate change, run these tests with
//! `UPDATE_SNAPSHOTS=1` to rewrite the files, and read the diff.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs;

use jiff::Timestamp;
use jiff::civil::Date;
use serde_json::{Value, json};

use crate::support::*;

on_both_databases!(json_output_and_metrics_keep_their_shape);

/// The values of these keys are sentences for people, which may be reworded.
const PROSE: [&str; 2] = ["message", "cause"];

const MAIN_FILE: &str = "
hold_when = 'fields.spam'

[forms.orders]
secret = 'orders'
deliver_to = ['crm', 'later', 'newsletter']

[destinations.later]
type = 'log'
paused = true

[destinations.newsletter]
type = 'log'
when = 'fields.newsletter'
";

const CLIENT_FILE: &str = "
title = 'Hotel'

[forms.weddings]
secret = 'weddings'
deliver_to = ['log']
";

#[track_caller]
fn assert_snapshot(name: &str, actual: &str) {
    let path = project_file(&format!("tests/snapshots/{name}.txt"));
    let actual = format!("{}\n", actual.trim_end());
    if std::env::var_os("UPDATE_SNAPSHOTS").is_some() {
        return fs::write(path, actual).unwrap();
    }
    let expected = fs::read_to_string(path).unwrap();
    let pairs = expected.lines().zip(actual.lines());
    let line = pairs.take_while(|(old, new)| old == new).count();
    assert!(
        expected == actual,
        "{name}.txt differs at line {}:\n- {}\n+ {}\nUPDATE_SNAPSHOTS=1 rewrites it",
        line + 1,
        expected.lines().nth(line).unwrap_or_default(),
        actual.lines().nth(line).unwrap_or_default(),
    );
}

/// Replaces what differs from run to run, and keeps its type.
fn normalise(key: &str, value: &mut Value) {
    match value {
        Value::Object(object) => {
            for (key, value) in object.iter_mut() {
                normalise(key, value);
            }
            object.sort_keys();
        }
        // The days are summed, since midnight may pass during the test.
        Value::Array(days) if key == "perDay" => {
            let leads: u64 = days.iter().map(|day| day["leads"].as_u64().unwrap()).sum();
            let mut sum = days[0].clone();
            sum["leads"] = leads.into();
            normalise(key, &mut sum);
            *value = json!([sum, format!("<the sum of {} days>", days.len())]);
        }
        Value::Array(items) => {
            items.iter_mut().for_each(|item| normalise(key, item));
            // Attempts at different destinations run at the same time.
            if key == "attempts" {
                items.sort_by_key(|attempt| attempt["destination"].to_string());
            }
        }
        Value::String(text) if PROSE.contains(&key) => *text = "<sentence>".into(),
        Value::String(text) if text.ends_with('Z') && text.parse::<Timestamp>().is_ok() => {
            *text = "<time>".into();
        }
        Value::String(text) if key == "date" && text.parse::<Date>().is_ok() => {
            *text = "<date>".into();
        }
        Value::Number(number) if key.ends_with("Ms") && number.is_u64() => *number = 0.into(),
        _ => {}
    }
}

fn transcript(command: &str, lines: Vec<Value>) -> String {
    let mut text = format!("$ {command} --json\n");
    for mut line in lines {
        normalise("", &mut line);
        writeln!(text, "{line:#}").unwrap();
    }
    text + "\n"
}

async fn settles(site: &Site, state: &str, count: usize) {
    let command = format!("deliveries list --state {state}");
    eventually(&format!("{count} deliveries are {state}"), async || {
        site.json(&command).await.len() == count
    })
    .await;
}

/// Leaves a lead with each verdict, a delivery in each state, a client's lead, a kept request, a
/// counted refusal, standing problems and history.
async fn fill(site: &Site) {
    let post = async |form, id, fields| {
        let secret = if form == "contact" { SECRET } else { form };
        let body = lead_with(id, fields);
        assert_eq!(site.post_as(form, secret, now(), &body).await.0, 200);
    };
    site.accept(&lead("real")).await;
    post("contact", "held", json!({"spam": "first"})).await;
    post("contact", "junk", json!({"spam": "second"})).await;
    post("orders", "order", json!({"name": "Anna Nowak"})).await;
    post("weddings", "wedding", json!({"name": "Ewa Lis"})).await;
    post("weddings", "erased", json!({"name": "Adam Kot"})).await;
    for (state, count) in [("delivered", 3), ("held", 2), ("failed", 1), ("skipped", 1)] {
        settles(site, state, count).await;
    }
    site.cli("leads junk --id junk --yes").await;
    site.cli("leads erase --id erased --yes").await;

    site.post_as("weddings", "weddings", now() - 900, &lead("stale"))
        .await;
    let unsigned = CLIENT.post(site.url("/webhooks/contact")).body("{}");
    assert_eq!(unsigned.send().await.unwrap().status(), 400);
    eventually("the refusal is counted", async || {
        let lines = site.json("status").await;
        lines.iter().any(|line| line["type"] == "refusals")
    })
    .await;
}

/// Each metric's type, and the label names of each of its series.
fn metric_names(metrics: &str) -> String {
    let shape = |line: &str| {
        if line.starts_with('#') {
            return line.strip_prefix("# TYPE ").map(|rest| format!("{rest}\n"));
        }
        let series = line.rsplit_once(' ').unwrap().0;
        let (name, labels) = series.split_once('{').unwrap_or((series, ""));
        let labels = labels.split(',').filter_map(|pair| pair.split_once('='));
        let labels: Vec<&str> = labels.map(|(label, _)| label).collect();
        Some(format!("{name}{{{}}}\n", labels.join(",")))
    };
    let shapes: BTreeSet<String> = metrics.lines().filter_map(shape).collect();
    shapes.into_iter().collect()
}

async fn json_output_and_metrics_keep_their_shape(db: Db) {
    let crm = Mock::answering(422).await;
    let rest = MAIN_FILE.to_owned() + &crm.as_destination("crm");
    let site = Site::with_form(db, &["log"], &rest);
    site.write("config/clients/hotel.toml", CLIENT_FILE);
    let _server = site.start().await;
    fill(&site).await;

    let mut text = String::new();
    for command in [
        "status",
        "status --client hotel",
        "history",
        "leads list",
        "leads list --junk",
        "leads show order",
        "deliveries list",
        "rejected list",
    ] {
        text += &transcript(command, site.json(command).await);
    }
    assert_snapshot("json", &text);
    assert_snapshot("metrics", &metric_names(&site.metrics().await));
}

#[tokio::test]
async fn status_keeps_the_shape_of_its_backup_and_spool_lines() {
    let site = Site::with_form(Db::Sqlite, &["log"], "");
    let copies = site.path("copies");
    let site = site.with("BACKUP__URL", copies.to_str().unwrap());
    let _server = site.start().await;
    let lines_of = async |kind: &str| {
        let mut lines = site.json("status").await;
        lines.retain(|line| line["type"] == kind);
        lines
    };
    site.accept(&lead("stored")).await;
    eventually("there is a copy", async || {
        lines_of("backup").await[0]["newestAt"].is_string()
    })
    .await;
    let mut lines = lines_of("backup").await;

    let _lock = site.lock_leads().await;
    site.accept(&lead("spooled")).await;
    lines.extend(lines_of("spool").await);
    assert_snapshot("json-backup-and-spool", &transcript("status", lines));
}

#[tokio::test]
async fn every_command_keeps_its_help() {
    let site = Site::new(Db::Memory, "");
    let mut text = String::new();
    let mut commands = vec![String::new()];
    while let Some(command) = commands.pop() {
        let help = site.cli(&format!("{command}--help")).await;
        writeln!(text, "$ {command}--help\n{help}").unwrap();
        let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
        let names: Vec<&str> = listed
            .take_while(|line| !line.is_empty())
            .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
            .filter(|name| !["", "help"].contains(name))
            .collect();
        commands.extend(names.iter().rev().map(|name| format!("{command}{name} ")));
    }
    assert_snapshot("help", &text);
}

#[tokio::test]
async fn commands_keep_their_exit_codes() {
    let site = Site::with_form(Db::Sqlite, &["log"], "");
    let mut text = String::new();
    let mut record = async |situation: &str, commands: &[&str]| {
        writeln!(text, "# {situation}").unwrap();
        for command in commands {
            let output = site.output(&command.split(' ').collect::<Vec<_>>()).await;
            let code = output.status.code().unwrap();
            assert!(code == 0 || !output.stderr.is_empty(), "{command}");
            writeln!(text, "{code} {command}").unwrap();
        }
    };
    record("No server has run", &["check", "health", "--version"]).await;
    record("Wrong usage", &["nonsense", "leads list --nonsense"]).await;

    let server = site.start().await;
    site.accept(&lead("1")).await;
    site.becomes_well().await;
    let commands = ["health", "status --check", "send", "leads show missing"];
    record("All is well", &commands).await;

    let other = json!({"name": "Anna Nowak", "email": "jan@example.com"});
    site.accept(&lead_with("2", other)).await;
    let commands = [
        "leads erase --person jan@example.com",
        "leads erase --person jan@example.com --yes",
        "leads erase --id 2 --yes",
    ];
    record("Two people gave one address", &commands).await;

    site.post_as("contact", "guess", now(), &lead("3")).await;
    site.post_as("contact", SECRET, now() - 900, &lead("4"))
        .await;
    let commands = [
        "status",
        "status --check",
        "rejected accept 1",
        "rejected accept 1 2",
    ];
    record("A forged request and a stale one are kept", &commands).await;

    server.stop().await;
    site.configure_form(&["nowhere"], "");
    record("A form has a mistake", &["check"]).await;
    assert_snapshot("exit-codes", &text);
}
