//! Who gets into the console and the metrics, and for how long.

use std::process::{Command, Stdio};

use rustix::process::Signal;

use super::pages::{as_admin, submit};
use crate::support::*;

async fn status(site: &Site, path: &str, (header, value): (&str, &str)) -> u16 {
    let response = CLIENT
        .get(site.admin_url(path))
        .header(header, value)
        .send()
        .await;
    response.unwrap().status().as_u16()
}

async fn is_in(site: &Site, cookie: &str) -> bool {
    status(site, "/leads", ("cookie", cookie)).await == 200
}

async fn session(site: &Site, password: &str) -> String {
    sign_in(&site.admin_url("/"), password).await.unwrap()
}

#[tokio::test]
async fn there_is_no_console_without_a_password_and_guesses_lock_out_nobody_who_is_signed_in() {
    let site = Site::with_form(Db::Memory, &[], "");
    let server = site.start().await;
    assert_eq!(as_admin(CLIENT.get(site.admin_url("/"))).await.0, 404);
    assert_eq!(status(&site, "/metrics", ("cookie", "")).await, 200);

    site.configure_form(&[], "[admin]\npassword = 'sesame'");
    site.reload(&server).await;
    for path in [
        "/",
        "/leads/1",
        "/leads/export?format=csv",
        "/rejected",
        "/erase?id=1",
        "/person",
        "/x",
    ] {
        assert_eq!(
            status(&site, path, ("authorization", "Basic YWRtaW46c2VzYW1l")).await,
            303
        );
    }
    assert_eq!(
        submit(&site, "/erase", "leads=1")
            .send()
            .await
            .unwrap()
            .status(),
        401
    );
    let cookie = session(&site, "sesame").await;
    let mut statuses = Vec::new();
    for _ in 0..30 {
        let answer = submit(&site, "/sign-in", "password=sesam").send().await;
        statuses.push(answer.unwrap().status().as_u16());
    }
    assert!(
        statuses.starts_with(&[401; 10]) && statuses.contains(&429) && !statuses.contains(&303)
    );
    assert!(is_in(&site, &cookie).await);
    eventually("the right password works", async || {
        sign_in(&site.admin_url("/"), "sesame").await.is_some()
    })
    .await;
}

#[tokio::test]
#[ignore = "needs faketime"]
async fn a_session_ends_with_signing_out_with_its_own_password_and_with_time() {
    let admin = "[admin]\npassword_file = 'passwords'\nmetrics_token = 'scraper'";
    let site = Site::with_form(Db::Sqlite, &[], admin).with_movable_clock();
    site.write("passwords", "");
    let server = site.start().await;
    let allow = async |passwords: &str| {
        site.write("passwords", passwords);
        site.reload(&server).await;
    };
    assert_eq!(sign_in(&site.admin_url("/"), "").await, None);
    for (path, token, answer) in [
        ("/metrics", "", 401),
        ("/metrics", "guess", 401),
        ("/metrics", "scraper", 200),
        ("/leads", "scraper", 303),
    ] {
        assert_eq!(
            status(&site, path, ("authorization", &format!("Bearer {token}"))).await,
            answer
        );
    }

    allow("\u{feff}mine\r\nstand-in \r\n").await;
    let [mine, shared, theirs] = [
        session(&site, "mine").await,
        session(&site, "mine").await,
        session(&site, "stand-in").await,
    ];
    assert_eq!(status(&site, "/metrics", ("cookie", &theirs)).await, 200);
    submit(&site, "/sign-out", "")
        .header("cookie", &shared)
        .send()
        .await
        .unwrap();
    allow("mine").await;
    allow("mine\nstand-in").await;
    assert_eq!(
        [
            is_in(&site, &mine).await,
            is_in(&site, &shared).await,
            is_in(&site, &theirs).await
        ],
        [true, false, false]
    );

    site.move_clock("+13h");
    assert!(!is_in(&site, &mine).await);
    let again = session(&site, "mine").await;
    allow("\n").await;
    assert!(!is_in(&site, &again).await);
    assert_eq!(sign_in(&site.admin_url("/"), "mine").await, None);
}

