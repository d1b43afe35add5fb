//! A Google service account, which signs its own requests for a token.

use aws_lc_rs::rand::SystemRandom;
use aws_lc_rs::signature::{RSA_PKCS1_SHA256, RsaKeyPair};
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use jiff::Timestamp;
use secrecy::SecretString;
use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use crate::config::parse_url;
use crate::destination::Failure;
use crate::destination::client::token::Tokens;
use crate::words::phrase;

const AUDIENCE: &str = "https://oauth2.googleapis.com/token";
const SCOPE: &str = "https://www.googleapis.com/auth/spreadsheets";

#[derive(Deserialize)]
struct KeyFile {
    client_email: String,
    private_key: String,
    private_key_id: Option<String>,
    token_uri: Option<String>,
}

pub struct ServiceAccount {
    pub email: String,
    pub tokens: Tokens,
    key: RsaKeyPair,
    key_id: Option<String>,
    token_url: Url,
}

impl ServiceAccount {
    pub fn parse(json: &str) -> Option<Self> {
        let file: KeyFile = serde_json::from_str(json).ok()?;
        let encoded: String = file
            .private_key
            .lines()
            .filter(|line| !line.starts_with('-'))
            .collect();
        Some(Self {
            email: file.client_email,
            tokens: Tokens::default(),
            key: RsaKeyPair::from_pkcs8(&BASE64_STANDARD.decode(encoded).ok()?).ok()?,
            key_id: file.private_key_id,
            token_url: parse_url(file.token_uri.as_deref().unwrap_or(AUDIENCE))?,
        })
    }

    pub async fn token(&self) -> Result<SecretString, Failure> {
        let grant = || {
            Ok(vec![
                (
                    "grant_type",
                    "urn:ietf:params:oauth:grant-type:jwt-bearer".into(),
                ),
                ("assertion", self.assertion(Timestamp::now().as_second())?),
            ])
        };
        self.tokens.get(&self.token_url, grant).await
    }

    fn assertion(&self, now: i64) -> Result<String, Failure> {
        let encode = |part: Value| BASE64_URL_SAFE_NO_PAD.encode(part.to_string());
        let header = encode(json!({"alg": "RS256", "typ": "JWT", "kid": self.key_id}));
        let claims = encode(json!({
            "iss": self.email,
            "scope": SCOPE,
            "aud": AUDIENCE,
            "iat": now,
            "exp": now + 3600,
        }));
        let signed = format!("{header}.{claims}");
        let mut signature = vec![0; self.key.public_modulus_len()];
        let signing = self.key.sign(
            &RSA_PKCS1_SHA256,
            &SystemRandom::new(),
            signed.as_bytes(),
            &mut signature,
        );
        signing.map_err(|_| Failure::retry(phrase!("sheets-key-cannot-sign")))?;
        Ok(format!(
            "{signed}.{}",
            BASE64_URL_SAFE_NO_PAD.encode(signature)
        ))
    }
}
