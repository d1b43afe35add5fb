//! How fast ordinary leads are answered while something else is wrong.

use std::sync::Arc;
use std::time::Duration;

use crate::load::Load;
use crate::stored_leads;
use crate::support::{Db, Mock, Postgres, Site, eventually, heavy_lead};

pub async fn heavy_leads() {
    for body in ["", "json = { all = '{{ fields }}' }"] {
        let hanging = Mock::start(|_| None).await;
        let names: Vec<String> = (0..20).map(|number| format!("crm{number}")).collect();
        let mut rest = format!("[forms.heavy]\nsecret = 'heavy'\ndeliver_to = {names:?}");
        for name in &names {
            rest += &(hanging.as_destination(name) + body);
        }
        let site = Site::with_form(Db::Sqlite, &["log"], &rest);
        let server = site.start().await;
        let bodies: Vec<String> = (0..16).map(|id| heavy_lead(&id.to_string())).collect();
        let heavy = async {
            for body in &bodies {
                let answer = site
                    .post_as("heavy", "heavy", crate::support::now(), body)
                    .await;
                assert_eq!(answer.0, 200);
            }
        };
        let ordinary = Load {
            rate: Some(200.0),
            ..Load::on(site.port, Duration::from_secs(10))
        };
        let ((), ordinary) = tokio::join!(heavy, ordinary.run());
        println!(
            "{} heavy deliveries hanging ({}): slowest ordinary answer {:.0} ms, peak {:.0} MB",
            hanging.count(),
            if body.is_empty() { "raw" } else { "templates" },
            ordinary.max_ms,
            server.0.megabytes("VmHWM")
        );
    }
}

pub async fn outage() {
    let postgres = Arc::new(Postgres::start(true));
    let site = Site::on(Some(postgres.clone()), "");
    site.configure_form(&[], "");
    let _server = site.start().await;
    let outage = tokio::task::spawn_blocking(move || {
        std::thread::sleep(Duration::from_secs(2));
        postgres.crash();
        std::thread::sleep(Duration::from_secs(15));
        postgres.resume();
    });
    let load = Load {
        rate: Some(200.0),
        ..Load::on(site.port, Duration::from_secs(20))
    };
    let measured = load.run().await;
    outage.await.unwrap();
    eventually("all are stored", async || {
        stored_leads(&site).await == measured.count as u64
    })
    .await;
    println!(
        "PostgreSQL stopped for 15 s: all {} leads stored, slowest answer {:.0} ms",
        measured.count, measured.max_ms
    );
}
