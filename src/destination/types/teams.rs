//! Microsoft Teams, through a Workflows webhook: <https://learn.microsoft.com/connectors/teams/>

use std::time::Duration;

use anyhow::Result;
use reqwest::Method;
use serde_json::{Value, json};
use url::Url;

use crate::config::{Config, Section};
use crate::destination::client::{Request, finish_with_url};
use crate::destination::message::chat::Composer;
use crate::destination::{Failure, Message, Notes, Remedy, Sender, Sending};
use crate::words::phrase;

/// This limits the card's body as JSON. At three bytes a unit, the request stays under 14 KB.
const BODY_LIMIT: usize = 4400;

struct Teams {
    composer: Composer,
    url: Url,
}

pub fn build(section: &mut Section, config: &Config) -> Result<Box<dyn Sender>> {
    Ok(Box::new(Teams {
        composer: Composer::read(section, config)?,
        url: finish_with_url(section)?,
    }))
}

/// Makes a block of each line. A `TextRun` has no Markdown, but would still expand `{{DATE(…)}}`.
fn blocks(text: &str) -> String {
    let block = |line: &str| {
        let run = json!({"type": "TextRun", "text": line.replace('{', "{\u{200b}")});
        json!({"type": "RichTextBlock", "inlines": [run]})
    };
    let lines = text.lines().filter(|line| !line.trim().is_empty());
    // More lines could not fit anyway.
    lines
        .take(BODY_LIMIT / 50)
        .map(block)
        .collect::<Value>()
        .to_string()
}

impl Teams {
    fn request(&self, message: &Message) -> Result<Request, Failure> {
        let post = self
            .composer
            .compose(&message.content, BODY_LIMIT, blocks)?;
        let open =
            |link| json!({"type": "Action.OpenUrl", "title": post.summary.link_label, "url": link});
        let card = json!({
            "$schema": "http://adaptivecards.io/schemas/adaptive-card.json",
            "type": "AdaptiveCard",
            "version": "1.2",
            "body": serde_json::from_str::<Value>(&post.text).unwrap_or_default(),
            "actions": post.link.iter().map(open).collect::<Value>(),
        });
        let attachment = json!({
            "contentType": "application/vnd.microsoft.card.adaptive",
            "contentUrl": null,
            "content": card,
        });
        let body = json!({"type": "message", "attachments": [attachment]});
        Ok(Request::new(Method::POST, self.url.clone())
            .json(&body)
            .status_is_enough())
    }
}

impl Sender for Teams {
    fn prepare<'a>(&'a self, message: &Message, _: Notes<'a>) -> Result<Sending<'a>, Failure> {
        let request = self.request(message)?;
        Ok(Box::pin(async {
            let reply = request.send().await?;
            match reply.status.as_u16() {
                // The trigger does not look at the card, so none of these is the lead's fault.
                400 | 401 | 403 | 404 | 410 => {
                    let advice = phrase!("teams-check-flow");
                    Err(reply.failure(Remedy::Operator, advice))
                }
                _ => reply.judge(),
            }
        }))
    }

    fn preview(&self, message: &Message) -> Result<String, Failure> {
        Ok(self.request(message)?.preview())
    }

    /// A flow may post 25 cards in 300 s, and fails on more only after it has answered us.
    fn pace(&self) -> Duration {
        Duration::from_secs(12)
    }
}
