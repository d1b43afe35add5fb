//! Restoring from a file with bad pages.

use std::collections::BTreeSet;
use std::fs;

use crate::support::*;

const PAGE: usize = 4096;
const LEADS: usize = 900;
/// Every tenth lead of the file is not delivered yet.
const PENDING: usize = LEADS / 10;

/// A store's file, and a new installation to restore it to.
struct Old {
    file: Vec<u8>,
    /// To the file as it was before any damage.
    whole: StoreFile,
    site: Site,
    crm: Mock,
}

impl Old {
    async fn new() -> Self {
        let old = Site::with_form(Db::Sqlite, &[], "");
        old.start().await.stop().await;
        old.fill_with_tried_leads(LEADS).await;
        Self::of(&old).await
    }

    async fn of(old: &Site) -> Self {
        let file = fs::read(old.path("data/leads.db")).unwrap();
        let crm = Mock::answering(200).await;
        let site = Site::with_form(Db::Sqlite, &["crm"], &crm.as_destination("crm"));
        site.write("whole.db", &file);
        Self {
            file,
            whole: StoreFile::open(&site.path("whole.db")),
            site,
            crm,
        }
    }

    fn page(&mut self, number: usize) -> &mut [u8] {
        &mut self.file[(number - 1) * PAGE..number * PAGE]
    }

    /// Returns how many rows the page had.
    fn spoil_leaf(&mut self, name: &str, index: usize) -> usize {
        let (page, rows) = self.whole.leaves(name)[index];
        self.page(page).fill(0);
        rows
    }

    async fn restore(&self) -> String {
        self.site.write("damaged.db", &self.file);
        let said = self.site.cli("restore damaged.db --yes").await;
        assert_has(&said, &["is damaged"]);
        assert!(fs::read(self.site.path("damaged.db")).unwrap() == self.file);
        said
    }

    async fn leads(&self) -> usize {
        self.site.json("leads list --limit 10000").await.len()
    }

    /// Runs a server until nothing is pending, and requires that exactly the pending leads went out.
    async fn delivers_only_the_pending(&self) {
        let _server = self.site.start().await;
        self.site.deliveries_reach("delivered", LEADS as i64).await;
        let id = |seen: &Seen| seen.json()["id"].as_str().unwrap().parse().unwrap();
        let sent: BTreeSet<usize> = self.crm.seen().iter().map(id).collect();
        assert_eq!(sent, (10..=LEADS).step_by(10).collect());
        assert_eq!(self.crm.count(), PENDING);
    }
}

#[tokio::test]
async fn only_the_leads_on_bad_pages_are_lost_and_a_backup_adds_them() {
    let mut old = Old::new().await;
    let last = old.whole.leaves(part::BODIES).len() - 1;
    let bad = [0, 20, 22, 23, 24, last];
    let lost: usize = bad
        .map(|leaf| old.spoil_leaf(part::BODIES, leaf))
        .iter()
        .sum();
    old.site.write("damaged.db", &old.file);
    let named = format!("{lost} leads");
    assert_has(&old.site.cli("restore damaged.db").await, &[&named]);
    assert_has(&old.restore().await, &["could not be read", &named]);
    assert_eq!(old.leads().await, LEADS - lost);
    assert_eq!(old.site.attempts().await as usize, LEADS - lost);

    old.site.cli("restore whole.db --yes").await;
    assert_eq!(old.leads().await, LEADS);
    old.delivers_only_the_pending().await;
}

#[tokio::test]
async fn a_bad_index_loses_nothing() {
    let mut old = Old::new().await;
    for index in [
        part::LEADS_BY_ID,
        part::LEADS_BY_TIME,
        part::DELIVERIES_BY_STATE,
    ] {
        old.spoil_leaf(index, 1);
    }
    assert_lacks(&old.restore().await, &["could not be read"]);
    assert_eq!(old.leads().await, LEADS);
    old.delivers_only_the_pending().await;
}

