//! Seeded housekeeping at an agency: no lead changes hands, and none vanishes.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use serde_json::json;

use crate::support::*;

const STEPS: usize = 12;

/// A client as the test knows it, whatever its file is called.
struct Customer {
    /// Of the step at which it came. Its form and its folder of deliveries are named after it.
    number: usize,
    formerly: Vec<String>,
    is_paused: bool,
}

struct Agency {
    site: Site,
    customers: BTreeMap<String, Customer>,
    /// The customer that has the form `promo`, and the names of the files that have ever had it.
    promo: Option<usize>,
    had_promo: BTreeSet<String>,
    /// Each lead's id, and its customer.
    leads: BTreeMap<String, usize>,
}

impl Agency {
    /// Renames or removes a client's file, or gives its name to a newcomer. `promo` may move.
    fn keep_house(&mut self, step: usize, random: &mut fastrand::Rng) {
        let name = format!("c{}", random.u8(..3));
        let _ = fs::remove_file(self.site.path(&format!("config/clients/{name}.toml")));
        match (random.u8(..5), self.customers.remove(&name)) {
            (0, Some(mut customer)) => {
                customer.formerly = vec![name];
                self.customers.insert(format!("renamed{step}"), customer);
            }
            (1, Some(_)) => {}
            _ => {
                let newcomer = Customer {
                    number: step,
                    formerly: Vec::new(),
                    is_paused: false,
                };
                self.customers.insert(name, newcomer);
            }
        }
        for (name, customer) in &mut self.customers {
            customer.is_paused = random.u8(..3) == 0;
            // With an earlier client's name and one of its forms, it would rightly be that client.
            let first_name = customer.formerly.first().unwrap_or(name);
            if random.u8(..4) == 0 && self.had_promo.insert(first_name.clone()) {
                self.promo = Some(customer.number);
            }
        }
        for (name, customer) in &self.customers {
            let Customer {
                number,
                formerly,
                is_paused,
            } = customer;
            let mut text = format!(
                "formerly = {formerly:?}\n[defaults]\ndeliver_to = ['{name}']
                 [destinations.{name}]\ntype = 'file'\npath = 'out/{number}'\npaused = {is_paused}\n"
            );
            for form in self.forms_of(customer) {
                text += &format!("[forms.{form}]\nsecret = '{form}'\n");
            }
            self.site
                .write(&format!("config/clients/{name}.toml"), text);
        }
    }

    fn forms_of(&self, customer: &Customer) -> Vec<String> {
        let mut forms = vec![format!("form{}", customer.number)];
        if self.promo == Some(customer.number) {
            forms.push("promo".into());
        }
        forms
    }

    async fn receive(&mut self) {
        for customer in self.customers.values() {
            for form in self.forms_of(customer) {
                let id = format!("lead{}x", self.leads.len());
                let body = lead_with(&id, json!({"name": "Jan Kot", "mark": id}));
                assert_eq!(self.site.post_as(&form, &form, now(), &body).await.0, 200);
                self.leads.insert(id, customer.number);
            }
        }
    }

    /// A staging machine gets a copy of the store and the same `backup.url`, and erases everything.
    async fn let_staging_erase_all(&self, copy: &str) {
        let backup = format!("[backup]\nurl = {:?}", self.site.path("copies"));
        let staging = Site::with_form(Db::Sqlite, &[], &backup);
        staging.write("data/leads.db", fs::read(self.site.path(copy)).unwrap());
        staging.cli("leads erase --since 1d --yes").await;
        let server = staging.start().await;
        staging.logs("made a backup").await;
        server.stop().await;
        self.site.cli("restore --yes").await;
    }

    fn leads_in(&self, text: &str) -> Vec<&String> {
        self.leads.keys().filter(|id| text.contains(*id)).collect()
    }

    /// Returns how many leads have been delivered.
    async fn check(&self, place: &str) -> usize {
        let stored = self.site.leads_stored().await;
        assert_eq!(stored, self.leads.len() as i64, "{place}");
        for (name, customer) in &self.customers {
            let own = self.leads.iter().filter(|(_, of)| **of == customer.number);
            let own: Vec<&String> = own.map(|(id, _)| id).collect();
            for export in ["--format jsonl", "--format csv --report"] {
                let command = format!("leads export {export} --client {name}");
                let output = self.site.cli(&command).await;
                assert_eq!(self.leads_in(&output), own, "{place}: {command}");
            }
        }
        let mut delivered = 0;
        for number in 0..STEPS {
            for id in self.leads_in(&self.site.read(&format!("out/{number}"))) {
                assert_eq!(self.leads[id], number, "{place}: {id} went astray");
                delivered += 1;
            }
        }
        delivered
    }
}

#[tokio::test]
async fn no_lead_changes_hands_or_vanishes_through_renames_moves_restores_and_a_second_installation()
 {
    for seed in 0..3 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut agency = Agency {
            site: Site::with_form(Db::Sqlite, &[], "[backup]\nurl = 'copies'"),
            customers: BTreeMap::new(),
            promo: None,
            had_promo: BTreeSet::new(),
            leads: BTreeMap::new(),
        };
        let mut server = agency.site.start().await;
        agency.site.logs("made a backup").await;
        let staging_step = random.usize(..3);
        let mut copies = Vec::new();
        let mut delivered = 0;
        for step in 0..STEPS {
            agency.keep_house(step, &mut random);
            agency.site.reload(&server).await;
            agency.receive().await;
            let site = &agency.site;
            let copy = format!("copy{step}.db");
            site.cli(&format!("backup {copy}")).await;
            copies.push(copy.clone());
            if step == staging_step {
                agency.let_staging_erase_all(&copy).await;
            }
            if step % 4 == 3 {
                server.stop().await;
                fs::remove_dir_all(site.path("data")).unwrap();
                server = site.start().await;
                for copy in [random.choice(&copies).unwrap(), &copy] {
                    site.cli(&format!("restore {copy} --yes")).await;
                }
            }
            delivered = agency.check(&format!("seed {seed}, step {step}")).await;
        }
        assert!(
            delivered > 0 && agency.promo.is_some(),
            "seed {seed} tried too little"
        );
    }
}
