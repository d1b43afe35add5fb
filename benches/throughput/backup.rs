//! What a backup and a restore of a full store cost, while leads arrive.

use std::cell::Cell;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use age::secrecy::ExposeSecret;
use tokio::time::sleep;

use crate::load::Load;
use crate::support::Site;
use crate::{GIVE_UP_AFTER, site_with_dead_destination, stored_leads};

const LEADS_A_SECOND: f64 = 200.0;

/// `lost` has a full store and no server.
pub async fn measure(lost: Site) {
    let leads = stored_leads(&lost).await;
    let key = age::pq::Identity::generate();
    lost.deliver_nine_in_ten().await;
    let folder = lost.path("copies");
    let lost = lost
        .with("BACKUP__URL", folder.to_str().unwrap())
        .with("BACKUP__ENCRYPT_TO", &key.to_public().to_string());
    println!(
        "\n| With {leads} leads | Takes, s | Peak, MB | Slowest answer meanwhile, ms \
         |\n|---|--:|--:|--:|"
    );

    let server = lost.start().await;
    let backup = while_leads_arrive(&lost, async {
        while copy_in(&folder).is_none() {
            sleep(Duration::from_millis(50)).await;
        }
    })
    .await;
    backup.print("A backup, by the server", server.0.megabytes("VmHWM"));
    server.stop().await;
    let copy = copy_in(&folder).unwrap();
    fs::remove_dir_all(lost.path("data")).unwrap();

    let new = site_with_dead_destination(None);
    new.write("key", key.to_string().expose_secret());
    let server = new.start().await;
    let mut command = tokio::process::Command::from(new.command("time"));
    command
        .args(["--format=%M", "--output=peak"])
        .arg(env!("CARGO_BIN_EXE_octaforms-receiver"))
        .args(["restore", "--identity", "key", "--yes"])
        .arg(&copy);
    let restore = while_leads_arrive(&new, async {
        let output = command.output().await.unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "{errors}");
    })
    .await;
    let kibibytes: f64 = new.read("peak").trim().parse().unwrap();
    restore.print("`restore`, beside a server", kibibytes * 1024.0 / 1e6);
    let restored = stored_leads(&new).await - restore.answers;
    assert!(restored >= leads, "only {restored} leads came back");
    println!(
        "\nThe copy has {:.0} MB. The server beside `restore` peaked at {:.0} MB.",
        copy.metadata().unwrap().len() as f64 / 1e6,
        server.0.megabytes("VmHWM")
    );
}

fn copy_in(folder: &Path) -> Option<PathBuf> {
    let files = fs::read_dir(folder).ok()?.flatten();
    files
        .map(|file| file.path())
        .find(|path| path.to_str().unwrap().ends_with(".db.gz.age"))
}

#[derive(Default)]
pub struct Meanwhile {
    pub took: Duration,
    answers: u64,
    pub slowest_ms: f64,
}

impl Meanwhile {
    fn print(&self, name: &str, peak: f64) {
        let took = self.took.as_secs_f64();
        let slowest = self.slowest_ms;
        println!("| {name} | {took:.1} | {peak:.0} | {slowest:.0} |");
    }
}

pub async fn while_leads_arrive(site: &Site, work: impl Future<Output = ()>) -> Meanwhile {
    let took = Cell::new(None);
    let timed = async {
        let started = Instant::now();
        tokio::time::timeout(GIVE_UP_AFTER, work).await.unwrap();
        took.set(Some(started.elapsed()));
    };
    let round = Load {
        rate: Some(LEADS_A_SECOND),
        ..Load::on(site.port, Duration::from_secs(2))
    };
    let mut meanwhile = Meanwhile::default();
    let send = async {
        while took.get().is_none() {
            let measured = round.run().await;
            meanwhile.answers += measured.count as u64;
            meanwhile.slowest_ms = meanwhile.slowest_ms.max(measured.max_ms);
        }
    };
    tokio::join!(timed, send);
    meanwhile.took = took.get().unwrap();
    meanwhile
}
