//! The console in Chromium: axe-core on each page, and a day's work by mouse and by keyboard alone.

use serde_json::{Value, json};

use crate::support::*;

#[tokio::test]
#[ignore = "needs Chromium and axe-core"]
async fn anyone_can_use_a_console_with_twelve_clients_on_sqlite() {
    with_twelve_clients(Db::Sqlite).await;
}

#[tokio::test]
#[ignore = "needs Chromium, axe-core and PostgreSQL"]
async fn anyone_can_use_a_console_with_twelve_clients_on_postgres() {
    with_twelve_clients(Db::Postgres).await;
}

#[tokio::test]
#[ignore = "needs Chromium and axe-core"]
async fn anyone_can_use_a_console_with_one_form_on_sqlite() {
    with_one_form(Db::Sqlite).await;
}

#[tokio::test]
#[ignore = "needs Chromium, axe-core and PostgreSQL"]
async fn anyone_can_use_a_console_with_one_form_on_postgres() {
    with_one_form(Db::Postgres).await;
}

async fn with_twelve_clients(db: Db) {
    let crm = Mock::answering(422).await;
    let site = Site::new(db, "");
    let own = format!(
        "title = 'Hotel Pod Różą'\n[forms.contact]\ntitle = 'Wesela i przyjęcia'\n{}",
        contact_form(&crm)
    );
    site.write("config/clients/hotel.toml", own);
    for number in 1..12 {
        let client = format!(
            "title = 'Przedsiębiorstwo Usługowe nr {number}'\n[forms.k{number}]\n\
             title = 'Kontakt'\nsecret = 's{number}'\ndeliver_to = ['log']"
        );
        site.write(&format!("config/clients/k{number}.toml"), client);
    }
    let language = if db == Db::Sqlite { "pl" } else { "en" };
    let site = signed_in(site, language);
    let _server = site.start().await;
    fill(&site).await;
    for number in 1..9 {
        let (form, secret) = (format!("k{number}"), format!("s{number}"));
        site.post_as(&form, &secret, now(), &lead("1")).await;
    }
    let pages = ["/clients/hotel", "/clients/k11", "/leads?client=hotel"];
    examine(&site, db, &format!("clients-{language}"), &pages).await;
}

async fn with_one_form(db: Db) {
    let crm = Mock::answering(422).await;
    let site = Site::new(db, &format!("[forms.contact]\n{}", contact_form(&crm)));
    let language = if db == Db::Sqlite { "en" } else { "pl" };
    let site = signed_in(site, language);
    let _server = site.start().await;
    fill(&site).await;
    examine(&site, db, &format!("form-{language}"), &["/forms/contact"]).await;
}

fn contact_form(crm: &Mock) -> String {
    format!(
        "secret = '{SECRET}'\ndeliver_to = ['log', 'crm', 'later']\nhold_above = 2\n\
         [destinations.later]\ntype = 'log'\npaused = true\n{}",
        crm.as_destination("crm")
    )
}

fn signed_in(site: Site, language: &str) -> Site {
    site.with("ADMIN__PASSWORD", "sesame")
        .with("LANGUAGE", language)
}

/// Leads 1 and 2 fail and wait, 3 to 8 are held, and two requests are refused.
async fn fill(site: &Site) {
    for id in 1..=8 {
        let fields = json!({
            "Imię i nazwisko": format!("Małgorzata Brzęczyszczykiewicz{id}"),
            "E-mail": format!("malgorzata.brzeczyszczykiewicz{id}@example.com"),
            "Telefon": format!("+48 500 600 70{id}"),
            "Wiadomość": format!("Proszę o ofertę na wesele{} dla 120 osób. ", id % 2).repeat(5),
        });
        site.accept(&lead_with(&id.to_string(), fields)).await;
    }
    site.post_as("contact", SECRET, now() - 900, &lead("stale"))
        .await;
    site.post_as("contact", "guess", now(), &lead("forged"))
        .await;
    site.deliveries_reach("failed", 2).await;
    site.problem("leads_held").await;
}

