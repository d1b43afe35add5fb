//! A command that a problem prints touches what that problem is about, and nothing else.

use crate::support::*;

/// The command in the problem's message that starts so.
async fn advice(site: &Site, kind: &str, subject: &str, start: &str) -> String {
    let mut message = None;
    eventually(&format!("{kind} {subject}"), async || {
        let mut lines = site.json("status").await.into_iter();
        let problem = lines.find(|line| line["kind"] == kind && line["subject"] == subject);
        message = problem.map(|line| line["message"].as_str().unwrap().to_owned());
        message.is_some()
    })
    .await;
    let message = message.unwrap();
    let command = message.split('`').find(|part| part.starts_with(start));
    command.unwrap().to_owned()
}

/// Each delivery as its lead, destination and state, sorted.
async fn deliveries(site: &Site) -> Vec<String> {
    let mut all = Vec::new();
    for line in site.json("deliveries list").await {
        let words = ["lead", "destination", "state"].map(|key| line[key].as_str().unwrap());
        all.push(words.join(" "));
    }
    all.sort();
    all
}

#[tokio::test]
async fn cancelling_for_a_renamed_or_failed_destination_spares_the_others() {
    let crm = Mock::answering(400).await;
    let site = Site::new(Db::Sqlite, "");
    let configure = |name: &str, keys: &str| {
        let rest = crm.as_destination(name) + keys + &crm.as_destination("other") + keys;
        site.configure_form(&[name, "other"], &rest);
    };
    configure("old", "");
    let server = site.start().await;
    site.accept(&lead("1")).await;
    site.deliveries_reach("failed", 2).await;
    configure("old", "paused = true");
    site.reload(&server).await;
    site.accept(&lead("2")).await;

    let cancel = advice(&site, "delivery_failed", "old", "deliveries cancel").await;
    site.cli(&format!("{cancel} --yes")).await;
    let mut expected = [
        "1 old cancelled",
        "1 other failed",
        "2 old pending",
        "2 other pending",
    ];
    assert_eq!(deliveries(&site).await, expected);

    configure("new", "paused = true");
    let cancel = advice(&site, "destination_removed", "old", "deliveries cancel").await;
    site.cli(&format!("{cancel} --yes")).await;
    expected[2] = "2 old cancelled";
    assert_eq!(deliveries(&site).await, expected);
}

#[tokio::test]
async fn deciding_on_one_forms_held_leads_spares_its_real_ones_and_another_forms() {
    let holding = "hold_when = \"id != 'real'\"\n";
    let rest = format!("{holding}[forms.other]\nsecret = 'other'\ndeliver_to = ['log']\n{holding}");
    let site = Site::with_form(Db::Sqlite, &["log"], &rest).with("ALERTS__REVIEW_AFTER", "1s");
    let _server = site.start().await;
    site.accept(&lead("real")).await;
    site.post_as("other", "other", now(), &lead("bystander"))
        .await;
    for (id, start) in [("good", "leads release"), ("spam", "leads junk")] {
        site.accept(&lead(id)).await;
        let command = advice(&site, "review_due", "contact", start).await;
        site.cli(&format!("{command} --yes")).await;
    }
    site.deliveries_reach("delivered", 2).await;
    let expected = [
        "bystander log held",
        "good log delivered",
        "real log delivered",
        "spam log cancelled",
    ];
    assert_eq!(deliveries(&site).await, expected);
    assert_eq!(site.json("leads list --junk").await.len(), 1);
}