#[tokio::test]
async fn signing_in_leads_to_no_other_site_and_its_cookie_is_guarded() {
    let site = Site::with_form(Db::Memory, &[], "").with("ADMIN__PASSWORD", "sesame");
    let _server = site.start().await;
    for (back, scheme, location) in [
        ("/leads%3Fjunk%3Dtrue", "http", "/leads?junk=true"),
        ("//example.org", "https", "/"),
        ("/%5Cexample.org", "http", "/"),
        ("https://example.org", "http", "/"),
    ] {
        let request = submit(&site, &format!("/sign-in?back={back}"), "password=sesame");
        let response = request
            .header("x-forwarded-proto", scheme)
            .send()
            .await
            .unwrap();
        assert_eq!(response.headers()["location"], location);
        let cookie = response.headers()["set-cookie"].to_str().unwrap();
        assert_has(cookie, &["HttpOnly", "SameSite=Lax"]);
        assert_eq!(cookie.contains("Secure"), scheme == "https");
    }
    let forged =
        submit(&site, "/sign-in", "password=sesame").header("sec-fetch-site", "cross-site");
    assert_eq!(forged.send().await.unwrap().status(), 403);
}

#[tokio::test]
#[ignore = "needs Caddy and Chromium"]
async fn behind_a_prefix_an_alerts_link_leads_to_its_problem_and_signing_out_works() {
    let ops = Mock::answering(200).await;
    let port = free_port();
    let root = format!("http://127.0.0.1:{port}/leads-admin");
    let site = Site::with_form(Db::Sqlite, &["log"], &ops.as_alerts())
        .with("ADMIN__PASSWORD", "sesame")
        .with("ADMIN__PUBLIC_URL", &format!("{root}/"));
    let proxy = format!(
        "handle_path /leads-admin/* {{\nreverse_proxy 127.0.0.1:{}\n}}",
        site.admin_port
    );
    site.write(
        "Caddyfile",
        format!(
            "{{\nadmin off\ndefault_bind 127.0.0.1\n}}\nhttp://127.0.0.1:{port} {{\n{proxy}\n}}\n"
        ),
    );
    let mut caddy = Command::new("caddy");
    caddy
        .arg("run")
        .env("HOME", site.folder.path())
        .current_dir(site.folder.path())
        .stderr(Stdio::null());
    let _caddy = Process::spawn(&mut caddy, Signal::KILL);
    let _server = site.start().await;
    port_opens(port).await;
    let browser = Browser::start().await;

    for (device, width) in [(Device::Mouse, 375), (Device::Keyboard, 1280)] {
        site.post_as("contact", SECRET, now() - 900, &lead(&width.to_string()))
            .await;
        let alert = ops.alert("requests_refused").await;
        let hands = Hands {
            browser: &browser,
            device,
        };
        browser.set_width(width).await;
        browser.open(&alert[alert.find(&root).unwrap()..]).await;
        browser.save_screenshot(&format!("sign-in-{width}")).await;
        hands.fill("[name=password]", "sesame").await;
        hands.go("button").await;
        assert_eq!(
            browser
                .evaluate("!!document.querySelector('.problems > :target')")
                .await,
            true
        );
        assert_eq!(
            browser
                .evaluate("getComputedStyle(document.body).marginTop")
                .await,
            "0px"
        );
        for step in [
            ".problems a.button",
            "[value=accept]",
            "nav a[href$='leads']",
            "tbody a",
            ".back a",
        ] {
            hands.go(step).await;
        }
        browser.shows("Jan Kowalski").await;
        hands.go("nav button").await;
        browser.open(&format!("{root}/leads")).await;
        assert_eq!(
            browser.evaluate("location.pathname").await,
            "/leads-admin/sign-in"
        );
    }
    // A tunnel leads past the proxy.
    browser.sign_in_to(&site.admin_url("/leads")).await;
    browser.shows("2 leads").await;
}
