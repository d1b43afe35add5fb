//! An agency's installation, with a year of invented leads that came through the public port.

use std::time::{Duration, Instant};

use fastrand::Rng;
use futures_util::{StreamExt, stream};
use serde_json::json;
use tokio::time::sleep;

use crate::load::{Sink, UNWELCOME};
use crate::support::{Db, Mock, Site, now, reply};
use crate::{GIVE_UP_AFTER, sql, status_total};

const YEAR_MS: usize = 365 * 86_400_000;
const SENDERS: usize = 64;
const FIRST_NAMES: &str = "Anna Łukasz Żaneta Piotr Małgorzata Jan Olena Krzysztof Ewa Tomáš";
const SURNAMES: &str = "Nowak Wójcik Kowalczyk Żółć Bąk-Ćwiek Lis Mazur Shevchenko Gęś Dąbrowa";
const WORDS: &str = "dzień dobry proszę o ofertę na wesele dla osób czy macie wolny termin w maju \
                     jaka jest cena montażu rolet okien dachu pozdrawiam pilne faktura 120 2027";
const SOURCES: [(&str, &str); 5] = [
    ("", ""),
    ("", "https://www.google.pl/"),
    ("?gclid=Cj0K&utm_campaign=wiosna", "https://www.google.com/"),
    (
        "?utm_source=fb&utm_medium=cpc&utm_campaign=jesie%C5%84",
        "https://l.facebook.com/",
    ),
    ("?utm_source=newsletter", ""),
];
/// This person has sent three leads to the client `k1`, the first of them with this id.
pub const PERSON: &str = "zenobia@example.com";
pub const KNOWN_ID: &str = "known-0";

pub struct Agency {
    pub site: Site,
    pub clients: usize,
    /// Stands in for Microsoft Graph, which takes the reports.
    pub mail: Mock,
}

impl Agency {
    /// Of the leads, 2 in 100 are held, 1 fails at the CRM, and 1 in 200 is refused.
    pub async fn generate(clients: usize, leads: usize, seed: u64, crm: &Sink) -> Self {
        let token = json!({"access_token": "token", "expires_in": 3600});
        let mail = Mock::start(move |seen| {
            reply(
                202,
                if seen.uri == "/token" {
                    token.to_string()
                } else {
                    String::new()
                },
            )
        })
        .await;
        let main = format!(
            "timezone = 'Europe/Warsaw'\nlanguage = 'pl'\n[alerts]\ndeliver_to = []
             [defaults]\nhold_when = \"fields | mentions('casino')\"
             [smtp]\nurl = '{0}'\nuser = 'forms@example.com'\nfrom = 'forms@example.com'
             oauth = {{ token_url = '{0}/token', client_id = 'app', client_secret = 'secret' }}",
            mail.url
        );
        let site = Site::new(Db::Sqlite, &main).with("ADMIN__PASSWORD", "sesame");
        for client in 0..clients {
            let mut file = format!(
                "title = 'Przedsiębiorstwo nr {client}'\nreport_to = ['k{client}@example.com']
                 [destinations.k{client}-crm]\ntype = 'http'\nurl = '{}'\n",
                crm.url
            );
            for form in [format!("k{client}-kontakt"), format!("k{client}-oferta")] {
                file +=
                    &format!("[forms.{form}]\nsecret = '{form}'\ndeliver_to = ['k{client}-crm']\n");
            }
            site.write(&format!("config/clients/k{client}.toml"), file);
        }

        let server = site.start().await;
        let mut random = Rng::with_seed(seed);
        let requests = (0..leads).map(|number| request(&mut random, clients, number, leads));
        let post = async |(form, secret, body): (String, String, String)| {
            let (status, _) = site.post_as(&form, &secret, now(), &body).await;
            assert_eq!(status, if secret == form { 200 } else { 400 });
        };
        stream::iter(requests)
            .for_each_concurrent(SENDERS, post)
            .await;
        let started = Instant::now();
        while status_total(&site, "destination", "pending").await > leads as u64 / 1000 {
            assert!(started.elapsed() < GIVE_UP_AFTER, "not all were delivered");
            sleep(Duration::from_secs(1)).await;
        }
        server.stop().await;
        sql::spread_leads(&site, leads, YEAR_MS).await;
        Self {
            site,
            clients,
            mail,
        }
    }
}

/// Returns a form, the secret to sign with, and a body.
fn request(
    random: &mut Rng,
    clients: usize,
    number: usize,
    leads: usize,
) -> (String, String, String) {
    let mut word = |words: &'static str| random.choice(Vec::from_iter(words.split(' '))).unwrap();
    let (first, last) = (word(FIRST_NAMES), word(SURNAMES));
    let message: Vec<&str> = (0..number % 60).map(|_| word(WORDS)).collect();
    let known = (0..3).find(|nth| number == leads * (nth + 1) / 4);
    let trouble = match random.u8(..100) {
        0 | 1 if known.is_none() => " casino https://example.org",
        2 if known.is_none() => UNWELCOME,
        _ => "",
    };
    let message = format!("{} {trouble}", message.join(" "));
    let email = known.map_or(format!("osoba{}@example.com", random.u32(..)), |_| {
        PERSON.into()
    });
    let phone = format!(
        "60{} {} {}",
        random.u8(..10),
        random.u16(100..1000),
        random.u16(100..1000)
    );
    // A few clients get most of the leads.
    let client = known.map_or((random.f64().powi(2) * clients as f64) as usize, |_| 1);
    let (form, mut fields) = match random.bool() {
        true => (
            "kontakt",
            json!({"name": format!("{first} {last}"), "email": email, "phone": phone, "message": message}),
        ),
        false => (
            "oferta",
            json!({
                "Imię": first, "Nazwisko": last, "E-mail": email, "Telefon": format!("+48 {phone}"),
                "Usługi": ["Rolety", "Żaluzje"], "Budżet": random.u32(..90_000), "zgoda": true, "Wiadomość": message,
            }),
        ),
    };
    if known.is_some() {
        fields = json!({"name": "Zenobia Gęś", "email": PERSON});
    }
    let (query, referrer) = random.choice(SOURCES).unwrap();
    let id = known.map_or(format!("{number:012x}-{:016x}", random.u64(..)), |nth| {
        format!("known-{nth}")
    });
    let meta = json!({"form-url": format!("https://k{client}.example/{form}{query}"), "referrer": referrer});
    let form = format!("k{client}-{form}");
    let is_refused = random.u8(..200) == 0 && known.is_none();
    let secret = if is_refused {
        "mistyped".into()
    } else {
        form.clone()
    };
    (
        form,
        secret,
        json!({"id": id, "fields": fields, "meta": meta}).to_string(),
    )
}
