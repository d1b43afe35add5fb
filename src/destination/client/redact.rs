//! Making a reply fit to record: servers echo URLs and headers, and some never stop.

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode_str;
use secrecy::{ExposeSecret, SecretString};
use url::Url;

use crate::destination::{Failure, Outcome};

const RECORDED_BYTES: usize = 1024;
pub const HIDDEN: &str = "[hidden]";

pub struct Redactor {
    /// The longest secret comes first, so that hiding a part does not spoil the match of its whole.
    secrets: Vec<String>,
}

impl Redactor {
    pub fn new(credentials: &[SecretString]) -> Self {
        let mut secrets: Vec<String> = credentials
            .iter()
            .flat_map(|whole| spellings(whole.expose_secret()))
            .collect();
        secrets.retain(|secret| secret.len() >= 4);
        secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        Self { secrets }
    }

    pub fn clean_outcome(&self, mut outcome: Outcome) -> Outcome {
        let (Ok(receipt) | Err(Failure { receipt, .. })) = &mut outcome;
        receipt.summary.edit_texts(&|text| self.clean(text));
        self.clean(&mut receipt.reply);
        outcome
    }

    fn clean(&self, text: &mut String) {
        for secret in &self.secrets {
            if text.contains(secret) {
                *text = text.replace(secret, HIDDEN);
            }
        }
        text.truncate(text.floor_char_boundary(RECORDED_BYTES));
        text.shrink_to_fit();
    }
}

/// Returns a credential, and the parts of it that might be echoed alone.
fn spellings(credential: &str) -> Vec<String> {
    let decode = |part: &str| percent_decode_str(part).decode_utf8_lossy().into_owned();
    let mut parts = vec![credential];
    let mut encoded = Vec::new();
    let url = Url::parse(credential).ok().filter(Url::has_host);
    if let Some(url) = &url {
        parts.push(url.path());
        parts.extend(url.path().split('/').filter(|segment| segment.len() >= 8));
        parts.extend(
            url.query()
                .unwrap_or_default()
                .split('&')
                // An SMTP URL's switch is no secret, and its value is a word of many replies.
                .filter(|pair| *pair != "tls=required")
                .filter_map(|pair| pair.rsplit('=').find(|v| !v.is_empty())),
        );
        if !url.username().is_empty() {
            let password = url.password().unwrap_or_default();
            parts.push(url.password().unwrap_or(url.username()));
            encoded.push(BASE64_STANDARD.encode(format!(
                "{}:{}",
                decode(url.username()),
                decode(password)
            )));
        }
    } else {
        parts.extend(credential.split([' ', ':']).filter(|word| word.len() >= 8));
    }
    parts
        .into_iter()
        .flat_map(|part| [part.to_owned(), decode(part)])
        .chain(encoded)
        .collect()
}
