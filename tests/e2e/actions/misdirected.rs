//! A lead that came to the wrong URL has a way in, and a forgery has none.

use serde_json::json;

use crate::console::decisions::Group;
use crate::console::pages::{click, form_of, page};
use crate::support::*;

on_both_databases!(
    a_request_is_accepted_only_into_the_form_that_it_passes_every_check_of,
    the_console_accepts_one_or_all_and_says_what_became_of_each,
);

fn site_for(db: Db) -> Site {
    let rest = "hold_when = \"id == 'spam'\"
                [forms.other]\nsecret = 'other'
                [forms.strict]\nsecret = 'strict'\nform_id = 'another'";
    Site::with_form(db, &["log"], rest).with("ADMIN__PASSWORD", "sesame")
}

async fn post_astray(site: &Site, secret: &str, at: i64, id: &str) {
    let body = lead(id);
    let header = Some(sign(secret, at, &body));
    let answer = post(&site.url("/webhook/kontakt"), header, &body).await;
    assert_eq!(answer.unwrap().0, 404);
}

async fn a_request_is_accepted_only_into_the_form_that_it_passes_every_check_of(db: Db) {
    let site = site_for(db);
    let server = site.start().await;
    site.accept(&lead("known")).await;
    for id in ["real", "spam", "known"] {
        site.post_as("other", SECRET, now(), &lead(id)).await;
    }
    post_astray(&site, "guess", now(), "forged").await;
    post_astray(&site, SECRET, now() - 900, "stale").await;
    site.post_as("strikt", "strict", now(), &lead("form-id"))
        .await;
    for (shown, remedy) in [
        (site.cli("status").await, "--into contact"),
        (page(&site, "/").await, "accept it into that form"),
    ] {
        assert_has(&shown, &["has 3 refused requests", remedy]);
        assert_lacks(&shown, &["no secret matches", "aliases"]);
    }
    server.stop().await;

    for (arguments, cause) in [
        ("1", "--into contact"),
        ("1 --into other", "that of form `contact` did"),
        ("1 --into nowhere", "there is no form"),
        ("1 99 --into contact", "no request 99"),
        ("4 --into contact", "no secret of form `contact` signed it"),
        ("5 --into contact", "when it arrived"),
        ("6 --into strict", "`form_id`"),
    ] {
        assert_has(
            &site
                .cli_error(&format!("rejected accept {arguments}"))
                .await,
            &[cause],
        );
    }
    let output = site
        .output(&[
            "rejected", "accept", "1", "2", "3", "4", "--into", "Contact",
        ])
        .await;
    assert!(!output.status.success());
    assert_has(
        &String::from_utf8(output.stdout).unwrap(),
        &[
            "1 is a lead now, and will be delivered",
            "2 is a lead now, and is held",
            "3 is a duplicate",
            "4 is refused",
        ],
    );
    assert_eq!(site.json("leads list --form contact").await.len(), 3);
    assert_eq!(site.json("rejected list").await.len(), 3);
}

async fn the_console_accepts_one_or_all_and_says_what_became_of_each(db: Db) {
    let site = site_for(db);
    let _server = site.start().await;
    site.accept(&lead("known")).await;
    for id in ["first", "real", "spam", "known"] {
        post_astray(&site, SECRET, now(), id).await;
    }
    post_astray(&site, "guess", now(), "forged").await;
    post_astray(&site, "other", now(), "another form's").await;
    let shown = page(&site, "/rejected").await;
    assert_lacks(&shown, &["aliases"]);
    post_astray(&site, SECRET, now(), "unseen").await;

    let signed = Group::on(&shown, "4 refused");
    let first = signed.button("accept", "No. 1 ");
    let after = click(&site, "/decisions", &first).await;
    assert_has(
        &page(&site, &after).await,
        &["Accepted 1 request as a lead (no. 1)"],
    );
    let all = form_of(&signed.ask(&site, "accept").await, "Yes, ");
    for _ in 0..2 {
        let after = click(&site, "/decisions", &all).await;
        assert_has(
            &page(&site, &after).await,
            &[
                "as a lead (no. 2)",
                "held: 1 request (no. 3)",
                "a duplicate (no. 4)",
            ],
        );
    }
    assert_has(
        &site.cli_error("rejected accept 5 --into contact").await,
        &["no secret of form"],
    );
    site.deliveries_reach("delivered", 3).await;
    assert_eq!(site.json("rejected list").await.len(), 3);
}

#[tokio::test]
async fn of_forms_that_share_a_secret_the_one_with_its_form_id_is_advised() {
    let forms = "forms.a = { secret = 'same', form_id = 'A' }\nforms.b = { secret = 'same', form_id = 'B' }";
    let site = Site::new(Db::Sqlite, forms);
    let _server = site.start().await;
    for url in ["a", "c"] {
        let body = json!({"id": url, "formId": "B"}).to_string();
        site.post_as(url, "same", now(), &body).await;
    }
    for kept in site.json("rejected list").await {
        assert_has(kept["cause"].as_str().unwrap(), &["--into b"]);
    }
    site.cli("rejected accept 1 2 --into b").await;
    assert_eq!(site.json("leads list --form b").await.len(), 2);
}

#[tokio::test]
async fn a_restore_does_not_bring_back_the_request_of_an_accepted_and_erased_lead() {
    let site = site_for(Db::Sqlite);
    let _server = site.start().await;
    site.post_as("other", SECRET, now(), &lead("1")).await;
    site.cli("backup copy.db").await;
    site.cli("rejected accept 1 --into contact").await;
    site.cli("leads erase --id 1 --yes").await;
    site.cli("restore copy.db --yes").await;
    assert_eq!(site.requests_kept().await, 0);
}

#[tokio::test]
async fn a_request_at_a_wrong_url_is_its_signers_and_shows_the_name_as_it_was_sent() {
    let site = Site::new(Db::Sqlite, "").with("ADMIN__PASSWORD", "sesame");
    for name in ["hotel", "salon"] {
        site.write(
            &format!("config/clients/{name}.toml"),
            format!("[forms.{name}]\nsecret = '{name}'"),
        );
    }
    let _server = site.start().await;
    site.post_as("salon", "hotel", now(), &lead("1")).await;
    site.post_as("hotel-wesle", "hotel", now(), &lead("2"))
        .await;
    site.post_as("hotel", "hotel", now(), "[]").await;

    assert!(site.json("rejected list --client salon").await.is_empty());
    assert_has(
        &site.cli("rejected clear --client salon --yes").await,
        &["Removed 0"],
    );
    assert_eq!(
        site.json("rejected list --client hotel").await[1]["form"],
        "hotel-wesle"
    );
    assert_lacks(&page(&site, "/clients/salon").await, &["refused"]);
    let shown = page(&site, "/decisions?client=hotel").await;
    assert_has(
        &shown,
        &[
            "decision (3)",
            "hotel-wesle",
            "Accept them",
            "add it by hand",
        ],
    );
    assert_lacks(&shown, &["hotel_wesle", "Correct the configuration"]);
}
