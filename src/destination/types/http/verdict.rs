//! Whether a reply to an `http` destination means that the lead was taken.

use anyhow::Result;
use reqwest::header::{ACCEPT_LANGUAGE, HeaderValue};
use serde_json::Value;
use url::Url;

use crate::config::Section;
use crate::destination::client::{Reply, Request};
use crate::destination::{Failure, Outcome, Remedy};
use crate::template::{OF_REPLY, Template, Variables};
use crate::words::phrase;

pub struct Verdict {
    delivered_when: Option<Template>,
    /// Whether `delivered_when` looks at more than the status.
    reads_body: bool,
}

fn is_apps_script(url: &Url) -> bool {
    url.host_str() == Some("script.google.com")
}

/// Recognises Google's page for a script that threw or could not start. Google has the same page
/// for a script that completed with nothing to show, and wraps a script's HTML in `goog.script`.
fn is_error_page(reply: &Reply) -> Result<bool, Failure> {
    let is_googles = reply.says(&["/docs/script/images/logo.png", "<title>error</title>"])?;
    Ok(is_googles && !reply.says(&["the script completed but", "goog.script.init"])?)
}

impl Verdict {
    pub fn read(section: &mut Section) -> Result<Self> {
        let source = section.source("delivered_when")?;
        Ok(Self {
            delivered_when: section.expression("delivered_when", OF_REPLY)?,
            reads_body: source.is_some_and(|source| source.contains("reply")),
        })
    }

    /// Asks for the reply that `judge` needs.
    pub fn prepare(&self, request: &mut Request) {
        let reads_page = self.delivered_when.is_none() && is_apps_script(&request.url);
        request.is_status_enough = !self.reads_body && !reads_page;
        if reads_page {
            // Google translates the words that tell its pages apart.
            let english = HeaderValue::from_static("en");
            request.headers.insert(ACCEPT_LANGUAGE, english);
        }
    }

    pub fn judge(&self, url: &Url, reply: &Reply) -> Outcome {
        if let Some(condition) = &self.delivered_when {
            let body = if self.reads_body {
                reply.json_or_text()?
            } else {
                Value::Null
            };
            match condition.is_true(&Variables::of_reply(reply.status.as_u16(), body)) {
                Ok(true) => return Ok(reply.receipt(None)),
                Ok(false) if reply.status.is_success() => {
                    return Err(reply.failure(Remedy::Operator, phrase!("delivered-when-false")));
                }
                Err(_) if reply.status.is_success() => {
                    return Err(reply.failure(Remedy::Operator, phrase!("delivered-when-failed")));
                }
                _ => {}
            }
        }
        let location = reply
            .header("location")
            .and_then(|location| Url::parse(location).ok());
        match reply.status.as_u16() {
            200 if is_apps_script(url) && is_error_page(reply)? => {
                Err(reply.failure(Remedy::GiveUp, phrase!("apps-script-failed")))
            }
            // Google Apps Script has run by now, and only points to its output.
            302 if location.as_ref().and_then(Url::host_str)
                == Some("script.googleusercontent.com") =>
            {
                Ok(reply.receipt(None))
            }
            400 | 410 if reply.says(&["queue is full", "no scenario listening"])? => {
                Err(reply.failure(Remedy::Operator, phrase!("scenario-off")))
            }
            _ => reply.judge(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn googles_page(title: &str, message: &str) -> String {
        format!(
            "<!DOCTYPE html><html><head><title>{title}</title></head><body><div><img alt=\"Google \
             Apps Script\" src=\"//ssl.gstatic.com/docs/script/images/logo.png\"></div>\
             <div>{message}</div></body></html>"
        )
    }

    #[test]
    fn only_the_error_page_of_apps_script_fails_a_200() {
        let threw = googles_page("Error", "TypeError: x is not a function (line 2)");
        let in_polish = googles_page("Błąd", "Nie znaleziono funkcji skryptu: doPost");
        let completed = googles_page("Error", "The script completed but did not return anything.");
        let own = "<title>Error</title><script>goog.script.init(\"\\x3cp\\x3eOK\")</script>";
        let script = "script.google.com";
        for (host, page, is_whole, expected) in [
            (script, threw.as_str(), true, Some(Remedy::GiveUp)),
            (script, &in_polish, true, Some(Remedy::GiveUp)),
            (script, &completed, true, None),
            (script, own, true, None),
            (script, "<p>Thank you</p>", true, None),
            (script, "<!DOCTYPE html>", false, Some(Remedy::Wait)),
            ("script.google.com.example", &threw, true, None),
        ] {
            let verdict = Verdict {
                delivered_when: None,
                reads_body: false,
            };
            let url = Url::parse(&format!("https://{host}/macros/s/1/exec")).unwrap();
            let outcome = verdict.judge(&url, &Reply::of_page(page, is_whole));
            let remedy = outcome.err().map(|failure| failure.remedy);
            assert_eq!(remedy, expected, "{host} {page}");
        }
    }
}
