//! Text messages through SMSAPI.pl: <https://www.smsapi.pl/docs>

use std::time::Duration;

use anyhow::Result;
use reqwest::Method;
use reqwest::header::{AUTHORIZATION, HeaderValue};
use serde::Deserialize;
use url::Url;

use crate::config::{Config, Section};
use crate::destination::client::{Created, Reply, Request, read_api_url, secret_header, under};
use crate::destination::message::fit::{cut, one_line};
use crate::destination::message::summary::Summary;
use crate::destination::steps::Steps;
use crate::destination::{Content, Failure, Message, Notes, Receipt, Remedy, Sender, Sending};
use crate::lead::contact::Contact;
use crate::lead::phone::Phone;
use crate::template::Template;
use crate::words::{Locale, Phrase, phrase};

/// This fits three SMS parts with Polish letters. Each part is billed.
const MAX_UNITS: usize = 200;

struct SmsApi {
    url: Url,
    authorization: HeaderValue,
    /// The phone numbers, as digits only.
    to: Vec<String>,
    from: Option<String>,
    text: Option<Template>,
    locale: Locale,
}

pub fn build(section: &mut Section, config: &Config) -> Result<Box<dyn Sender>> {
    let numbers = phrase!("a-list-of-phones");
    let token = section.secret("token")?;
    let to = section.list("to")?.filter(|to| !to.is_empty());
    let from = section.text("from")?;
    let text = section.template("text")?;
    let url = under(
        &read_api_url(section, "https://api.smsapi.pl")?,
        &["sms.do"],
    );
    let token = section.finish_with(token, "token", phrase!("an-smsapi-token"))?;
    let to = section.finish_with(to, "to", numbers.clone())?;
    let digits = |number: &String| Some(Phone::alone_in(number)?.digits().to_owned());
    let to: Option<Vec<String>> = to.iter().map(digits).collect();
    Ok(Box::new(SmsApi {
        url,
        authorization: secret_header(section, "token", "Bearer ", &token)?,
        to: to.ok_or_else(|| section.must_be("to", numbers))?,
        from,
        text,
        locale: config.locale.clone(),
    }))
}

impl SmsApi {
    fn built_in_text(&self, content: &Content) -> Result<String, Failure> {
        let heading = Summary::of(content, &self.locale)?.heading;
        let Content::Lead(outgoing) = content else {
            return Ok(heading);
        };
        let contact = Contact::find(outgoing.lead()?).usable();
        // The name keeps only letters, since the service refuses a message with a link in it.
        let name = contact
            .name
            .unwrap_or_default()
            .replace(|c: char| !c.is_alphabetic() && c != '-', " ");
        let phone = contact.phone.unwrap_or_default();
        Ok(format!("{heading}: {} {phone}", one_line(&name, 40)))
    }

    fn text(&self, message: &Message) -> Result<String, Failure> {
        let text = match message.content.worded_by(self.text.as_ref())? {
            Some(text) => text,
            None => self.built_in_text(&message.content)?,
        };
        // The service expands `[%…%]`.
        let text = one_line(&text, MAX_UNITS).replace("[%", "[ %");
        let mut units = 0;
        let fitting = text.chars().take_while(|c| {
            units += c.len_utf16();
            units <= MAX_UNITS
        });
        Ok(cut(&text, fitting.count()))
    }

    fn requests(&self, message: &Message) -> Result<Vec<Request>, Failure> {
        let text = self.text(message)?;
        let request = |number: &String| {
            let key = format!("{}{number}", message.id.replace('_', ""));
            let mut form = vec![
                ("to", number.clone()),
                ("message", text.clone()),
                ("format", "json".into()),
                ("encoding", "utf-8".into()),
                ("idx", key),
                ("check_idx", "1".into()),
            ];
            form.extend(self.from.clone().map(|from| ("from", from)));
            Request::new(Method::POST, self.url.clone())
                .header(AUTHORIZATION, self.authorization.clone())
                .form(form)
        };
        Ok(self.to.iter().map(request).collect())
    }
}

