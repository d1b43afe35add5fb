//! From the previous release to this one, with the real binaries of both.

use std::collections::HashSet;

use futures_util::future::join_all;

use crate::support::*;

async fn start_released(site: &Site) -> Server {
    let mut released = site.command(&released_binary("dev"));
    site.ready(site.spawn(&mut released)).await
}

#[tokio::test]
#[ignore = "needs PostgreSQL and the previous release"]
async fn a_released_replica_goes_on_working_beside_a_new_one() {
    let crm = Mock::answering(200).await;
    let old = Site::with_form(Db::Postgres, &["crm"], &crm.as_destination("crm"));
    let new = old.replica();
    let old_server = start_released(&old).await;
    assert_eq!(old.count("schema_versions").await, 1);
    let mut new_server = None;
    let upgrade = async {
        crm.wait_for(10).await;
        new_server = Some(new.start().await);
        crm.wait_for(crm.count() + 10).await;
    };
    let sent = send_during(&old.url("/webhooks/contact"), upgrade).await;
    let to_both = async |id: i64| {
        let body = lead(&id.to_string());
        let (first, second) = tokio::join!(old.post(&body), new.post(&body));
        assert_eq!((first.0, second.0), (200, 200));
    };
    join_all((0..50).map(to_both)).await;
    new.deliveries_reach("delivered", sent + 50).await;

    // The released replica alone delivers, on the migrated database.
    new_server.unwrap().stop().await;
    old.accept(&lead("last")).await;
    old.deliveries_reach("delivered", sent + 51).await;
    old_server.stop().await;
    let bodies: HashSet<String> = crm.seen().into_iter().map(|seen| seen.body).collect();
    assert_eq!([crm.count(), bodies.len()], [sent as usize + 51; 2]);
}
