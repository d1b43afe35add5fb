//! What a mail says and links to, and whose colours it has.

use serde_json::{Value, json};

use super::graph::{Mime, Tenant};
use crate::support::*;

const TO: &str = "to = 'sales@example.com'\n";

async fn mail_of(keys: &str, body: &str) -> Mime {
    let tenant = Tenant::start(&[]).await;
    let site = tenant.site(keys);
    let _server = site.start().await;
    site.accept(body).await;
    site.deliveries_reach("delivered", 1).await;
    tenant.sent().remove(0)
}

fn links(html: &str) -> Vec<&str> {
    let starts = html.split("href=\"").skip(1);
    starts.map(|rest| rest.split('"').next().unwrap()).collect()
}

#[tokio::test]
async fn call_and_reply_come_first_and_what_is_empty_is_left_out() {
    let fields = json!({
        "phone": "500 600 700",
        "email": "r&d@example.com",
        "www": "https://evil.example",
        "message": "one\r\ntwo\rthree",
        "blank": " ",
        "nothing": null,
        "unticked": [],
        "zgoda": false,
        "guests": 0,
        "rooms": [{"kind": "double", "note": ""}, {"kind": "single", "beds": 1}],
    });
    let mut body: Value = serde_json::from_str(&lead_with("1", fields)).unwrap();
    body["meta"]["form-url"] = "https://hotel.example/%C5%9Blub/?gclid=abc#top".into();
    let keys = format!("{TO}intro = 'Lead <{{{{ id }}}}>'");
    let mail = mail_of(&keys, &body.to_string()).await;
    let html = mail.part("html");
    assert_eq!(
        links(&html),
        [
            "tel:+48500600700",
            "mailto:r%26d@example.com",
            "https://panel.octaforms.pl/leads/1"
        ]
    );
    assert_has(
        &html,
        &[
            "Lead &lt;1&gt;",
            "one<br>two<br>three",
            "kind: double<br>kind: single, beds: 1",
            "Page: hotel.example/ślub<br>",
        ],
    );
    let text = mail.part("plain");
    assert_has(&text, &["Lead <1>", "zgoda: no", "guests: 0", "tel:+48"]);
    assert_lacks(&(text + &html), &["blank", "nothing", "unticked", "gclid"]);
}

#[tokio::test]
async fn a_masked_contact_and_no_panel_link_leave_no_link() {
    let fields = json!({"phone": "+48500600***", "email": "j**@example.com"});
    let mail = mail_of(&format!("{TO}panel_link = false"), &lead_with("1", fields)).await;
    assert_lacks(&mail.part("html"), &["href"]);
    assert_lacks(&mail.part("plain"), &["panel.octaforms.pl"]);
}

#[tokio::test]
async fn ones_own_html_escapes_every_value_and_follows_its_file() {
    let tenant = Tenant::start(&[]).await;
    let site = tenant.site(&format!("{TO}html_file = 'lead.html'"));
    site.write(
        "lead.html",
        "\u{feff}{% macro b(x) %}<b>{{ x }}</b>{% endmacro %}\
         {{ b(fields.a) }} {{ fields.a | safe }} {{ fields.a | e }} {{ fields.b }}{{ fields.c }}",
    );
    let server = site.start().await;
    let fields = json!({"a": "<i>\n\"", "b": ["<", true]});
    site.accept(&lead_with("1", fields)).await;
    site.deliveries_reach("delivered", 1).await;
    site.write("lead.html", "<p>{{ id }}</p>");
    site.reload(&server).await;
    site.accept(&lead("2")).await;
    site.deliveries_reach("delivered", 2).await;
    let a = "&lt;i&gt;<br>&quot;";
    let pages: Vec<String> = tenant.sent().iter().map(|mail| mail.part("html")).collect();
    assert_eq!(
        pages,
        [format!("<b>{a}</b> {a} {a} &lt;, yes"), "<p>2</p>".into()]
    );
    assert_has(&tenant.sent()[1].part("plain"), &["name: Jan Kowalski"]);
}

#[tokio::test]
async fn a_confirmations_html_is_fixed() {
    let keys = "to_visitor = true\nsubject = 'Thanks'\ntext = 'Thanks'\n";
    let mail = mail_of(&format!("{keys}html = '<b>Thanks</b>'"), &lead("1")).await;
    assert_eq!(mail.part("html"), "<b>Thanks</b>");
    let tenant = Tenant::start(&[]).await;
    let site = tenant.site(&format!("{keys}html_file = 'thanks.html'"));
    site.write("thanks.html", "<b>{{ fields.name }}</b>");
    let error = site.cli_error("check").await;
    assert_has(&error, &["out.html_file", "template"]);
}

#[tokio::test]
async fn shared_destinations_use_the_look_of_each_leads_client() {
    let tenant = Tenant::start(&[]).await;
    let site = tenant.site(&format!(
        "{TO}[destinations.thanks]\ntype = 'email'\nto_visitor = true
         subject = 'Thanks'\ntext = \"Thank\\nyou\""
    ));
    let clients = [
        (
            "dark",
            "colour = '#7a1f3d'\nlogo = 'https://dark.example/logo.png'",
        ),
        ("light", "colour = '#ffd400'"),
    ];
    for (name, keys) in clients {
        let file = format!(
            "title = 'Hotel {name}'\nfooter = '{name} & Co'\n{keys}
             [forms.{name}]\nsecret = '{name}-secret'\ndeliver_to = ['out', 'thanks']"
        );
        site.write(&format!("config/clients/{name}.toml"), file);
    }
    let _server = site.start().await;
    for (count, name) in [(2, "dark"), (4, "light")] {
        let body = lead_with(name, json!({"email": format!("{name}@example.com")}));
        site.post_as(name, &format!("{name}-secret"), now(), &body)
            .await;
        site.deliveries_reach("delivered", count).await;
    }
    let sent = tenant.sent();
    for mail in &sent[..2] {
        let own = ["#7a1f3d", "https://dark.example/logo.png", "dark &amp; Co"];
        assert_has(&mail.part("html"), &own);
        assert_has(&mail.part("plain"), &["dark & Co"]);
        assert_lacks(&mail.part("html"), &["light", "#ffd400"]);
    }
    for mail in &sent[2..] {
        let own = ["background:#ffd400;color:#000000", "Hotel light"];
        assert_has(&mail.part("html"), &own);
        assert_lacks(&mail.part("html"), &["dark", "#7a1f3d", "<img"]);
    }
    let dark = sent[0].part("html") + &sent[1].part("html");
    assert_has(&dark, &["background:#7a1f3d;color:#ffffff", "Thank<br>you"]);
}

#[tokio::test]
async fn a_footer_neither_hides_the_clients_account_nor_names_another() {
    let site = Site::with_form(Db::Sqlite, &[], "");
    site.write(
        "config/clients/hotel.toml",
        "footer = '''\n[Hotel]\nsmtp = \"other\"\n'''\nsmtp = 'own'
         [smtp.own]\nurl = 'smtp://127.0.0.1:1'\nfrom = 'hotel@example.com'
         [destinations.desk]\ntype = 'email'\nto = 'desk@example.com'",
    );
    let preview = site.cli("check --destination desk --dry-run").await;
    assert_has(&preview, &["From: hotel@example.com", "smtp = \"other\""]);
}