async fn examine(site: &Site, db: Db, name: &str, own_pages: &[&str]) {
    let browser = Browser::start().await;
    let url = |path: &str| site.admin_url(path);
    browser.sign_in_to(&url("/")).await;
    let pages = [
        "/",
        "/decisions",
        "/decisions?decided=true",
        "/history",
        "/leads",
        "/leads?search=nobody",
        "/leads/1",
        "/leads/3",
        "/report",
        "/erase?form=contact",
        "/leads/add?form=contact",
        "/person?lead=1",
        "/sign-in",
        "/nowhere",
    ];
    // Between them the two databases see each width in each scheme.
    let widths = if db == Db::Sqlite {
        [375, 1280]
    } else {
        [1280, 375]
    };
    let mut findings = Vec::new();
    for (index, path) in pages.iter().chain(own_pages).enumerate() {
        browser.open(&url(path)).await;
        for (scheme, width) in ["light", "dark"].into_iter().zip(widths) {
            browser.set_colour_scheme(scheme).await;
            browser.set_width(width).await;
            let shot = format!("access-{name}-{index}-{scheme}-{width}");
            browser.save_screenshot(&shot).await;
            let found = findings_on(&browser).await.into_iter();
            findings.extend(found.map(|finding| format!("{path}, {scheme}, {width}: {finding}")));
        }
    }
    for (device, width, held) in [(Device::Mouse, 375, 7), (Device::Keyboard, 1280, 8)] {
        browser.set_width(width).await;
        browser.open(&url("/")).await;
        let hands = Hands {
            browser: &browser,
            device,
        };
        findings.extend(release(site, &hands, held).await);
        findings.extend(find_and_erase(site, &hands, held % 2).await);
    }
    assert!(findings.is_empty(), "{}", findings.join("\n"));
}

/// What axe-core finds serious, and a page that is wider than the screen.
async fn findings_on(browser: &Browser) -> Vec<String> {
    if browser.evaluate("typeof axe").await == "undefined" {
        let path = "/../axe/node_modules/axe-core/axe.min.js";
        let axe = std::fs::read_to_string(env!("CARGO_TARGET_TMPDIR").to_owned() + path);
        let axe =
            axe.unwrap_or_else(|error| panic!("cannot read axe-core ({error}); run scripts/axe"));
        browser
            .evaluate(&format!("void function () {{ {axe}\n}}.call(window)"))
            .await;
    }
    let run = "axe.run({preload: false, resultTypes: ['violations']}).then(results => ({
        passes: results.passes.length,
        fits: document.documentElement.scrollWidth <= innerWidth,
        serious: results.violations
            .filter(rule => ['serious', 'critical'].includes(rule.impact))
            .map(rule => `${rule.id}: ${rule.nodes[0].html} ${rule.nodes[0].failureSummary}`),
    }))";
    let results = browser.evaluate(run).await;
    assert!(results["passes"].as_u64().unwrap() > 10, "{results}");
    let serious = results["serious"].as_array().unwrap();
    let mut findings: Vec<String> = serious.iter().map(Value::to_string).collect();
    findings.extend((results["fits"] == false).then(|| "wider than the screen".to_owned()));
    findings
}

/// Looks at a held lead, comes back, and releases it alone.
async fn release(site: &Site, hands: &Hands<'_>, number: i64) -> Vec<String> {
    let before = site.leads_held().await;
    hands.go("nav a[href$='decisions']").await;
    hands.go(&format!("a[href^='/leads/{number}-']")).await;
    hands.go(".back a").await;
    assert_eq!(
        hands.browser.evaluate("location.pathname").await,
        "/decisions"
    );
    // Acting on the rest asks first.
    let rest = format!("section:has(#lead-{number}) .rest [value=junk]");
    hands.go(&rest).await;
    let mut findings = findings_on(hands.browser).await;
    hands.go("main a.button").await;
    hands.go(&format!("#lead-{number} [value=release]")).await;
    assert_eq!(site.leads_held().await, before - 1);
    findings.extend(findings_on(hands.browser).await);
    findings
}

/// Four leads mention each wedding. The oldest is not ticked, and stays.
async fn find_and_erase(site: &Site, hands: &Hands<'_>, wedding: i64) -> Vec<String> {
    let browser = hands.browser;
    let oldest = 2 - wedding;
    hands.go("nav a[href='/leads']").await;
    hands
        .fill("[name=search]", &format!("wesele{wedding}"))
        .await;
    hands.go("[role=search] button").await;
    let mut findings = findings_on(browser).await;
    hands.go(&format!("#lead-{oldest} a")).await;
    hands.go(".back a").await;
    let target = browser.evaluate("document.querySelector('tr:target').id");
    assert_eq!(target.await, format!("lead-{oldest}"));
    findings.extend(findings_on(browser).await);

    hands.go("a[href^='/erase']").await;
    assert_has(&browser.laid_out_text().await, &["(0)"]);
    for later in [6, 4, 2] {
        hands
            .toggle(&format!("#lead-{} [type=checkbox]", oldest + later))
            .await;
    }
    assert_has(&browser.laid_out_text().await, &["(3)"]);
    let stored = async || site.leads_stored().await;
    let before = stored().await;
    for (typed, left) in [("4", before), ("3", before - 3)] {
        hands.fill("[name=count]", typed).await;
        assert!(!hands.press_enter().await);
        hands.go(".ticks button").await;
        assert_eq!(stored().await, left);
        findings.extend(findings_on(browser).await);
    }
    findings
}
