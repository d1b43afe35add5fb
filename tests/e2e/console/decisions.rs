//! The page of what needs a decision, and the buttons on a lead's page.

use serde_json::json;

use crate::console::pages::{as_admin, click, form_of, page, refusing_each_lead, submit};
use crate::console::search::link;
use crate::support::*;

on_both_databases!(
    real_leads_are_found_in_a_flood_and_the_rest_is_junked_after_a_question,
    each_client_and_reason_has_its_own_group_and_count,
    a_button_touches_only_what_its_page_showed_and_acts_once,
    removing_a_forms_last_request_dismisses_only_the_losses_that_the_page_showed,
);

/// One group of a page, from its heading to the end of its form.
pub struct Group(String);

impl Group {
    pub fn on(page: &str, heading: &str) -> Self {
        let mut groups = page.split("<section").skip(1);
        let group = groups.find(|group| group.contains(&format!("{heading}</h")));
        let group = group.unwrap_or_else(|| panic!("no {heading:?} in {page}"));
        Self(group.split("</section>").next().unwrap().to_owned())
    }

    /// What a browser posts for this button of the first row that has these words.
    pub fn button(&self, decision: &str, words: &str) -> String {
        let row = self.0.split("<li").skip(1).find(|row| row.contains(words));
        pressing(row.unwrap().split("</li>").next().unwrap(), decision)
    }

    /// The question that a button for all the rest leads to.
    pub async fn ask(&self, site: &Site, decision: &str) -> String {
        question(
            site,
            &pressing(self.0.split_once("</ul>").unwrap().1, decision),
        )
        .await
    }

    /// Answers that question, and returns the page after it.
    pub async fn decide_rest(&self, site: &Site, decision: &str) -> String {
        decide(site, &form_of(&self.ask(site, decision).await, "Yes, ")).await
    }

    pub async fn remove(&self, site: &Site, words: &str) -> String {
        let question = question(site, &self.button("remove", words)).await;
        decide(site, &form_of(&question, "Yes, ")).await
    }
}

fn pressing(html: &str, decision: &str) -> String {
    assert_has(html, &[&format!("name=\"decision\" value=\"{decision}\"")]);
    form_of(html.split("<button").next().unwrap(), "name=\"once\"") + "&decision=" + decision
}

async fn question(site: &Site, form: &str) -> String {
    let (status, question) = as_admin(submit(site, "/decisions", form)).await;
    assert_eq!(status, 200, "{question}");
    question
}

pub async fn decide(site: &Site, form: &str) -> String {
    page(site, &click(site, "/decisions", form).await).await
}

fn from(name: &str, message: &str) -> String {
    lead_with(name, json!({"name": name, "message": message}))
}

async fn real_leads_are_found_in_a_flood_and_the_rest_is_junked_after_a_question(db: Db) {
    let site =
        Site::with_form(db, &["log"], "hold_when = 'true'").with("ADMIN__PASSWORD", "sesame");
    let _server = site.start().await;
    for name in ["Anna", "Ewa"] {
        site.accept(&from(name, &format!("{name} pyta o wesele")))
            .await;
    }
    for number in 0..103 {
        site.accept(&from(&format!("Bot {number}."), "Cheap pills"))
            .await;
    }
    site.deliveries_reach("held", 105).await;
    let first = page(&site, "/decisions").await;
    assert_has(
        &first,
        &[
            "Bot 102.",
            "Cheap pills",
            "hold_when",
            "1–30 of 105",
            "likeliest",
        ],
    );
    assert!(first.find("Anna") < first.find("Bot 102."));
    let address = click(
        &site,
        "/decisions/search?group=:held:match",
        "search=WESELE",
    )
    .await;
    assert_lacks(&address.to_lowercase(), &["wesele"]);
    let found = Group::on(&page(&site, &address).await, "2 held as likely junk");
    let released = decide(&site, &found.button("release", "Anna")).await;
    assert_has(&released, &["Released 1 lead", "1 held as likely junk"]);
    assert_has(
        &found.decide_rest(&site, "release").await,
        &["Released 1 lead"],
    );
    site.deliveries_reach("delivered", 2).await;

    // A lead that comes meanwhile would be on the first page, which has been passed.
    let next = link(&page(&site, "/decisions").await, "next").unwrap();
    site.accept(&from("Unseen", "Pytanie")).await;
    site.deliveries_reach("held", 104).await;
    let flood = Group::on(&page(&site, &next).await, "103 held as likely junk");
    // As if the clock had since been set back by a day.
    site.age_deliveries(-86_400_000).await;
    let question = flood.ask(&site, "junk").await;
    assert_has(&question, &["Mark 103 leads as junk?", "To undo it"]);
    assert_eq!(site.leads_marked_as_junk().await, 0);
    let after = decide(&site, &form_of(&question, "Yes, ")).await;
    assert_has(&after, &["Marked 103 leads", "Unseen"]);

    let junk = Group::on(
        &page(&site, "/decisions?decided=true").await,
        "103 marked as junk",
    );
    junk.decide_rest(&site, "release").await;
    site.deliveries_reach("delivered", 105).await;
}

