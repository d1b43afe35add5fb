//! Random leads and kept requests of people who share contacts, and random erasures among them.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

use fastrand::Rng;
use serde_json::json;

use crate::console::pages::{click, page};
use crate::support::*;

/// A couple with one landline, two colleagues with one mailbox, and a man with two numbers.
const PEOPLE: [[&str; 3]; 5] = [
    ["Jan Kot", "jan@example.com", "500600700"],
    ["Ewa Kot", "ewa@example.com", "+48 500 600 700"],
    ["Anna Nowak", "biuro@example.com", "601602603"],
    ["Piotr Bąk", "biuro@example.com", "602603604"],
    ["Adam Żak", "adam@example.com", "689 000 001 / 689 000 002"],
];
const ASKED: [&str; 7] = [
    "jan@example.com",
    "ewa@example.com",
    "biuro@example.com",
    "adam@example.com",
    "500600700",
    "601602603",
    "689000002",
];
const ALL: usize = 32;
/// The last of them arrive while the store is away.
const SPOOLED: usize = 10;

type Ids = BTreeSet<String>;

#[tokio::test]
async fn an_erasure_by_command_takes_what_it_showed_and_none_of_it_comes_back() {
    for seed in 1..=3 {
        let mut run = Run::with_arrivals(seed).await;
        for _ in 0..5 {
            run.erase_by_command().await;
        }
        run.assert_nothing_comes_back().await;
    }
}

#[tokio::test]
async fn an_erasure_in_the_console_takes_what_was_ticked_and_none_of_it_comes_back() {
    for seed in 4..=6 {
        let mut run = Run::with_arrivals(seed).await;
        let server = run.site.start().await;
        for _ in 0..4 {
            run.erase_in_console().await;
        }
        server.stop().await;
        run.assert_nothing_comes_back().await;
    }
}

struct Run {
    seed: u64,
    random: Rng,
    site: Site,
    /// The name in each lead or request that has one.
    names: BTreeMap<String, &'static str>,
    /// All that was sent and not erased.
    left: Ids,
}

impl Run {
    /// Leaves a backup of the store, and a copy of the spool.
    async fn with_arrivals(seed: u64) -> Self {
        let mut run = Self {
            seed,
            random: Rng::with_seed(seed),
            site: Site::with_form(Db::Sqlite, &[], "").with("ADMIN__PASSWORD", "sesame"),
            names: BTreeMap::new(),
            left: Ids::new(),
        };
        let server = run.site.start().await;
        for number in 0..ALL - SPOOLED {
            run.send(number).await;
        }
        run.site.cli("backup before.db").await;
        server.stop().await;
        let lock = run.site.lock_leads().await;
        let server = run.site.start().await;
        for number in ALL - SPOOLED..ALL {
            run.send(number).await;
        }
        drop((server, lock));
        run.copy("data/spool", "spool-before");
        run
    }

    fn copy(&self, from: &str, to: &str) {
        let [from, to] = [from, to].map(|name| self.site.path(name));
        run(Command::new("cp").arg("-aT").args([from, to]));
    }

    async fn send(&mut self, number: usize) {
        let id = format!("enquiry-{number}");
        let [name, email, phone] = self.random.choice(PEOPLE).unwrap();
        let mut fields = match self.random.u8(..4) {
            0 => json!({"email": email}),
            1 => json!({"telefon": phone}),
            _ => json!({"email": email, "telefon": phone}),
        };
        if self.random.u8(..4) > 0 {
            fields["name"] = name.into();
            self.names.insert(id.clone(), name);
        }
        if self.random.u8(..5) == 0 {
            fields["Kontakt osoby polecającej"] = self.random.choice(ASKED).into();
        }
        let (form, secret, age) = match self.random.u8(..6) {
            0 => ("contact", SECRET, 900),
            1 => ("contact", "next", 0),
            2 => ("kontakt", "next", 0),
            _ => ("contact", SECRET, 0),
        };
        let body = lead_with(&id, fields);
        self.site.post_as(form, secret, now() - age, &body).await;
        self.left.insert(id);
    }

