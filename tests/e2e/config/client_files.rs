//! Each client's own file: what it inherits, what is its own, and whom a mistake in it harms.

use serde_json::json;

use crate::support::*;

/// One form, whose secret is the client's name, and which delivers to `out/NAME`.
fn client(name: &str) -> String {
    format!(
        "[defaults]\ndeliver_to = ['{name}-out']\n[forms.{name}-contact]\nsecret = '{name}'
         [destinations.{name}-out]\ntype = 'file'\npath = 'out/{name}'\n"
    )
}

fn write_client(site: &Site, name: &str, text: impl AsRef<[u8]>) {
    site.write(&format!("config/clients/{name}.toml"), text);
}

fn site_with(main: &str, clients: &[&str]) -> Site {
    let site = Site::new(Db::Sqlite, main);
    for name in clients {
        write_client(&site, name, client(name));
    }
    site
}

async fn post_to(site: &Site, client: &str, id: &str) -> u16 {
    let form = format!("{client}-contact");
    site.post_as(&form, client, now(), &lead(id)).await.0
}

fn delivered(site: &Site, client: &str) -> Vec<String> {
    let leads = json_lines(&site.read(&format!("out/{client}")));
    let ids = leads.iter().map(|lead| lead["id"].as_str().unwrap().into());
    let mut ids: Vec<String> = ids.collect();
    ids.sort();
    ids
}

#[tokio::test]
async fn a_client_is_added_changed_and_removed_without_a_signal() {
    let site = site_with("", &["hotel"]);
    for stray in [
        ".#hotel.toml",
        "#hotel.toml#",
        "hotel.toml~",
        "hotel.toml.bak",
        "hotel.old.toml",
        "._hotel.toml",
    ] {
        site.write(&format!("config/clients/{stray}"), client("hotel"));
    }
    assert_has(&site.cli("check").await, &["Client hotel", "is valid"]);
    let _server = site.start().await;
    let reloads = async |count| {
        let done = async || site.log().matches("configuration reloaded").count() >= count;
        eventually("it has reloaded", done).await;
    };
    let as_notepad_saves = format!("\u{feff}{}", client("salon").replace('\n', "\r\n"));
    site.write("config/clients/salon.TOML", as_notepad_saves);
    reloads(1).await;
    assert_eq!(post_to(&site, "salon", "1").await, 200);
    site.deliveries_reach("delivered", 1).await;

    site.remove("config/clients/salon.TOML");
    write_client(
        &site,
        "hotel",
        client("hotel").replace("out/hotel", "out/new"),
    );
    reloads(2).await;
    assert_eq!(post_to(&site, "salon", "2").await, 404);
    assert_eq!(post_to(&site, "hotel", "3").await, 200);
    site.deliveries_reach("delivered", 2).await;
    assert_eq!(delivered(&site, "new"), ["3"]);

    site.remove("config/clients/hotel.toml");
    reloads(3).await;
    assert_eq!(post_to(&site, "hotel", "4").await, 404);
}

#[tokio::test]
async fn defaults_go_from_the_main_file_to_the_client_to_the_form() {
    let main =
        "[defaults]\nlabels = { name = 'Kto', email = 'Adres' }\nhold_when = \"id == 'held'\"
                [smtp]\nurl = 'smtp://localhost'\nfrom = 'agency@example.com'";
    let site = site_with(main, &[]).with("FORMS__A__SECRET", "from-a-variable");
    let hotel = "smtp = 'hotel'\nfrom = 'Hotel Pod Różą <hotel@example.com>'
                 [defaults]\ndeliver_to = ['mail']\nlabels = { Email = 'Poczta', phone = 'Numer' }
                 [forms.a]\nlabels = { phone = 'Komórka' }\nhold_above = 100
                 [smtp.hotel]\nurl = 'smtp://localhost'
                 [destinations.mail]\ntype = 'email'\nto = 'a@example.com'\npaused = true
                 subject = 'For {{ client }}'";
    write_client(&site, "hotel", hotel);
    let _server = site.start().await;
    for id in ["held", "real"] {
        let answer = site.post_as("a", "from-a-variable", now(), &lead(id)).await;
        assert_eq!(answer.0, 200);
    }
    site.deliveries_reach("held", 1).await;
    assert_has(
        &site
            .cli("check --destination mail --dry-run --lead real")
            .await,
        &["Kto", "Poczta", "Komórka", "hotel@example.com", "For hotel"],
    );
    site.write("config/receiver.toml", "[defaults]\nsecret = 'x'");
    assert_has(&site.cli_error("check").await, &["`defaults.secret`"]);
}

