//! Discord webhooks: <https://discord.com/developers/docs/resources/webhook>

use std::time::Duration;

use anyhow::Result;
use reqwest::header::{HeaderValue, USER_AGENT};
use reqwest::{Method, StatusCode};
use serde::Deserialize;
use serde_json::{Number, json};
use url::Url;

use crate::config::{Config, Section};
use crate::destination::client::{Request, finish_with_url, seconds};
use crate::destination::message::chat::Composer;
use crate::destination::{Failure, Message, Notes, Receipt, Remedy, Sender, Sending};
use crate::words::phrase;

const CONTENT_LIMIT: usize = 2000;
const NEEDS_A_THREAD: u32 = 220_001;
const SUPPRESS_EMBEDS: u8 = 4;
/// Discord's firewall expects a user agent of this form.
const AGENT: &str = concat!(
    "DiscordBot (https://octaforms.pl, ",
    env!("CARGO_PKG_VERSION"),
    ")"
);

struct Discord {
    composer: Composer,
    url: Url,
}

#[derive(Deserialize)]
struct ErrorBody {
    code: u32,
}

#[derive(Deserialize)]
struct RateLimit {
    retry_after: Number,
}

pub fn build(section: &mut Section, config: &Config) -> Result<Box<dyn Sender>> {
    let composer = Composer::read(section, config)?;
    let given = finish_with_url(section)?;
    // Without `wait`, a message that was not saved gives no error.
    let mut url = given.clone();
    let others = given.query_pairs().filter(|(key, _)| key != "wait");
    url.query_pairs_mut()
        .clear()
        .extend_pairs(others)
        .append_pair("wait", "true");
    Ok(Box::new(Discord { composer, url }))
}

/// Nothing turns Markdown off but a code block. A zero-width space keeps backticks from closing it.
fn code_block(text: &str) -> String {
    format!("```\n{}\n```", text.replace('`', "`\u{200b}"))
}

impl Discord {
    fn request(&self, message: &Message) -> Result<Request, Failure> {
        let post = self
            .composer
            .compose(&message.content, CONTENT_LIMIT, code_block)?;
        let content = post.text
            + &post
                .link
                .map(|link| format!("\n<{link}>"))
                .unwrap_or_default();
        let body = json!({
            "content": content,
            "allowed_mentions": {"parse": []},
            "flags": SUPPRESS_EMBEDS,
        });
        Ok(Request::new(Method::POST, self.url.clone())
            .header(USER_AGENT, HeaderValue::from_static(AGENT))
            .json(&body)
            .status_is_enough())
    }
}

impl Sender for Discord {
    fn prepare<'a>(&'a self, message: &Message, _: Notes<'a>) -> Result<Sending<'a>, Failure> {
        let request = self.request(message)?;
        Ok(Box::pin(async {
            let reply = request.send().await?;
            if reply.status == StatusCode::NOT_FOUND {
                return Err(reply.failure(Remedy::Operator, phrase!("discord-webhook-deleted")));
            }
            if reply.status == StatusCode::BAD_REQUEST
                && reply.parse::<ErrorBody>()?.code == NEEDS_A_THREAD
            {
                return Err(reply.failure(Remedy::Operator, phrase!("discord-needs-thread")));
            }
            let spent = reply.header("x-ratelimit-remaining") == Some("0");
            let reset = reply
                .header("x-ratelimit-reset-after")
                .and_then(seconds)
                .filter(|_| spent);
            match reply.judge() {
                Ok(receipt) => Ok(Receipt {
                    retry_after: reset,
                    ..receipt
                }),
                Err(failure) => {
                    let limit = reply.parse::<RateLimit>().ok();
                    Err(failure
                        .or_after(limit.and_then(|limit| seconds(limit.retry_after.as_str()))))
                }
            }
        }))
    }

    fn preview(&self, message: &Message) -> Result<String, Failure> {
        Ok(self.request(message)?.preview())
    }

    fn pace(&self) -> Duration {
        Duration::from_millis(500)
    }
}
