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

#[tokio::test]
async fn retrying_and_giving_up_a_pause_or_a_backlog_spare_other_forms_and_destinations() {
    let crm = Mock::answering(400).await;
    let silent = Mock::start(|_| None).await;
    let rest = format!(
        "[forms.other]\nsecret = 'other'\ndeliver_to = ['paused']{}{}{}{}paused = true",
        crm.as_destination("crm"),
        crm.as_destination("erp"),
        silent.as_destination("slow"),
        crm.as_destination("paused"),
    );
    let site = Site::with_form(Db::Sqlite, &["crm", "erp", "paused", "slow"], &rest)
        .with("ALERTS__REVIEW_AFTER", "1s")
        .with("ALERTS__FAILING_FOR", "1s");
    let _server = site.start().await;
    site.accept(&lead("1")).await;
    site.post_as("other", "other", now(), &lead("2")).await;
    site.deliveries_reach("failed", 2).await;
    crm.answer(200);

    site.cli(&advice(&site, "delivery_failed", "crm", "deliveries retry").await)
        .await;
    let list = advice(&site, "destination_backlog", "slow", "deliveries list").await;
    assert_eq!(site.json(&list).await.len(), 1);
    for (kind, subject) in [("review_due", "contact"), ("destination_backlog", "slow")] {
        let cancel = advice(&site, kind, subject, "deliveries cancel").await;
        site.cli(&format!("{cancel} --yes")).await;
    }
    site.deliveries_reach("delivered", 1).await;
    let expected = [
        "1 crm delivered",
        "1 erp failed",
        "1 paused cancelled",
        "1 slow cancelled",
        "2 paused pending",
    ];
    assert_eq!(deliveries(&site).await, expected);
}

#[tokio::test]
async fn accepting_resending_and_dismissing_spare_other_requests_leads_and_problems() {
    let rest = "[forms.other]\nsecret = 'other'\ndeliver_to = ['picky']
                [destinations.picky]\ntype = 'log'\nwhen = 'false'";
    let site = Site::with_form(Db::Sqlite, &["picky"], rest);
    let _server = site.start().await;
    for id in ["astray", "still astray"] {
        site.post_as("contact", "other", now(), &lead(id)).await;
    }
    site.accept(&lead("skipped")).await;
    site.accept(&lead("bystander")).await;

    let accept = advice(&site, "requests_refused", "contact", "rejected accept").await;
    site.cli(&accept.replace("NUMBER", "1")).await;
    assert_eq!(site.requests_kept().await, 1);
    let resend = advice(&site, "lead_unrouted", "contact", "leads resend").await;
    let resend = resend
        .replace("ID", "skipped")
        .replace("DESTINATION", "log");
    site.cli(&format!("{resend} --yes")).await;
    site.deliveries_reach("delivered", 1).await;
    site.deliveries_reach("skipped", 3).await;
    site.cli(&advice(&site, "lead_unrouted", "other", "dismiss").await)
        .await;
    let mut left = site.json("status").await;
    left.retain(|line| line["kind"] == "lead_unrouted");
    assert_eq!(left.len(), 1);
    assert_has(
        left[0]["message"].as_str().unwrap(),
        &["1 lead of form contact"],
    );
}

#[tokio::test]
async fn sending_on_a_moved_forms_waiting_leads_spares_its_new_clients() {
    let site = Site::with_form(Db::Sqlite, &[], "");
    let give_form_to = |client: &str| {
        let broken = "[forms.promo]\nsecret = 'promo'\nmistyped = 1";
        site.write(&format!("config/clients/{client}.toml"), broken);
    };
    for client in ["hotel", "salon"] {
        let _ = std::fs::remove_dir_all(site.path("config/clients"));
        give_form_to(client);
        let server = site.start().await;
        site.post_as("promo", "promo", now(), &lead(client)).await;
        server.stop().await;
    }
    for start in ["leads resend", "deliveries cancel"] {
        let command = advice(&site, "destination_backlog", "(undecided)", start).await;
        let command = command.replace("CLIENT", "hotel").replace('\'', "");
        site.cli(&format!("{} --yes", command.replace("DESTINATION", "log")))
            .await;
    }
    let expected = [
        "hotel (undecided) cancelled",
        "hotel log pending",
        "salon (undecided) pending",
    ];
    assert_eq!(deliveries(&site).await, expected);
}
