//! Loading and reloading the configuration.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::process::CommandExt;

use crate::support::*;

const FORM: &str = "[forms.a]\nsecret = 'hunter2'\n";

#[tokio::test]
async fn each_mistake_names_its_place_and_never_a_secret() {
    let to = |keys: &str| format!("{FORM}[destinations.x]\n{keys}");
    let http = |keys: &str| {
        to(&format!(
            "type = 'http'\nurl = 'http://localhost/hunter2'\n{keys}"
        ))
    };
    let mail = |keys: &str| {
        to(&format!(
            "type = 'email'\n{keys}\n[smtp]\nurl = 'smtp://relay'\nfrom = 'a@example.com'"
        ))
    };
    for (config, expected) in [
        (
            "[forms.a]\nsecret = \"hunter2".into(),
            "is not valid TOML at line 2",
        ),
        (
            "[forms.a]\nsecret\u{a0}= 'hunter2'".into(),
            "no-break space",
        ),
        ("[forms.a]\rsecret = 'hunter2'".into(), "bare CR"),
        (
            "[forms.a]\nsecrte = 'hunter2'".into(),
            "`forms.a.secrte` is not a known key; the keys here are: secret,",
        ),
        (
            "[forms.a]\nsecret = 222333".into(),
            "`forms.a.secret` must be text",
        ),
        (
            "[forms.a]\nsecret = '  '".into(),
            "`forms.a.secret` is empty",
        ),
        ("[forms.a]".into(), "`forms.a.secret` is missing"),
        ("[forms]\na = 'hunter2'".into(), "`forms.a` must be a table"),
        (
            "[forms.a]\nsecret_file = 'hunter2'".into(),
            "`forms.a.secret_file` names a file that cannot be read",
        ),
        (
            "[forms.'a b']\nsecret = 'hunter2'".into(),
            "is not a valid name",
        ),
        (
            format!("{FORM}secret_file = 'x'"),
            "is set together with `secret_file`",
        ),
        (
            format!("{FORM}deliver_to = ['crm']"),
            "names `crm`, which is no destination",
        ),
        (
            format!("{FORM}form_id = '1'\n[forms.b]\nsecret = ['x', 'hunter2']"),
            "`forms.b.secret` is also a secret of form `a`",
        ),
        (
            "[forms.a-b]\nsecret = 'x'\n[forms.A_B]\nsecret = 'y'".into(),
            "`forms.A_B` collides with `a-b`",
        ),
        (
            format!("{FORM}[server]\ntolerance = 300"),
            "`server.tolerance` must be a duration",
        ),
        (
            format!("{FORM}[storage]\nurl = 'mysql://u:hunter2@h/db'"),
            "`storage.url` must be",
        ),
        (
            format!("{FORM}[smtp]\nurl = 'smtp://u:hunter2@mail.example.com'"),
            "would send its password in clear text",
        ),
        (
            format!("{FORM}[smtp]\nurl = 'smtp://u:hunter2@mail.example.com?tls=opportunistic'"),
            "`smtp.url` must be",
        ),
        (
            format!("timezone = 'Warsaw'\n{FORM}"),
            "`timezone` must be a time zone",
        ),
        (http("when = 'meta.form-url'"), "write `meta['form-url']`"),
        (http("delivered_when = 'fields.x'"), "one of status, reply"),
        (
            to("type = 'http'\nurl = 'http://{{ fields.x }}.example/hunter2'"),
            "not in its host",
        ),
        (
            to("type = 'slack'\nurl = 'http://localhost/hunter2/{{ id }}'"),
            "`destinations.x.url` takes no templates",
        ),
        (
            mail("to = 'a@example.com'\nfrom = '{{ contact.name }} <a@example.com>'"),
            "`destinations.x.from` takes no templates",
        ),
        (
            mail("to = ['{{ contact.email }}']"),
            "`destinations.x.to` takes no templates",
        ),
        (
            mail("to_visitor = true\nsubject = 'a'\ntext = '{{ fields.x }}'"),
            "`destinations.x.text` takes no templates",
        ),
        (
            mail("to_visitor = true\nsubject = 'a'\ntext = 'b'\nbcc = 'a@example.com'"),
            "`destinations.x.bcc` is not a known key",
        ),
        (
            to("type = 'sheets'\ncredentials = 'hunter2'\nspreadsheet = 'x'"),
            "must be a service account's JSON key",
        ),
        (
            to("type = 'fax'"),
            "`destinations.x.type` must be one of log, file, http",
        ),
        (
            to("type = 'slack'\nurl = 'hunter2'"),
            "`destinations.x.url` must be an http",
        ),
        (
            to("type = 'email'\nto = ['a@example.com']"),
            "set `smtp.url`",
        ),
        (
            to("type = 'pipedrive'\ntoken = 'hunter2'\nmap = { mail = 'x' }"),
            "`destinations.x.map.mail` is not a known key",
        ),
        (
            http("when = 'fields.a =='"),
            "`destinations.x.when` is not a valid condition",
        ),
        (
            http("json = { a = { b = '{{ name }}' } }"),
            "`destinations.x.json.a.b` is not a valid template",
        ),
        (
            http("headers = { A = \"hunter2\\nB: c\" }"),
            "`destinations.x.headers.A` has several values",
        ),
        (
            http("secret = 'hunter2!'"),
            "`destinations.x.secret` must be `whsec_`",
        ),
    ] {
        let message = Site::new(Db::Sqlite, &config).cli_error("check").await;
        assert_has(&message, &["config/receiver.toml", expected]);
        assert_lacks(&message, &["hunter2", "222333"]);
    }
    for (variable, value) in [
        ("SERVER__MAXBODY", "1"),
        ("SEVRER__LISTEN", "x"),
        ("DELIVERY__CONCURRENCY", "0"),
        ("WEBHOOK_SECRET", ""),
    ] {
        assert_has(
            &Site::new(Db::Sqlite, FORM)
                .with(variable, value)
                .cli_error("check")
                .await,
            &[&format!("OCTAFORMS_{variable}")],
        );
    }
}