#[tokio::test]
async fn deliveries_on_a_bad_page_go_on_from_where_they_were() {
    let mut old = Old::new().await;
    old.spoil_leaf(part::DELIVERIES, 2);
    let lost = old.spoil_leaf(part::ATTEMPTS, 5);
    old.restore().await;
    assert_eq!(old.site.attempts().await as usize, LEADS - lost);
    old.delivers_only_the_pending().await;
}

#[tokio::test]
async fn a_lead_whose_deliveries_cannot_be_known_is_held() {
    let mut old = Old::new().await;
    let lost = old.spoil_leaf(part::DELIVERIES, 2);
    old.spoil_leaf(part::DELIVERIES_BY_STATE, 0);
    let said = old.restore().await;
    let held = old.site.json("deliveries list --state held").await;
    // The leads next to the page may have had a delivery on it.
    assert!((lost + 2..=lost + 4).contains(&held.len()));
    assert_has(held[0]["error"].as_str().unwrap(), &["damaged store"]);
    assert_has(&said, &[&format!("{} leads", held.len()), "leads release"]);
    old.site.cli("leads release --form contact --yes").await;
    old.delivers_only_the_pending().await;
}

#[tokio::test]
async fn a_file_of_an_earlier_release_is_salvaged_too() {
    for version in 1..=3 {
        let earlier = Site::with_form(Db::Sqlite, &[], "");
        earlier.load_format(version).await;
        earlier.fill_earlier_format_with_tried_leads(LEADS).await;
        let mut old = Old::of(&earlier).await;
        let lost = old.spoil_leaf(part::EARLIER_BODIES, 30);
        assert_has(&old.restore().await, &[&format!("{lost} leads")]);
        assert_eq!(old.leads().await, LEADS - lost);
    }
}

#[tokio::test]
async fn garbage_in_any_table_or_index_restores_only_whole_leads() {
    let mut old = Old::new().await;
    let mut random = fastrand::Rng::with_seed(20);

    let mut at_risk = 0;
    for name in old.whole.parts() {
        let leaves = old.whole.leaves(&name);
        let (page, rows) = leaves[leaves.len() / 2];
        // The page's header is spared, so that SQLite believes what follows.
        random.fill(&mut old.page(page)[PAGE / 2..]);
        at_risk += if part::NEEDED_BY_A_LEAD.contains(&name.as_str()) {
            rows
        } else {
            0
        };
    }
    let (schema, _) = *old.whole.leaves(part::SCHEMA).last().unwrap();
    old.page(schema).fill(0xff);
    old.restore().await;
    assert!((LEADS - at_risk..LEADS).contains(&old.leads().await));
    let _server = old.site.start().await;
    old.site.deliveries_reach("pending", 0).await;
    assert_eq!(old.site.deliveries_in("failed").await, 0);
    old.site.cli("status").await;
}

#[tokio::test]
async fn a_file_that_is_cut_off_or_names_no_leads_changes_nothing() {
    let mut old = Old::new().await;
    for length in [50, PAGE, old.file.len() / 2, old.file.len() - 1] {
        old.site.write("bad.db", &old.file[..length]);
        let error = old.site.cli_error("restore bad.db --yes").await;
        assert_has(&error, &["bad.db", "cut off"]);
    }
    old.page(1)[100..].fill(0);
    old.site.write("bad.db", &old.file);
    let error = old.site.cli_error("restore bad.db --yes").await;
    assert_has(&error, &["bad.db", "damaged"]);
    assert!(!old.site.path("data/leads.db").exists());
}

#[tokio::test]
async fn a_file_that_lost_leads_does_not_stand_in_for_its_stores_backups() {
    let mut old = Old::new().await;
    old.spoil_leaf(part::BODIES, 3);
    old.restore().await;
    assert_eq!(old.site.stores_restored().await, 0);
    old.site.cli("restore whole.db --yes").await;
    assert_eq!(old.site.stores_restored().await, 1);
}