#[tokio::test]
async fn naming_or_redefining_anothers_table_is_a_mistake_that_names_both_files() {
    let main = "config/receiver.toml";
    let salon = "config/clients/salon.toml";
    for (file, text) in [
        (salon, "[forms.x]\nsecret = 'x'\ndeliver_to = ['Hotel_Out']"),
        (salon, "[defaults]\ndeliver_to = ['hotel-out']"),
        (salon, "smtp = 'hotel'"),
        (
            salon,
            "[destinations.x]\ntype = 'email'\nsmtp = 'hotel'\nto = 'a@example.com'",
        ),
        (salon, "[forms.Hotel_Contact]\nsecret = 'x'"),
        (
            salon,
            "[forms.x]\nsecret = 'x'\naliases = ['hotel-contact']",
        ),
        (salon, "[forms.x]\nsecret = 'hotel'"),
        (salon, "[destinations.hotel-out]\ntype = 'log'"),
        (salon, "[smtp.hotel]\nurl = 'smtp://localhost'"),
        ("config/clients/Hotel.toml", ""),
        (main, "[forms.x]\nsecret = 'x'\ndeliver_to = ['hotel-out']"),
        (main, "[defaults]\ndeliver_to = ['hotel-out']"),
        (main, "[alerts]\ndeliver_to = ['hotel-out']"),
        (
            main,
            "[destinations.x]\ntype = 'email'\nsmtp = 'hotel'\nto = 'a@example.com'",
        ),
        (main, "[forms.hotel-contact]\nsecret = 'x'"),
    ] {
        let site = site_with("", &[]);
        let account = "[smtp.hotel]\nurl = 'smtp://localhost'\nfrom = 'a@example.com'";
        write_client(&site, "hotel", client("hotel") + account);
        site.write(file, text);
        let errors = site.cli_error("check").await;
        let names_both = |line: &str| line.contains(file) && line.contains("clients/hotel.toml");
        assert!(errors.lines().any(names_both), "{text}: {errors}");
    }
}

#[tokio::test]
async fn a_pasted_destination_never_gets_the_other_clients_lead() {
    let site = site_with("", &["hotel"]);
    let server = site.start().await;
    let pasted = client("aparts").replace("aparts-out", "hotel-out");
    write_client(&site, "aparts", pasted);
    site.reload(&server).await;
    assert_eq!(post_to(&site, "aparts", "a1").await, 200);
    assert_eq!(post_to(&site, "hotel", "h1").await, 200);
    site.deliveries_reach("delivered", 1).await;

    // Nothing tells a new process whose the name is.
    server.stop().await;
    let server = site.start().await;
    assert_eq!(post_to(&site, "aparts", "a2").await, 200);
    assert_eq!(post_to(&site, "hotel", "h2").await, 200);
    write_client(&site, "aparts", client("aparts"));
    site.reload(&server).await;
    site.deliveries_reach("delivered", 4).await;
    assert_eq!(delivered(&site, "hotel"), ["h1", "h2"]);
    assert_eq!(delivered(&site, "aparts"), ["a1", "a2"]);
}

#[tokio::test]
async fn a_broken_file_harms_its_client_alone_and_loses_no_lead() {
    let hotel = client("hotel");
    let in_windows_1250 = [b"title = 'R\xf3\xbfa'\n", hotel.as_bytes()].concat();
    for (broken, at_a_start) in [
        (format!("title = 'Hotel\n{hotel}").into_bytes(), 503),
        (in_windows_1250, 503),
        (hotel.replace("-contact]", "-contact").into_bytes(), 404),
        (hotel.replace("[defaults]", "[default]").into_bytes(), 200),
    ] {
        let site = site_with("", &["hotel", "salon"]);
        let server = site.start().await;
        write_client(&site, "hotel", broken);
        site.reload(&server).await;
        site.reload(&server).await;
        assert_eq!(post_to(&site, "hotel", "1").await, 200);
        site.deliveries_reach("delivered", 1).await;
        assert_has(
            &site.problem("config_mistake").await,
            &["clients/hotel.toml"],
        );

        server.stop().await;
        let server = site.start().await;
        assert_eq!(post_to(&site, "hotel", "2").await, at_a_start);
        assert_eq!(post_to(&site, "salon", "3").await, 200);
        site.deliveries_reach("delivered", 2).await;
        write_client(&site, "hotel", &hotel);
        site.reload(&server).await;
        site.deliveries_reach("delivered", 3).await;
        assert_eq!(
            json!([delivered(&site, "hotel"), delivered(&site, "salon")]),
            json!([["1", "2"], ["3"]])
        );
    }
}

#[tokio::test]
async fn a_fifo_or_a_huge_file_is_that_clients_mistake_and_holds_up_no_reload() {
    let site = site_with("", &["hotel"]);
    let _server = site.start().await;
    run(std::process::Command::new("mkfifo").arg(site.path("config/clients/pipe.toml")));
    let huge = std::fs::File::create(site.path("config/clients/huge.toml")).unwrap();
    huge.set_len(50 << 30).unwrap();
    write_client(&site, "bakery", client("bakery"));
    eventually("the new client is served", async || {
        post_to(&site, "bakery", "1").await == 200
    })
    .await;
    assert_has(
        &site.cli("status").await,
        &[
            "pipe.toml is not an ordinary file",
            "huge.toml is over 1 MiB",
        ],
    );
}