async fn each_client_and_reason_has_its_own_group_and_count(db: Db) {
    let crm = refusing_each_lead().await;
    let main = crm.as_destination("crm") + "[destinations.later]\ntype = 'log'\npaused = true";
    let site = Site::new(db, &main).with("ADMIN__PASSWORD", "sesame");
    for (name, title) in [("hotel", "Hotel Pod Różą"), ("salon", "Salon Ewa")] {
        let text = format!(
            "title = '{title}'\n[forms.{name}]\nsecret = '{name}'\ndeliver_to = ['crm', 'later']
             hold_when = \"fields.message == 'spam'\""
        );
        site.write(&format!("config/clients/{name}.toml"), text);
    }
    let _server = site.start().await;
    for (form, name, message) in [
        ("hotel", "Anna", "Wesele"),
        ("hotel", "Bot 1", "spam"),
        ("hotel", "Bot 2", "spam"),
        ("hotel", "Bot 3", "spam"),
        ("salon", "Bot 4", "spam"),
    ] {
        site.post_as(form, form, now(), &from(name, message)).await;
    }
    site.post_as("salon", "guess", now(), &from("Forger", "Hello"))
        .await;
    site.deliveries_reach("held", 8).await;
    site.deliveries_reach("failed", 1).await;

    let all = page(&site, "/decisions").await;
    assert_has(
        &all,
        &["decision (7)</h1>", "Hotel Pod Różą</h2>", "Salon Ewa</h2>"],
    );
    for html in [&all, &page(&site, "/").await, &page(&site, "/leads").await] {
        let menu = html.split("<nav").nth(1).unwrap().split("</nav>").next();
        assert_has(menu.unwrap(), &[">7<"]);
    }
    assert_has(
        &Group::on(&all, "crm: 1 failed").0,
        &["Anna", "Wesele", "HTTP 422"],
    );
    assert_has(&Group::on(&all, "salon: 1 refused").0, &["Forger", "Hello"]);
    assert_lacks(&Group::on(&all, "salon: 1 refused").0, &["Accept"]);
    assert_lacks(&Group::on(&all, "later: 1 waiting").0, &["Retry", "Junk"]);
    assert_lacks(
        &page(&site, "/decisions?client=salon").await,
        &["Anna", "Bot 1"],
    );

    let held = page(&site, "/leads/2").await;
    assert_has(&held, &[">Release<", ">Junk<"]);
    assert_lacks(&held, &[">Cancel<", "Resend"]);
    let waiting = page(&site, "/leads/1").await;
    assert_has(&waiting, &["Resend to crm"]);
    assert_lacks(&waiting, &["Resend to later"]);
    for (path, form, says) in [
        ("/leads/1/resend", "to=later", "already waits"),
        (
            "/retry",
            "lead=1&destination=later&state=pending",
            "is paused",
        ),
    ] {
        let after = page(&site, &click(&site, path, form).await).await;
        assert_has(&after, &["notice neutral", says]);
    }

    let hotel = Group::on(&all, "3 held as likely junk");
    let others = hotel.button("junk", "").replace("&row=", "&row=5&was=");
    assert_has(&decide(&site, &others).await, &["Nothing was done"]);
    hotel.decide_rest(&site, "junk").await;
    site.deliveries_reach("held", 2).await;
}

