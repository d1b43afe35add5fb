//! The console: its guards over plain HTTP, and its use in a real browser.

use reqwest::RequestBuilder;
use serde_json::json;

use super::decisions::{Group, decide};
use crate::support::*;

fn site_for(db: Db, crm: &Mock) -> Site {
    Site::with_form(db, &["crm"], &crm.as_destination("crm")).with("ADMIN__PASSWORD", "sesame")
}

pub async fn as_admin(request: RequestBuilder) -> (u16, String) {
    let response = send_as_admin(request).await;
    (
        response.status().as_u16(),
        String::from_utf8_lossy(&response.bytes().await.unwrap()).into(),
    )
}

pub fn submit(site: &Site, path: &str, form: &str) -> RequestBuilder {
    CLIENT
        .post(site.admin_url(path))
        .header("content-type", "application/x-www-form-urlencoded")
        .body(form.to_owned())
}

#[tokio::test]
async fn nothing_changes_on_a_get_or_on_another_sites_post() {
    let site = site_for(Db::Sqlite, &Mock::answering(200).await);
    let _server = site.start().await;
    site.accept(&lead("1")).await;
    let erasure = form_of(&page(&site, "/erase?id=1").await, "Erase for good");
    for (name, value) in [
        ("sec-fetch-site", "cross-site"),
        ("sec-fetch-site", "same-site"),
        ("origin", "https://example.org"),
        ("origin", "null"),
    ] {
        assert_eq!(
            as_admin(submit(&site, "/erase", &erasure).header(name, value))
                .await
                .0,
            403
        );
    }
    for (path, status) in [
        ("/erase?id=1", 200),
        ("/retry", 405),
        ("/cancel", 405),
        ("/leads/1/resend?to=crm", 405),
    ] {
        let response = send_as_admin(CLIENT.get(site.admin_url(path))).await;
        assert_eq!(response.status(), status);
        assert_has(
            response.headers()["content-security-policy"]
                .to_str()
                .unwrap(),
            &["default-src 'none'"],
        );
    }
    assert_eq!(site.json("leads list").await.len(), 1);
    assert_eq!(
        as_admin(submit(&site, "/erase", &erasure).header("origin", site.admin_url("")))
            .await
            .0,
        303
    );
    assert_eq!(site.json("leads list").await.len(), 0);
}

on_both_databases!(every_page_and_button_works_empty_and_full);

/// Not always in the same way, or the destination would count as failing.
pub async fn refusing_each_lead() -> Mock {
    let mut statuses = [422, 400].into_iter().cycle();
    Mock::start(move |_| reply(statuses.next()?, "")).await
}

