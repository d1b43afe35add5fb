//! The faults of the store, and of the disk and the machine under it.

use std::fs;
use std::time::Duration;

use tokio::time::sleep;

use super::copy::LastCopy;
use super::crm::Behaviour;
use super::lead_log::{Answer, LeadKind};
use super::sender::{NEW_RARE_SECRET, RARE_SECRET};
use super::servers::{CONFIG, Servers};
use crate::support::*;

impl Servers {
    /// SQLite's file is swapped for an older one. PostgreSQL fails over under the running replicas.
    pub(super) async fn roll_back(&mut self, lasting: Duration) {
        let sites = self.sites.clone();
        let site = &sites[0];
        match &site.postgres {
            Some(postgres) => postgres.copy_to_standby(),
            None => drop(site.cli("backup earlier.db").await),
        }
        // So that the store has leads which nobody else has.
        *self.crm.behaviour.lock() = Behaviour::Resets;
        let body = lead(&format!("sent-again-{}", self.log.offered()));
        let send = async || site.post_as("stored", "stored", now(), &body).await.1;
        assert_eq!(send().await["status"], "accepted");
        sleep(lasting).await;
        if let Some(postgres) = &site.postgres {
            postgres.fail_over();
        } else {
            self.processes.clear();
            for name in ["data/leads.db-wal", "data/leads.db-shm"] {
                // A `status` that was the last to close the store has removed it already.
                let _ = fs::remove_file(site.path(name));
            }
            fs::rename(site.path("earlier.db"), site.path("data/leads.db")).unwrap();
            self.start_all().await;
        }
        *self.crm.behaviour.lock() = Behaviour::Works;
        site.problem("store_replaced").await;
        eventually("a lost lead is taken again", async || {
            send().await["status"] == "accepted"
        })
        .await;
    }

    /// Leads arrive for `lasting` after the last copy. Then a server starts on an empty disk.
    pub(super) async fn lose_machine(&mut self, lasting: Duration) {
        let sites = self.sites.clone();
        let site = &sites[0];
        // So that only the copy can bring some leads back, and nothing the later ones.
        *self.crm.behaviour.lock() = Behaviour::Resets;
        self.lead_is_acknowledged().await;
        // Only now, as copying a long run's store after every erasure would take all the time.
        let usual = self.usual_config.clone();
        let folder = site.path("copies");
        site.write(CONFIG, format!("{usual}\n[backup]\nurl = {folder:?}"));
        self.restart(0).await;
        eventually("there is a copy", async || LastCopy::exists(&folder)).await;
        self.lead_is_acknowledged().await;
        sleep(lasting).await;

        self.processes.clear();
        fs::remove_dir_all(site.path("data")).unwrap();
        *self.crm.behaviour.lock() = Behaviour::Works;
        let copy = LastCopy::unpack(&folder, site.path("last.db"));
        copy.mark_leads(&self.log);
        self.start_all().await;
        assert_has(&site.problem("store_replaced").await, &["restore"]);
        site.cli("restore --yes").await;
        assert_eq!(copy.leads_missing_from(site), 0);

        site.write(CONFIG, usual);
        self.restart(0).await;
        fs::remove_dir_all(folder).unwrap();
    }

    /// Waits for one that is offered from now on.
    async fn lead_is_acknowledged(&self) {
        let first = self.log.offered();
        eventually("a lead gets a 200", async || {
            let records = self.log.records();
            let mut answers = records.entries[first..].iter().map(|entry| entry.answer);
            answers.any(|answer| matches!(answer, Some(Answer::Acknowledged(_))))
        })
        .await;
    }

    /// With the store away, some leads are refused for a secret that the servers get only later.
    pub(super) async fn restart_during_outage(&mut self) {
        let sites = self.sites.clone();
        let site = &sites[0];
        match &site.postgres {
            Some(postgres) => postgres.crash(),
            None => site.write("store-read-only", ""),
        }
        let first = self.log.offered();
        let newly_signed = [LeadKind::NewlySigned; 5];
        self.log.records().wanted.extend(newly_signed);
        eventually("their sender has given up", async || {
            let records = self.log.records();
            let answered = records.entries[first..]
                .iter()
                .filter(|entry| entry.kind == LeadKind::NewlySigned && entry.answer.is_some());
            answered.count() == newly_signed.len()
        })
        .await;
        self.stop_all_for(Duration::ZERO).await;
        site.problem("requests_refused").await;
        match &site.postgres {
            Some(postgres) => postgres.resume(),
            None => site.remove("store-read-only"),
        }
        for site in sites.iter() {
            site.write("rare", format!("{RARE_SECRET}\n{NEW_RARE_SECRET}"));
        }
    }

    /// Leads go to the spool until the result is dropped.
    pub(super) async fn fill_spool(&self, lasting: Duration) -> Box<dyn Send> {
        let site = &self.sites[0];
        let lock = site.lock_leads().await;
        // Files from before the lock may be on their way out.
        let earlier = site.spool_files(".leads").pop();
        eventually("a lead is spooled", async || {
            site.spool_files(".leads").pop() > earlier
        })
        .await;
        sleep(lasting).await;
        lock
    }

    pub(super) async fn set_read_only(&self, is_read_only: bool) {
        let site = &self.sites[0];
        site.configure_postgres("default_transaction_read_only", &is_read_only.to_string())
            .await;
    }

    pub(super) async fn fail_disk(&self, flag: &str, lasting: Duration) {
        let site = &self.sites[0];
        site.write(flag, "");
        eventually("the fault takes effect", async || {
            !site.is_ready().await || !site.spool_files(".leads").is_empty()
        })
        .await;
        sleep(lasting).await;
        site.remove(flag);
    }
}
