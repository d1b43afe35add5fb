//! What someone who reads only Polish, and has no shell, is told.

use crate::console::pages::{click, form_of, page};
use crate::support::*;

#[test]
fn the_page_for_whoever_covers_names_every_kind_of_problem() {
    let read = |path| std::fs::read_to_string(project_file(path)).unwrap();
    let manual = read("docs/zastepstwo.md").to_lowercase();
    let catalogue = read("src/words/pl/problems.ftl");
    let kinds = catalogue.lines().filter(|line| line.starts_with("kind-"));
    let titles = kinds.map(|line| line.split_once(" = ").unwrap().1.to_lowercase());
    let mut rows: Vec<String> = titles.map(|title| format!("| {title} |")).collect();
    assert!(rows.len() >= 30);
    rows.retain(|row| !manual.contains(row));
    assert_eq!(rows, [""; 0]);
}

#[tokio::test]
async fn a_dismiss_that_failed_is_tried_again_and_its_notice_has_the_local_time() {
    let site = Site::with_form(Db::Sqlite, &[], "")
        .with("ADMIN__PASSWORD", "sesame")
        .with("TIMEZONE", "Europe/Warsaw")
        .with("LANGUAGE", "pl");
    site.start().await.stop().await;
    // 2026-07-15 10:00:00 UTC.
    site.set_uptime(1_784_109_000_000, 1_784_109_600_000).await;
    let _server = site.start().await;
    site.problem("receiver_was_down").await;
    let form = form_of(&page(&site, "/").await, "Zamknij sprawę");
    site.hide_problems().await;
    let request = CLIENT.post(site.admin_url("/dismiss")).body(form.clone());
    assert_eq!(send_as_admin(request).await.status(), 500);
    site.unhide_problems().await;
    let after = page(&site, &click(&site, "/dismiss", &form).await).await;
    let (_, notice) = after.split_once("Zamknięto sprawę").unwrap();
    assert_has(notice.split("</p>").next().unwrap(), &["2026-07-15 12:00"]);
}

#[tokio::test]
async fn check_says_that_a_password_alone_opens_no_console() {
    let mut site = Site::with_form(Db::Sqlite, &[], "").with("ADMIN__PASSWORD", "sesame");
    assert_lacks(&site.cli("check").await, &["admin.listen"]);
    site.env
        .retain(|(name, _)| !name.ends_with("ADMIN__LISTEN"));
    assert_has(&site.cli("check").await, &["admin.listen is not"]);
}