async fn a_button_touches_only_what_its_page_showed_and_acts_once(db: Db) {
    let crm = refusing_each_lead().await;
    let rest = crm.as_destination("crm") + "[forms.other]\nsecret = 'other'\ndeliver_to = ['crm']";
    let site = Site::with_form(db, &["crm"], &rest)
        .with("ADMIN__PASSWORD", "sesame")
        .with("STORAGE__KEEP_REJECTED", "7d");
    let _server = site.start().await;
    let trouble = async |id: &str| {
        for (form, secret) in [("contact", SECRET), ("other", "other")] {
            site.post_as(form, secret, now(), &lead(id)).await;
            site.post_as(form, secret, now() - 900, &lead(&format!("stale {id}")))
                .await;
        }
    };
    trouble("shown").await;
    site.deliveries_reach("failed", 2).await;
    let shown = page(&site, "/rejected?form=contact").await;
    assert_has(&shown, &["Jan Kowalski", "expires", "HTTP 4"]);
    trouble("later").await;
    site.deliveries_reach("failed", 4).await;

    let failed = Group::on(&shown, "crm: 1 failed");
    let retry = failed.button("retry", "");
    let (first, second) = tokio::join!(
        click(&site, "/decisions", &retry),
        click(&site, "/decisions", &retry)
    );
    for address in [&first, &second] {
        assert!(address.starts_with("/rejected?form=contact&"));
        assert_has(&page(&site, address).await, &["Queued 1 delivery for crm"]);
    }
    assert_lacks(&page(&site, &second).await, &["Queued"]);
    eventually("it has failed again", async || site.attempts().await == 5).await;
    assert_eq!(site.deliveries_in("pending").await, 0);
    Group::on(&shown, "contact: 1 refused")
        .remove(&site, "")
        .await;
    assert_eq!(site.requests_kept().await, 3);

    let other = page(&site, "/decisions?form=other").await;
    Group::on(&other, "crm: 2 failed")
        .decide_rest(&site, "cancel")
        .await;
    assert_eq!(site.deliveries_in("cancelled").await, 2);
    crm.answer(200);
    Group::on(&other, "other: 2 refused")
        .decide_rest(&site, "accept")
        .await;
    assert_eq!(site.requests_kept().await, 1);
    let decided = page(&site, "/decisions?decided=true").await;
    Group::on(&decided, "crm: 2 cancelled")
        .decide_rest(&site, "retry")
        .await;
    site.deliveries_reach("delivered", 4).await;
    for (path, status) in [
        ("/leads/x", 400),
        ("/rejected?state=x", 400),
        ("/nowhere", 404),
    ] {
        let (answered, page) = as_admin(CLIENT.get(site.admin_url(path))).await;
        assert_eq!(answered, status);
        assert_has(&page, &["<html", "Back to the overview"]);
    }
}

/// A request that looks like a lead and cannot be kept, for it has no signature.
async fn lose_a_lead(site: &Site, lost: i64) {
    let url = site.url("/webhooks/contact");
    let body = lead(&format!("bare {lost}"));
    post(&url, None, &body).await.unwrap();
    eventually("the loss is recorded", async || {
        site.refusal_tallies_at(lost).await == 1 && site.problems_counting(lost).await == 1
    })
    .await;
}

async fn removing_a_forms_last_request_dismisses_only_the_losses_that_the_page_showed(db: Db) {
    let site = Site::with_form(db, &[], "").with("ADMIN__PASSWORD", "sesame");
    let _server = site.start().await;
    let forge = async |name| {
        site.post_as("contact", "guess", now(), &from(name, ""))
            .await
    };
    let left = async || {
        [
            site.requests_kept().await,
            site.refusal_tallies().await,
            site.problems_stored_of("requests_refused").await,
        ]
    };
    forge("Anna").await;
    forge("Ewa").await;
    lose_a_lead(&site, 1).await;
    let shown = Group::on(&page(&site, "/decisions").await, "2 refused");
    shown.remove(&site, "Anna").await;
    assert_eq!(left().await, [1, 1, 1]);
    lose_a_lead(&site, 2).await;
    shown.decide_rest(&site, "remove").await;
    assert_eq!(left().await, [0, 1, 1]);
    forge("Ola").await;
    let shown = Group::on(&page(&site, "/decisions").await, "1 refused");
    shown.remove(&site, "").await;
    assert_eq!(left().await, [0, 0, 0]);
}

#[tokio::test]
async fn a_failed_row_has_the_destinations_reason_and_a_queued_lead_needs_no_decision() {
    let crm = Mock::start(|_| reply(422, "phone is too short")).await;
    let site = Site::with_form(Db::Sqlite, &["crm"], &crm.as_destination("crm"))
        .with("ADMIN__PASSWORD", "sesame");
    let _server = site.start().await;
    site.accept(&lead("1")).await;
    site.deliveries_reach("failed", 1).await;
    let failed = Group::on(&page(&site, "/decisions").await, "crm: 1 failed");
    assert_has(&failed.0, &["phone is too short"]);
    crm.behave(|_| None);
    assert_has(
        &decide(&site, &failed.button("retry", "")).await,
        &["Queued 1", "Nothing needs a decision"],
    );
}