#[tokio::test]
async fn what_stops_a_start_says_how_to_mend_it() {
    assert_has(
        &Site::new(Db::Sqlite, "").cli_error("serve").await,
        &["no forms", "OCTAFORMS_WEBHOOK_SECRET"],
    );
    assert_has(
        &Site::new(Db::Sqlite, FORM)
            .with_variable("RUST_LOG", "warning")
            .cli_error("serve")
            .await,
        &["RUST_LOG"],
    );
    let site = Site::new(Db::Sqlite, FORM);
    assert_has(
        &site.cli_error("--config nowhere.toml").await,
        &["cannot read nowhere.toml"],
    );
    assert_has(
        &site.cli_error("status").await,
        &["there is no store at data/leads.db"],
    );
    assert!(!site.path("data").exists());
    let _taken = std::net::TcpListener::bind(("127.0.0.1", site.port)).unwrap();
    assert_has(
        &site.cli_error("serve").await,
        &[&site.port.to_string(), "server.listen"],
    );
}

#[tokio::test]
async fn a_data_folder_of_another_user_gets_the_command_that_fixes_it() {
    // Root may write anywhere, so under root a copy of the binary runs as nobody.
    let site = Site::new(Db::Sqlite, "").with("WEBHOOK_SECRET", "x");
    let folder = tempfile::tempdir().unwrap();
    let binary = folder.path().join("receiver");
    let data = folder.path().join("data");
    run(std::process::Command::new("cp")
        .arg(env!("CARGO_BIN_EXE_octaforms-receiver"))
        .arg(&binary));
    fs::create_dir(&data).unwrap();
    fs::set_permissions(&data, fs::Permissions::from_mode(0o555)).unwrap();
    fs::set_permissions(folder.path(), fs::Permissions::from_mode(0o755)).unwrap();
    let user = Some(rustix::process::getuid().as_raw())
        .filter(|user| *user != 0)
        .unwrap_or(65534);
    let output = site
        .command(binary.to_str().unwrap())
        .current_dir(folder.path())
        .uid(user)
        .output()
        .unwrap();
    assert_has(
        &String::from_utf8_lossy(&output.stderr),
        &[
            &format!("user {user} cannot write"),
            &format!("chown -R {user}:"),
        ],
    );
}

#[tokio::test]
async fn files_as_windows_saves_them_and_the_environment_over_them_all_work() {
    let config = "\u{feff}Language = 'PL'\r\n[forms.Klient-A]\r\nsecret = \
                  'old'\r\n[forms.b]\r\nsecret_file = 'b.txt'\r\n";
    let site = Site::new(Db::Sqlite, config)
        .with("FORMS__KLIENT_A__SECRET", " new ")
        .with("FORMS__KLIENT_A__DELIVER_TO", "log, My-File")
        .with("DESTINATIONS__MY_FILE__TYPE", "file")
        .with("DESTINATIONS__MY_FILE__PATH", "out/leads.jsonl")
        .with("DESTINATIONS__MY_FILE__CONCURRENCY", "2")
        .with("TIMEZONE", "europe/warsaw");
    site.write("b.txt", "\u{feff}one \r\n\r\ntwo\r\n");
    assert_has(
        &site.cli("check").await,
        &["/webhooks/Klient-A", "log (log), my_file (file)"],
    );
    let _server = site.start().await;
    for (form, secret, status) in [
        ("klient_a", "new", 200),
        ("Klient-A", "old", 400),
        ("b", "one", 200),
        ("b", "two", 200),
    ] {
        assert_eq!(
            site.post_as(form, secret, now(), &lead("1")).await.0,
            status,
            "{form} {secret}"
        );
    }
    site.deliveries_reach("delivered", 3).await;
    assert_eq!(
        json_lines(&site.read("out/leads.jsonl"))[0]["form"],
        "Klient-A"
    );
}

