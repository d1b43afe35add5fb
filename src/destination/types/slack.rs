//! Slack incoming webhooks: <https://api.slack.com/messaging/webhooks>

use std::time::Duration;

use anyhow::Result;
use reqwest::{Method, StatusCode};
use serde_json::json;
use url::Url;

use crate::config::{Config, Section};
use crate::destination::client::{Request, finish_with_url};
use crate::destination::message::chat::Composer;
use crate::destination::message::fit::escape_markup;
use crate::destination::{Failure, Message, Notes, Remedy, Sender, Sending};
use crate::words::phrase;

const SECTION_LIMIT: usize = 3000;

struct Slack {
    composer: Composer,
    url: Url,
}

pub fn build(section: &mut Section, config: &Config) -> Result<Box<dyn Sender>> {
    Ok(Box::new(Slack {
        composer: Composer::read(section, config)?,
        url: finish_with_url(section)?,
    }))
}

impl Slack {
    fn request(&self, message: &Message) -> Result<Request, Failure> {
        let post = self
            .composer
            .compose(&message.content, SECTION_LIMIT, escape_markup)?;
        // Only `plain_text` has no markup, so the visitor's words go nowhere else.
        let mut blocks = vec![json!({
            "type": "section",
            "text": {"type": "plain_text", "text": post.text, "emoji": false},
        })];
        if let Some(link) = post.link {
            let link = format!(
                "<{}|{}>",
                escape_markup(&link).replace('|', "%7C"),
                post.summary.link_label
            );
            blocks.push(json!({
                "type": "section",
                "text": {"type": "mrkdwn", "text": link, "verbatim": true},
            }));
        }
        let body = json!({
            "text": post.summary.heading,
            "blocks": blocks,
            "unfurl_links": false,
            "unfurl_media": false,
        });
        Ok(Request::new(Method::POST, self.url.clone())
            .json(&body)
            .status_is_enough())
    }
}

impl Sender for Slack {
    fn prepare<'a>(&'a self, message: &Message, _: Notes<'a>) -> Result<Sending<'a>, Failure> {
        let request = self.request(message)?;
        Ok(Box::pin(async {
            let reply = request.send().await?;
            match reply.status {
                StatusCode::NOT_FOUND | StatusCode::GONE => {
                    Err(reply.failure(Remedy::Operator, phrase!("slack-webhook-gone")))
                }
                _ => reply.judge(),
            }
        }))
    }

    fn preview(&self, message: &Message) -> Result<String, Failure> {
        Ok(self.request(message)?.preview())
    }

    fn pace(&self) -> Duration {
        Duration::from_secs(1)
    }
}
