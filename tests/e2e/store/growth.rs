//! A large backlog is counted truly, and holds up nothing else.

use crate::support::*;

on_both_databases!(
    a_long_backlog_of_undecided_leads_holds_up_no_other_and_is_routed_whole,
    the_counts_of_a_long_backlog_follow_new_leads_and_commands,
);

async fn a_long_backlog_of_undecided_leads_holds_up_no_other_and_is_routed_whole(db: Db) {
    let site = Site::with_form(db, &["log"], "hold_when = 'true'");
    let server = site.start().await;
    site.add_undecided("gone", 1..=2100).await;
    assert_has(&site.problem("destination_backlog").await, &["2100"]);
    for count in 1..=3 {
        site.accept(&lead(&count.to_string())).await;
        site.deliveries_reach("held", count).await;
    }

    let back = "[forms.gone]\nsecret = 'gone'\ndeliver_to = ['log']\nhold_when = 'true'";
    site.configure_form(&["log"], back);
    site.reload(&server).await;
    site.deliveries_reach("held", 2103).await;
    assert_eq!(site.deliveries().await, 2103);
}

async fn the_counts_of_a_long_backlog_follow_new_leads_and_commands(db: Db) {
    let rest = "hold_when = 'true'\n[destinations.other]\ntype = 'log'";
    let site = Site::with_form(db, &["log", "other"], rest).with("ADMIN__PASSWORD", "sesame");
    let _server = site.start().await;
    site.add_held("contact", 1..=900, "log").await;
    let first_page = async || crate::console::pages::page(&site, "/").await;
    assert_has(&first_page().await, &["900 leads held"]);

    site.accept(&lead("new")).await;
    site.deliveries_reach("held", 902).await;
    assert_has(&first_page().await, &["901 leads held"]);

    site.cli("leads junk --id 500 --yes").await;
    assert_has(&first_page().await, &["900 leads held"]);
}