/// The service sends its errors with status 200.
#[derive(Deserialize)]
struct ErrorBody {
    error: u64,
}

#[derive(Deserialize)]
struct Queued {
    list: Vec<Created>,
}

/// What came of one number. A failure that concerns all of them is an `Err` instead.
enum ForNumber {
    Sent(Receipt),
    Refused(Failure),
    Postponed(Failure),
}

fn judge(reply: &Reply) -> Result<ForNumber, Failure> {
    let Ok(ErrorBody { error: code }) = reply.parse() else {
        let receipt = reply.judge()?;
        if reply.parse::<Queued>()?.list.is_empty() {
            return Err(reply.wrong_shape());
        }
        return Ok(ForNumber::Sent(receipt));
    };
    let text = reply.text()?;
    let failure = |remedy, advice: Phrase| {
        let receipt = Receipt::new(phrase!("sms-error", code).and(advice));
        Failure::new(remedy, receipt.with_reply(&*text))
    };
    let retry = failure(Remedy::Wait, phrase!("sms-will-retry"));
    Err(match code {
        53 => {
            return Ok(ForNumber::Sent(reply.receipt(phrase!("sent-earlier"))));
        }
        // The number is invalid, foreign, blacklisted, or not allowed on a trial account.
        13 | 32 | 57 | 98 => {
            return Ok(ForNumber::Refused(failure(
                Remedy::Operator,
                phrase!("sms-check-to"),
            )));
        }
        // This number has had too many messages in a minute.
        52 => return Ok(ForNumber::Postponed(retry)),
        11 | 12 => failure(Remedy::GiveUp, phrase!("sms-bad-text")),
        94 => failure(Remedy::GiveUp, phrase!("sms-no-links")),
        14 => failure(Remedy::Operator, phrase!("sms-unverified-sender")),
        101 | 102 => failure(Remedy::Operator, phrase!("advice-token")),
        103 => failure(Remedy::Operator, phrase!("sms-top-up")),
        105 => failure(Remedy::Operator, phrase!("sms-allow-address")),
        110 | 1000 | 1001 => failure(Remedy::Operator, phrase!("sms-not-allowed")),
        _ => retry,
    })
}

impl Sender for SmsApi {
    fn prepare<'a>(&'a self, message: &Message, notes: Notes<'a>) -> Result<Sending<'a>, Failure> {
        let requests = self.requests(message)?;
        Ok(Box::pin(async move {
            // The service remembers `idx` only for a while, so the steps are saved too.
            let mut steps = Steps::resume(notes)?;
            let mut receipt = Receipt::new(phrase!("sent-earlier"));
            let mut dead = Vec::new();
            let mut setback = None;
            for (number, request) in self.to.iter().zip(requests) {
                if steps.is_done(number) {
                    continue;
                }
                match judge(&request.send().await?)? {
                    ForNumber::Sent(sent) => {
                        receipt = sent;
                        steps.save(number, true.into()).await?;
                    }
                    ForNumber::Refused(failure) => {
                        dead.push(number.clone());
                        if dead.len() == self.to.len() {
                            return Err(failure);
                        }
                    }
                    ForNumber::Postponed(failure) => setback = Some(failure),
                }
            }
            setback.map_or(Ok(Receipt { dead, ..receipt }), Err)
        }))
    }

    fn preview(&self, message: &Message) -> Result<String, Failure> {
        Ok(format!(
            "SMS to {}\n\n{}",
            self.to.join(", "),
            self.text(message)?
        ))
    }

    /// The service takes ten messages a minute for one number.
    fn pace(&self) -> Duration {
        Duration::from_secs(6)
    }

    fn has_recipient(&self, number: &str) -> bool {
        self.to.iter().any(|known| known == number)
    }
}
