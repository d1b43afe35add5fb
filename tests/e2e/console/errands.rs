//! A flood and a request for access, dealt with in Chromium by mouse and by keyboard.

use serde_json::json;

use super::pages::{as_admin, page, submit};
use crate::support::*;

const WAYS: [(Device, u32); 2] = [(Device::Mouse, 375), (Device::Keyboard, 1280)];

#[tokio::test]
#[ignore = "needs Chromium"]
async fn five_real_leads_in_a_flood_of_300_are_released_and_all_the_rest_is_junk() {
    let browser = Browser::start().await;
    for (device, width) in WAYS {
        let rest = "hold_when = 'true'\n[destinations.crm]\ntype = 'log'\npaused = true";
        let site = Site::with_form(Db::Sqlite, &["crm"], rest).with("ADMIN__PASSWORD", "sesame");
        let _server = site.start().await;
        let topics = ["wesele", "chrzciny", "noclegi", "parking", "komunię"];
        for number in 0..305 {
            let fields = match topics.get(number / 61).filter(|_| number % 61 == 7) {
                Some(topic) => {
                    json!({"name": "Anna Nowak", "phone": format!("601 602 {number:03}"), "message": format!("Pytam o {topic}.")})
                }
                None => {
                    json!({"name": "Robert", "email": format!("bot{number}@example.com"), "message": format!("Best offer {number} at https://example.org")})
                }
            };
            site.accept(&lead_with(&number.to_string(), fields)).await;
        }
        site.deliveries_reach("held", 305).await;
        let hands = Hands {
            browser: &browser,
            device,
        };
        browser.set_width(width).await;
        browser.sign_in_to(&site.admin_url("/decisions")).await;
        let height = browser.evaluate("document.body.scrollHeight").await;
        assert!(
            height.as_u64() < Some(if width < 500 { 6000 } else { 2500 }),
            "{height}"
        );
        browser.save_screenshot(&format!("flood-{width}")).await;

        for _ in topics {
            hands.go("li [value=release]").await;
            let place =
                browser.evaluate("!!document.querySelector('.waiting-rows > :first-child:target')");
            assert_eq!(place.await, true);
        }
        browser
            .save_screenshot(&format!("flood-released-{width}"))
            .await;
        hands.go(".rest [value=junk]").await;
        browser.shows("Mark 300 leads as junk?").await;
        hands.go("main button").await;
        let real = site.json("leads list --reported").await;
        assert_eq!(
            Vec::from_iter(real.iter().map(|lead| &lead["fields"]["name"])),
            ["Anna Nowak"; 5]
        );
        assert_eq!(site.leads_marked_as_junk().await, 300);
    }
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_request_for_access_is_answered_with_that_persons_leads_and_requests_alone() {
    let site = Site::with_form(Db::Sqlite, &["log"], "").with("ADMIN__PASSWORD", "sesame");
    let _server = site.start().await;
    for (id, fields) in [
        (
            "hers",
            json!({"name": "Anna Nowak", "email": "anna@example.com", "message": "Wesele"}),
        ),
        (
            "namesake",
            json!({"name": "Joanna Nowak", "email": "joanna@example.com"}),
        ),
        (
            "friend",
            json!({"name": "Ewa Lis", "email": "ewa@example.com", "message": "Od anna@example.com"}),
        ),
    ] {
        site.accept(&lead_with(id, fields)).await;
    }
    let refused = lead_with(
        "refused",
        json!({"email": "anna@example.com", "message": "Chrzciny"}),
    );
    site.post_as("contact", SECRET, now() - 900, &refused).await;
    let browser = Browser::start().await;
    browser.sign_in_to(&site.admin_url("/")).await;

    for (device, width) in WAYS {
        let hands = Hands {
            browser: &browser,
            device,
        };
        browser.set_width(width).await;
        browser.open(&site.admin_url("/leads")).await;
        if device == Device::Mouse {
            hands.go("#lead-1 a").await;
            hands.go("a[href^='/person']").await;
        } else {
            hands.go("a[href='/person']").await;
            hands.fill("[name=person]", " Anna@Example.com").await;
            hands.go("[role=search] button").await;
            assert_lacks(
                browser.evaluate("location.href").await.as_str().unwrap(),
                &["nna"],
            );
        }
        browser.shows("They are not exported").await;
        browser.save_screenshot(&format!("person-{width}")).await;
        let form = browser.evaluate(
            "`${new URLSearchParams(new FormData(document.querySelector('.ticks')))}&format=csv`",
        );
        let (_, file) = as_admin(submit(
            &site,
            "/person/export",
            form.await.as_str().unwrap(),
        ))
        .await;
        assert_has(&file, &["Wesele", "Chrzciny"]);
        assert_eq!(file.lines().count(), 3, "{file}");
        hands.go("a.danger").await;
        browser.shows("Erase 1 lead?").await;
    }
    browser.click("Erase for good").await;
    browser.shows("Erased 1 lead and 1 request").await;
    assert_eq!(site.leads_stored().await, 2);
    assert_lacks(&page(&site, "/erase?search=nowak").await, &["checked"]);
}
