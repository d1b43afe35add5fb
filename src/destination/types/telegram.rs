//! Telegram's Bot API: <https://core.telegram.org/bots/api#sendmessage>

use std::time::Duration;

use anyhow::Result;
use reqwest::{Method, StatusCode};
use secrecy::ExposeSecret;
use serde::Deserialize;
use serde_json::{Value, json};
use tracing::warn;
use url::Url;

use crate::config::{Config, Section};
use crate::destination::client::{Reply, Request, read_api_url, under};
use crate::destination::message::chat::Composer;
use crate::destination::message::fit::utf16_len;
use crate::destination::{Failure, Message, Notes, Outcome, Remedy, Sender, Sending};
use crate::words::{Phrase, phrase};

const TEXT_LIMIT: usize = 4096;
/// What a 400 says when the fault is the set-up's and not the message's.
const SET_UP_ERRORS: [&str; 7] = [
    "chat not found",
    "thread not found",
    "topic_closed",
    "topic_deleted",
    "rights",
    "chat_write_forbidden",
    "chat_restricted",
];
const A_CHAT: Phrase = phrase!("a-chat");

struct Telegram {
    composer: Composer,
    url: Url,
    chat_id: Value,
    /// The topic to post in, if the chat is a forum.
    thread: Option<usize>,
}

#[derive(Deserialize)]
struct Answer {
    ok: bool,
    #[serde(default)]
    parameters: Parameters,
}

#[derive(Default, Deserialize)]
struct Parameters {
    migrate_to_chat_id: Option<i64>,
    retry_after: Option<u64>,
}

pub fn build(section: &mut Section, config: &Config) -> Result<Box<dyn Sender>> {
    let chat = |text: &str| {
        text.parse::<i64>()
            .ok()
            .map(Value::from)
            .or_else(|| text.starts_with('@').then(|| text.into()))
    };
    let token = section.secret("token")?;
    let chat_id = section.parsed("chat_id", A_CHAT, chat)?;
    let thread = section.count("message_thread_id")?;
    let composer = Composer::read(section, config)?;
    let api = read_api_url(section, "https://api.telegram.org")?;
    let token = section.finish_with(token, "token", phrase!("a-bot-token"))?;
    let url = under(
        &api,
        &[&format!("bot{}", token.expose_secret()), "sendMessage"],
    );
    Ok(Box::new(Telegram {
        composer,
        url,
        thread,
        chat_id: section.finish_with(chat_id, "chat_id", A_CHAT)?,
    }))
}

impl Telegram {
    fn body(&self, message: &Message) -> Result<Value, Failure> {
        let post = self
            .composer
            .compose(&message.content, TEXT_LIMIT, str::to_owned)?;
        // Even in plain text Telegram finds @names, links and /commands, but not inside `pre`.
        let entities = json!([{"type": "pre", "offset": 0, "length": utf16_len(&post.text)}]);
        let text = post.text
            + &post
                .link
                .map(|link| format!("\n{link}"))
                .unwrap_or_default();
        let mut body = json!({
            "chat_id": self.chat_id,
            "text": text,
            "entities": entities,
            "link_preview_options": {"is_disabled": true},
        });
        if let Some(thread) = self.thread {
            body["message_thread_id"] = thread.into();
        }
        Ok(body)
    }

    fn request(&self, body: &Value) -> Request {
        Request::new(Method::POST, self.url.clone()).json(body)
    }
}

fn judge(reply: &Reply) -> Outcome {
    let answer = reply.parse::<Answer>();
    let advice = match reply.status {
        StatusCode::NOT_FOUND => phrase!("advice-token"),
        StatusCode::FORBIDDEN => phrase!("telegram-bot-blocked"),
        StatusCode::BAD_REQUEST => {
            answer?;
            if !reply.says(&SET_UP_ERRORS)? {
                return reply.judge();
            }
            phrase!("telegram-check-chat")
        }
        status if status.is_success() => {
            return if answer?.ok {
                reply.judge()
            } else {
                Err(reply.unconfirmed("ok"))
            };
        }
        _ => {
            let wait = answer.ok().and_then(|answer| answer.parameters.retry_after);
            return reply
                .judge()
                .map_err(|failure| failure.or_after(wait.map(Duration::from_secs)));
        }
    };
    Err(reply.failure(Remedy::Operator, advice))
}

impl Sender for Telegram {
    fn prepare<'a>(&'a self, message: &Message, _: Notes<'a>) -> Result<Sending<'a>, Failure> {
        let mut body = self.body(message)?;
        Ok(Box::pin(async move {
            let mut reply = self.request(&body).send().await?;
            if let Ok(answer) = reply.parse::<Answer>()
                && let Some(moved) = answer.parameters.migrate_to_chat_id
            {
                warn!("a Telegram group became a supergroup; change its `chat_id` to {moved}");
                body["chat_id"] = moved.into();
                reply = self.request(&body).send().await?;
            }
            judge(&reply)
        }))
    }

    fn preview(&self, message: &Message) -> Result<String, Failure> {
        Ok(self.request(&self.body(message)?).preview())
    }

    /// Telegram allows a message a second to a person, and 20 a minute to a group (a negative id).
    fn pace(&self) -> Duration {
        Duration::from_secs(if self.chat_id.as_i64().is_some_and(|id| id > 0) {
            1
        } else {
            3
        })
    }
}