async fn every_page_and_button_works_empty_and_full(db: Db) {
    let crm = refusing_each_lead().await;
    let site = site_for(db, &crm).with("DELIVERY__CONCURRENCY", "1");
    let _server = site.start().await;
    let shows = async |path: &str, parts: &[&str]| {
        let (status, page) = as_admin(CLIENT.get(site.admin_url(path))).await;
        assert_eq!(status, 200, "{path}: {page}");
        assert_has(&page, parts);
        page
    };
    shows("/", &["All is well", "No leads yet"]).await;
    shows("/leads", &["submit your form"]).await;
    shows("/rejected", &["Nothing needs a decision"]).await;

    for id in 0..51 {
        site.accept(&lead_with(
            &id.to_string(),
            json!({"name": format!("Visitor {id}.")}),
        ))
        .await;
    }
    site.post_as("contact", SECRET, now() - 900, &lead("stale"))
        .await;
    site.deliveries_reach("failed", 51).await;
    shows("/", &["51 failed deliveries", "<strong>51<", "HTTP 4"]).await;
    shows("/forms/contact", &["today: 51", "51 failed"]).await;
    let first = shows("/leads?form=contact&search=visitor", &["Visitor 50."]).await;
    let older = first
        .split("rel=\"next\" href=\"")
        .nth(1)
        .unwrap()
        .split('"')
        .next()
        .unwrap()
        .replace("&amp;", "&")
        .replace("&#x2f;", "/");
    assert_lacks(&older, &["visitor"]);
    assert_lacks(&shows(&older, &["Visitor 0."]).await, &["Visitor 1."]);
    shows(
        "/leads/export?format=csv&search=visitor+7.",
        &["id,form", "Visitor 7."],
    )
    .await;
    assert_eq!(
        shows("/leads/export?format=jsonl&lead=2", &["Visitor 1."])
            .await
            .lines()
            .count(),
        1
    );
    shows("/leads/export?format=xlsx", &["xl/worksheets"]).await;
    let waiting = shows("/rejected", &["crm: 51 failed", "s ahead of the sender"]).await;

    crm.answer(200);
    Group::on(&waiting, "crm: 51 failed")
        .decide_rest(&site, "retry")
        .await;
    let stale = Group::on(&waiting, "contact: 1 refused");
    decide(&site, &stale.button("accept", "")).await;
    click(&site, "/leads/1/resend", "to=log").await;
    site.post_as("contact", "guess", now(), &lead("forged"))
        .await;
    Group::on(&page(&site, "/decisions").await, "contact: 1 refused")
        .remove(&site, "")
        .await;
    assert!(site.json("rejected list").await.is_empty());
    site.deliveries_reach("delivered", 53).await;
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn in_a_browser_a_lead_full_of_markup_is_found_retried_and_erased_and_runs_nothing() {
    let markup = "Mallory </bdi></a><img src=x onerror=alert(1)><script>alert(1)</script>\"'";
    let crm = Mock::start(move |_| reply(400, markup)).await;
    let site = site_for(Db::Sqlite, &crm);
    let _server = site.start().await;
    let browser = Browser::start().await;
    site.accept(&lead("harmless")).await;
    let fields = json!({"name": markup, markup: "x".repeat(500)});
    site.accept(
        &json!({
            "id": markup,
            "overviewUrl": "javascript:alert(1)",
            "fields": fields,
            "meta": {markup: markup},
        })
        .to_string(),
    )
    .await;
    site.post_as("%3Cimg%20src=x%3E", SECRET, now(), &lead("1"))
        .await;
    site.deliveries_reach("failed", 2).await;
    crm.answer(200);
    let shows_safely = async |text: &str| {
        browser.shows(text).await;
        let checks = "[document.querySelectorAll('img, script, [href^=javascript]').length, \
                      document.documentElement.scrollWidth <= innerWidth]";
        assert_eq!(
            browser.evaluate(checks).await,
            json!([0, true]),
            "at {text}"
        );
    };

    browser.set_width(375).await;
    browser.sign_in_to(&site.admin_url("/")).await;
    shows_safely("2 failed deliveries").await;
    browser.click("Decisions").await;
    shows_safely("Retry the rest").await;
    browser.click("Leads").await;
    shows_safely("Jan Kowalski").await;
    browser.type_and_enter("search", "</bdi></a><img").await;
    eventually("one is found", async || {
        browser
            .evaluate("document.querySelectorAll('tbody tr').length")
            .await
            == 1
    })
    .await;
    browser.click("Mallory").await;
    shows_safely("Timeline").await;
    browser.shows(markup).await;
    browser.click("Retry now").await;
    shows_safely("Queued 1 delivery").await;
    site.deliveries_reach("delivered", 1).await;
    browser.click("Erase").await;
    shows_safely("Erase 1 lead?").await;
    browser.click("Erase for good").await;
    shows_safely("Erased 1 lead").await;
    assert_eq!(site.json("leads list").await.len(), 1);
}

/// The body that the page's form with this button would post.
pub fn form_of(page: &str, button: &str) -> String {
    let form = page
        .split("<form")
        .find(|form| form.split("</form>").next().unwrap().contains(button));
    let form = form
        .unwrap_or_else(|| panic!("no {button:?} in {page}"))
        .split("</form>")
        .next()
        .unwrap();
    let mut body = url::form_urlencoded::Serializer::new(String::new());
    for input in form.split("name=\"").skip(1) {
        if let [name, " value=", value, ..] = input.split('"').collect::<Vec<_>>()[..] {
            body.append_pair(name, &value.replace("&#x2f;", "/").replace("&amp;", "&"));
        }
    }
    body.finish()
}

/// Where the page's link with this text leads.
pub fn link_of(page: &str, text: &str) -> String {
    let (before, _) = page.split_once(&format!("\">{text}")).unwrap();
    let (_, link) = before.rsplit_once("href=\"").unwrap();
    link.replace("&#x2f;", "/").replace("&amp;", "&")
}

pub async fn page(site: &Site, path: &str) -> String {
    as_admin(CLIENT.get(site.admin_url(path))).await.1
}

/// Posts, and returns the address that the answer leads to.
pub async fn click(site: &Site, path: &str, form: &str) -> String {
    let response = send_as_admin(submit(site, path, form)).await;
    assert_eq!(response.status(), 303, "{path} {form}");
    response.headers()["location"].to_str().unwrap().to_owned()
}

/// `SCREENSHOTS=FOLDER` saves each page.
#[tokio::test]
#[ignore = "needs Chromium"]
async fn thirty_forms_with_long_names_fit_a_phone_and_a_laptop_in_both_languages() {
    let fine = Mock::answering(200).await;
    let broken = Mock::answering(401).await;
    let long = "hotel_nad_wisla.kontakt_rezerwacje_grupowe_i_konferencje.2026";
    let mut rest =
        fine.as_destination("biuro") + "[destinations.newsletter]\ntype = 'log'\nwhen = 'fields.x'";
    rest += &broken.as_destination(&format!("'{long}'"));
    rest += &format!("[forms.'{long}']\nsecret = 'long'\ndeliver_to = ['{long}', 'biuro']\n");
    for number in 0..28 {
        let to = ["biuro", "log", "newsletter"][number % 3];
        rest += &format!("[forms.klient-{number}]\nsecret = 's{number}'\ndeliver_to = '{to}'\n");
    }
    let browser = Browser::start().await;
    for (language, dismiss, dismissed) in [
        ("en", "Dismiss", "Dismissed: lead unrouted"),
        ("pl", "Zamknij", "Zamknięto sprawę"),
    ] {
        let site = Site::with_form(Db::Sqlite, &["biuro"], &rest)
            .with("ADMIN__PASSWORD", "sesame")
            .with("LANGUAGE", language);
        let _server = site.start().await;
        for id in 0..7 {
            site.post_as(
                long,
                "long",
                now(),
                &lead(&format!("018f5c2e-0000-7000-8000-00000000000{id}")),
            )
            .await;
        }
        for number in [0, 1, 2, 3, 4, 6] {
            site.post_as(
                &format!("klient-{number}"),
                &format!("s{number}"),
                now(),
                &lead("1"),
            )
            .await;
        }
        site.post_as("contact", SECRET, now() - 900, &lead("stale"))
            .await;
        site.post_as("kontakt", SECRET, now(), &lead("mistyped"))
            .await;
        site.problem("destination_failing").await;
        site.problem("lead_unrouted").await;
        let url = |path| site.admin_url(path);
        browser.sign_in_to(&url("/")).await;
        for width in [360, 1280] {
            browser.set_width(width).await;
            for (name, path) in [
                ("overview", "/"),
                ("rejected", "/rejected"),
                ("leads", "/leads"),
                ("lead", "/leads/1"),
            ] {
                browser.open(&url(path)).await;
                browser
                    .save_screenshot(&format!("{name}-{language}-{width}"))
                    .await;
                let fits = browser
                    .evaluate("document.documentElement.scrollWidth <= innerWidth")
                    .await;
                assert_eq!(fits, true, "{path} in {language} at {width}");
            }
        }
        browser.open(&url("/")).await;
        browser.click(dismiss).await;
        browser.shows(dismissed).await;
    }
}

#[tokio::test]
async fn the_polish_console_words_causes_mistakes_and_placeholders_in_polish() {
    let site = Site::with_form(Db::Sqlite, &[], "")
        .with("ADMIN__PASSWORD", "sesame")
        .with("LANGUAGE", "pl");
    let _server = site.start().await;
    site.post_as("typo", "guess", now(), &lead("1")).await;
    // As if it had been signed with a secret that is gone since.
    site.post_as("contact", "old", now() - 900, &lead("2"))
        .await;
    site.verify_kept_request(2).await;
    site.add_refusal_tally("(unknown)", "body_too_large", 4_102_444_800_000)
        .await;
    let shown = page(&site, "/rejected").await;
    assert_has(
        &shown,
        &[
            "nieznane adresy: 1 odrzucone",
            "czas się nie zgadza",
            "max_body",
        ],
    );
    assert!(!shown.contains(">(unknown)"));
    let listed = site.cli("rejected list").await;
    assert_has(&listed, &["unknown addresses", "max_body"]);
    assert!(!listed.contains("(unknown)"));
    let get = |path| CLIENT.get(site.admin_url(path));
    for (request, words) in [
        (get("/leads/abc"), "to nie jest numer"),
        (get("/leads?since=soon"), "podaj datę"),
        (get("/leads?form=c?ntact"), "nie ma formularza"),
        (get("/leads/export?format=jsonl&report=true"), "raport może"),
    ] {
        let (status, page) = as_admin(request).await;
        assert_eq!(status, 400, "{words}");
        assert_has(&page, &[words]);
    }
    let accept = Group::on(&shown, "contact: 1 odrzucone").button("accept", "");
    assert_has(
        &decide(&site, &accept).await,
        &["notice neutral", "jako drugi sekret"],
    );
    assert_has(
        &as_admin(get("/decisions?state=x")).await.1,
        &["nie pochodzi z konsoli"],
    );
    assert_has(&page(&site, "/sign-in").await, &["Zaloguj się", "Hasło"]);
}
