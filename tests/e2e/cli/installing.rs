//! What a package and a server's set-up need from the binary.

use std::os::unix::fs::{MetadataExt, chown};

use axum::http::Method;

use crate::support::*;

#[tokio::test]
async fn the_version_the_completions_and_the_man_pages_need_no_configuration() {
    let site = Site::new(Db::Sqlite, "not TOML");
    let version = site.cli("--version").await;
    assert_eq!(
        version.split_whitespace().nth(1),
        Some(env!("CARGO_PKG_VERSION"))
    );
    if project_file(".git").exists() {
        assert_has(&version, &[" ("]);
    }
    for shell in ["bash", "zsh", "Fish"] {
        let script = site.cli(&format!("completions {shell}")).await;
        assert_has(&script, &["copy-store", "person"]);
    }
    site.cli("man .").await;
    assert_has(&site.read("octaforms-receiver-leads-erase.1"), &["person"]);
}

#[tokio::test]
async fn the_store_and_the_spool_are_in_the_storage_folder() {
    let site = Site::with_form(Db::Sqlite, &[], "").with("STORAGE__FOLDER", "state");
    let _server = site.start().await;
    site.accept(&lead("1")).await;
    assert_eq!(site.json("leads list").await.len(), 1);
    assert!(site.path("state/leads.db").exists());
    assert!(site.path("state/spool").exists());
    assert!(!site.path("data").exists());
}

#[tokio::test]
async fn deliveries_go_through_the_proxy_unless_their_host_is_exempt() {
    let proxy = Mock::answering(502).await;
    let crm = Mock::answering(200).await;
    let target = format!("far.invalid:{}", free_port());
    let rest = format!("[destinations.far]\ntype = 'http'\nurl = 'https://{target}'");
    let site = Site::with_form(
        Db::Sqlite,
        &["far", "near", "exempt"],
        // `0.0.0.0` leads to this machine too, but only `NO_PROXY` exempts it.
        &(rest
            + &crm.as_destination("near")
            + &crm.as_destination("exempt").replace("127.0.0.1", "0.0.0.0")),
    )
    .with_variable("HTTPS_PROXY", &proxy.url)
    .with_variable("HTTP_PROXY", &proxy.url)
    .with_variable("NO_PROXY", "0.0.0.0");
    let _server = site.start().await;
    site.accept(&lead("1")).await;
    crm.wait_for(2).await;
    for seen in proxy.wait_for(1).await {
        assert_eq!((seen.method, &seen.uri), (Method::CONNECT, &target));
    }
}

#[tokio::test]
async fn a_store_that_root_restores_belongs_to_the_owner_of_its_folder() {
    let site = Site::with_form(Db::Sqlite, &[], "");
    let server = site.start().await;
    site.accept(&lead("1")).await;
    site.cli("backup copy.db").await;
    server.stop().await;
    let folder = site.path("data");
    std::fs::remove_dir_all(&folder).unwrap();
    std::fs::create_dir(&folder).unwrap();
    if rustix::process::geteuid().is_root() {
        chown(&folder, Some(65534), Some(65534)).unwrap();
    }
    site.cli("restore copy.db --yes").await;
    let owner = folder.metadata().unwrap().uid();
    for file in folder.read_dir().unwrap().flatten() {
        assert_eq!(file.metadata().unwrap().uid(), owner, "{file:?}");
    }
    assert_eq!(site.leads_stored().await, 1);
}