    #[track_caller]
    fn assert_only_the_rest_is_stored(&self, context: &str) {
        let tables = self.site.ids_of_leads_and_requests();
        let stored: Ids = tables.into_iter().flat_map(BTreeMap::into_values).collect();
        assert_eq!(stored, self.left, "seed {}: {context}", self.seed);
    }

    async fn erase_by_command(&mut self) {
        let person = self.random.choice(ASKED).unwrap();
        let mut command = format!("leads erase --person {person}");
        let mut preview = self.site.cli(&command).await;
        self.assert_only_the_rest_is_stored("a preview erases nothing");
        if let Some((_, flags)) = preview.split_once("pick from ") {
            self.site.cli_error(&format!("{command} --yes")).await;
            self.assert_only_the_rest_is_stored(&preview);
            let picked = flags
                .trim()
                .split("--")
                .skip(1)
                .filter(|_| self.random.bool());
            let picked: Vec<String> = picked.map(|flag| format!("--{}", flag.trim())).collect();
            if picked.is_empty() {
                return;
            }
            command = format!("{command} {}", picked.join(" "));
            preview = self.site.cli(&command).await;
        } else {
            let going = going_in(&preview);
            let names: BTreeSet<_> = going.iter().filter_map(|id| self.names.get(id)).collect();
            assert!(names.len() <= 1, "seed {}: {preview}", self.seed);
        }
        self.site.cli(&format!("{command} --yes")).await;
        self.left = &self.left - &going_in(&preview);
        self.assert_only_the_rest_is_stored(&preview);
    }

    async fn erase_in_console(&mut self) {
        let [leads, _] = self.site.ids_of_leads_and_requests();
        let path = match self.random.choice(leads.into_keys()) {
            Some(lead) if self.random.bool() => format!("/leads/{lead}/person"),
            _ => format!("/erase?person={}", self.random.choice(ASKED).unwrap()),
        };
        let preview = page(&self.site, &path).await;
        let mut form = String::new();
        for checkbox in preview.split("type=\"checkbox\" name=\"").skip(1) {
            let parts: Vec<&str> = checkbox.split('"').collect();
            let (field, reference) = (parts[0], parts[2]);
            if self.random.u8(..3) == 0 {
                form += &format!("&{field}={reference}");
                let number = reference.split('-').next().unwrap().parse().unwrap();
                let [leads, requests] = self.site.ids_of_leads_and_requests();
                let id = &(if field == "leads" { leads } else { requests })[&number];
                assert!(self.left.remove(id), "{id} is listed twice");
            }
        }
        click(&self.site, "/erase", &form).await;
        self.assert_only_the_rest_is_stored(&path);
    }

    async fn assert_nothing_comes_back(&self) {
        let site = &self.site;
        assert!(self.left.len() < ALL, "seed {} erased nothing", self.seed);
        site.cli("restore before.db --yes").await;
        self.assert_only_the_rest_is_stored("after a restore");

        // As if the machine had died before it removed the files that it had drained.
        self.copy("spool-before", "data/spool");
        site.cli("backup drained.db").await;
        self.assert_only_the_rest_is_stored("after a drain");

        let corrected = "[forms.contact]\nsecret = 'next'\naliases = ['kontakt']";
        site.write("config/receiver.toml", corrected);
        let _server = site.start().await;
        eventually("the requests are recovered", async || {
            site.requests_unverified().await == 0
        })
        .await;
        self.assert_only_the_rest_is_stored("after recovery");
        site.cli("restore before.db --yes").await;
        self.assert_only_the_rest_is_stored("after recovery and a restore");
    }
}

/// Those in the first table. A blank line begins each list of what stays.
fn going_in(preview: &str) -> Ids {
    let table = preview.lines().take_while(|line| !line.is_empty());
    let words = table.flat_map(str::split_whitespace);
    let ids = words.filter(|word| word.starts_with("enquiry-"));
    ids.map(str::to_owned).collect()
}
