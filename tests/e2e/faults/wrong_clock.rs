//! A clock that is months off while the sender's is right, and all that it must leave unharmed.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use futures_util::future::join_all;
use jiff::Timestamp;
use rustix::process::Signal;
use tokio::time::sleep;

use super::copy::copies_in;
use super::plan::Fault;
use super::servers::{CONFIG, Servers};
use crate::support::*;

const CLIENTS: &str = "config/clients";
const COPIES: &str = "clock-copies";

/// What there was before the clock went wrong.
struct Before {
    /// Of a lead that retention would take.
    lead: String,
    /// Of a kept request, which becomes a lead once the clock is right.
    request: String,
    /// The running month, whose report is planned.
    month: String,
    other_reports: i64,
    copies: BTreeSet<PathBuf>,
}

impl Servers {
    /// Turns on a client's reports, its retention and, on SQLite, backups.
    pub(super) fn add_what_a_clock_can_harm(&self) {
        let address = self.mail.local_addr().unwrap();
        let smtp = format!("[smtp]\nurl = 'smtp://{address}'\nfrom = 'agency@example.com'");
        let usual = &self.usual_config;
        // The last fault's copies are removed only now, when no server writes there.
        let _ = fs::remove_dir_all(self.sites[0].path(COPIES));
        for site in self.sites.iter() {
            site.write(CONFIG, format!("{usual}\n{smtp}\n{}", backup_table(site)));
        }
        self.write_client("hotel", "hotel");
    }

    pub(super) fn remove_what_a_clock_can_harm(&self) {
        for site in self.sites.iter() {
            fs::remove_dir_all(site.path(CLIENTS)).unwrap();
            site.write(CONFIG, &self.usual_config);
        }
    }

    fn write_client(&self, name: &str, secret: &str) {
        let form =
            format!("[forms.{name}]\nsecret = '{secret}'\ndeliver_to = []\nretention = '30d'");
        for site in self.sites.iter() {
            site.write(
                &format!("{CLIENTS}/{name}.toml"),
                format!("report_to = ['boss@example.com']\n{form}"),
            );
        }
    }

    /// The clock is put right under the running servers.
    pub(super) async fn set_clock_wrong(&mut self, days: i16, at_start: bool, lasting: Duration) {
        let sites = self.sites.clone();
        let site = &sites[0];
        let before = self.leave_things_to_harm().await;
        // Its first month is planned under the wrong clock.
        let newcomer = format!("inn-{}", self.log.offered());
        let first = self.log.offered();
        if at_start {
            self.stop_all().await;
            self.clock.move_clock(&format!("{days:+}d"));
            self.write_client(&newcomer, &newcomer);
            let fault = Some(Fault::WrongClock { days, at_start });
            let start = sites.iter().map(|site| self.start_for(fault, site));
            self.processes = join_all(start).await;
        } else {
            self.clock.move_clock(&format!("{days:+}d"));
            self.write_client(&newcomer, &newcomer);
            self.wake_jobs();
        }
        if site.postgres.is_none() {
            site.want_backup().await;
        }
        sleep(lasting).await;
        self.lead_is_given_up(first).await;
        self.clock.move_clock("+0");

        self.write_client("hotel", "later");
        self.wake_jobs();
        self.check_nothing_was_mailed(&before).await;
        eventually("the request from before is a lead", async || {
            site.requests_kept_for("hotel").await == 0
        })
        .await;
        let ids = hotel_leads(site).await;
        assert!(ids.contains(&before.lead), "a lead was removed");
        assert!(ids.contains(&before.request), "a kept request was removed");
        self.outlast_refusals().await;
        accept_all(site).await;
        if site.postgres.is_none() {
            check_copies(site, &before).await;
        }
        self.check_nothing_was_mailed(&before).await;
    }

    async fn leave_things_to_harm(&self) -> Before {
        let site = &self.sites[0];
        let [id, request] = ["old", "kept"].map(|name| format!("{name}-{}", self.log.offered()));
        assert_eq!(
            site.post_as("hotel", "hotel", now(), &lead(&id)).await.0,
            200
        );
        assert_eq!(
            site.post_as("hotel", "later", now(), &lead(&request))
                .await
                .0,
            400
        );
        let month = Timestamp::now().strftime("%Y-%m").to_string();
        eventually("a report is planned, and a request kept", async || {
            site.reports_due_to("hotel", &month).await == 1
                && site.requests_kept_for("hotel").await == 1
        })
        .await;
        eventually("there is a copy", async || {
            site.postgres.is_some() || !copies_in(&site.path(COPIES)).is_empty()
        })
        .await;
        Before {
            lead: id,
            request,
            other_reports: site.reports_planned_outside(&month).await,
            month,
            copies: copies_in(&site.path(COPIES)),
        }
    }

    /// A refusal may still be under way, or in the spool.
    async fn outlast_refusals(&self) {
        let offered = self.log.offered();
        eventually("every refused request is in the store", async || {
            let records = self.log.records();
            let mut earlier = records.entries[..offered].iter();
            earlier.all(|entry| entry.answer.is_some()) && !has_spooled_refusals(&self.sites[0])
        })
        .await;
    }

    /// A reload has retention and expiry run at once, and not within a minute.
    fn wake_jobs(&self) {
        for server in &self.processes {
            server.0.signal(Signal::HUP);
        }
    }

    async fn check_nothing_was_mailed(&self, before: &Before) {
        let site = &self.sites[0];
        assert!(self.mail.accept().is_err(), "a report was mailed");
        let is_due = site.reports_due_to("hotel", &before.month).await == 1;
        assert!(is_due, "the real report is no longer due");
        let planned = site.reports_planned_outside(&before.month).await;
        assert_eq!(planned, before.other_reports, "false reports are planned");
    }
}

fn has_spooled_refusals(site: &Site) -> bool {
    let listing = fs::read_dir(site.path("data/spool/refused"));
    let mut files = listing.into_iter().flatten().flatten();
    files.any(|file| file.file_name().to_string_lossy().ends_with(".refused"))
}

fn backup_table(site: &Site) -> String {
    match site.postgres {
        Some(_) => String::new(),
        None => format!("[backup]\nurl = {:?}", site.path(COPIES)),
    }
}

async fn hotel_leads(site: &Site) -> Vec<String> {
    let leads = site.json("leads list --form hotel").await;
    let ids = leads.iter().map(|lead| lead["id"].as_str().unwrap());
    ids.map(str::to_owned).collect()
}

/// The audit then finds any refused lead that this did not bring back.
async fn accept_all(site: &Site) {
    eventually("no request is kept", async || {
        let kept = site.json("rejected list").await;
        let numbers = kept.iter().filter_map(|request| request["number"].as_i64());
        let numbers: Vec<String> = numbers.map(|number| number.to_string()).collect();
        if !numbers.is_empty() {
            site.cli(&format!("rejected accept {}", numbers.join(" ")))
                .await;
        }
        numbers.is_empty()
    })
    .await;
}

/// Only a copy from after the wrong clock has the request from before it as a lead.
async fn check_copies(site: &Site, before: &Before) {
    let is_made = async || site.backups_wanted().await == 0;
    eventually("the last copy is made", is_made).await;
    site.want_backup().await;
    eventually("a new copy is made", is_made).await;
    let copies = copies_in(&site.path(COPIES));
    assert!(copies.is_superset(&before.copies), "a backup was removed");

    let spare = Site::with_form(Db::Sqlite, &[], &backup_table(site));
    spare.cli("restore --yes").await;
    let is_newest = hotel_leads(&spare).await.contains(&before.request);
    assert!(is_newest, "`restore` passed over the newest copy");
}