#[tokio::test]
async fn the_examples_and_every_toml_block_in_the_docs_load() {
    let shipped = |name: &str| fs::read_to_string(project_file("config").join(name)).unwrap();
    let example = shipped("receiver.example.toml");
    assert_has(
        &Site::new(Db::Sqlite, &example).cli_error("check").await,
        &["secret"],
    );
    let packaged = shipped("debian/receiver.toml").replace("secret = \"\"", "secret = 'filled in'");
    let mut configs = vec![
        uncommented(&example),
        uncommented(&packaged),
        example,
        packaged,
        shipped("agency/receiver.toml"),
    ];
    let agency = shipped("agency/receiver.toml");
    let examples = fs::read_dir(project_file("config/agency/clients")).unwrap();
    let mut clients: Vec<String> = examples
        .map(|entry| fs::read_to_string(entry.unwrap().path()).unwrap())
        .collect();
    clients.push(shipped("clients/client.toml.example"));
    for page in fs::read_dir(project_file("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .chain([project_file("README.md")])
    {
        let text = fs::read_to_string(page).unwrap_or_default();
        configs.extend(
            text.split("```toml\n")
                .skip(1)
                .map(|block| block.split("```").next().unwrap().to_owned()),
        );
    }
    let key_file = service_account("https://example.com/token").to_string();
    assert!(configs.len() > 10, "the examples in the docs were found");
    for config in configs {
        let mut files = vec![config.clone()];
        if config == agency {
            files.extend(clients.clone());
        } else if config.starts_with("# clients/") {
            files.insert(0, agency.clone());
        }
        let site = Site::new(Db::Sqlite, "").with("WEBHOOK_SECRET", "x");
        for (index, text) in files.iter().enumerate() {
            let path = match index {
                0 => "config/receiver.toml".to_owned(),
                _ => format!("config/clients/{index}.toml"),
            };
            site.write(&path, text.replace("/run/secrets/", "secrets/"));
        }
        for named in files
            .concat()
            .split('"')
            .filter(|text| text.contains("secrets/"))
        {
            let contents = if named.ends_with("url") {
                "https://example.com/hook"
            } else if named.ends_with(".json") {
                &key_file
            } else {
                named
            };
            site.write(named.trim_start_matches("/run/"), contents);
        }
        assert_has(&site.cli("check").await, &["is valid"]);
    }
}

/// With each setting turned on. A comment has a space after its `#`, and a setting has none.
fn uncommented(example: &str) -> String {
    let lines = example.lines().map(|line| {
        line.strip_prefix('#')
            .filter(|rest| !rest.starts_with(' '))
            .unwrap_or(line)
    });
    lines.collect::<Vec<_>>().join("\n")
}

#[tokio::test]
async fn a_changed_file_or_a_swapped_symlink_applies_without_dropping_a_request() {
    let site = Site::with_form(
        Db::Sqlite,
        &[],
        "[forms.linked]\nsecret_file = 'current/secret'",
    );
    site.write("v1/secret", "one");
    site.write("v2/secret", "two");
    symlink("v1", site.path("current")).unwrap();
    let _server = site.start().await;
    let becomes_valid = async |form, secret| {
        eventually("the new secret works", async || {
            assert_eq!(
                site.post(&lead(&fastrand::u64(..).to_string())).await.0,
                200
            );
            site.post_as(form, secret, now(), &lead("1")).await.0 == 200
        })
        .await;
    };
    symlink("v2", site.path("next")).unwrap();
    fs::rename(site.path("next"), site.path("current")).unwrap();
    becomes_valid("linked", "two").await;
    assert_eq!(
        site.post_as("linked", "one", now(), &lead("2")).await.0,
        400
    );

    site.configure_form(
        &[],
        "[forms.added]\nsecret_file = 'later'\n[storage]\ndedupe_ttl = '2h'",
    );
    site.logs("forms.added.secret_file").await;
    assert_eq!(
        site.post_as("linked", "two", now(), &lead("3")).await.0,
        404
    );
    site.problem("config_mistake").await;
    site.write("later", "three");
    becomes_valid("added", "three").await;
    assert_has(
        &site.log(),
        &["`storage.dedupe_ttl` has changed, which takes a restart"],
    );
}

#[tokio::test]
async fn a_file_that_vanishes_is_not_taken_for_an_empty_one() {
    let site = Site::with_form(Db::Sqlite, &[], "").with("WEBHOOK_SECRET", "still valid alone");
    let _server = site.start().await;
    fs::remove_file(site.path("config/receiver.toml")).unwrap();
    site.logs("keeping the old configuration").await;
    eventually("status tells", async || {
        site.cli("status --config /dev/null")
            .await
            .contains("was not applied")
    })
    .await;
    site.accept(&lead("1")).await;
}

#[tokio::test]
async fn turning_the_console_on_while_running_asks_only_for_a_restart() {
    let mut site = Site::with_form(Db::Sqlite, &[], "");
    site.env
        .retain(|(name, _)| !name.ends_with("ADMIN__LISTEN"));
    let _server = site.start().await;
    site.configure_form(&[], "[admin]\nlisten = '127.0.0.1:1'\npassword = 'sesame'");
    site.logs("configuration reloaded").await;
    assert_has(&site.log(), &["`admin.listen` has changed"]);
    assert_lacks(&site.log(), &["admin.listen is not"]);
}
