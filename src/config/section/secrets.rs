//! Credentials, each from its key or from the file that its `_file` twin names.

use anyhow::Result;
use secrecy::{ExposeSecret, SecretString};
use url::Url;

use super::Section;
use crate::config::urls::{A_URL, parse_url};
use crate::template;
use crate::words::phrase;

impl Section {
    /// Reads credentials from `key` or from the file that `key_file` names, one a line.
    pub fn secrets(&mut self, key: &str) -> Result<Option<Vec<SecretString>>> {
        let secrets = self.secrets_or_none(key)?;
        self.require_some(key, secrets)
    }

    /// The same, but an empty file or list is no mistake.
    pub fn secrets_or_none(&mut self, key: &str) -> Result<Option<Vec<SecretString>>> {
        self.credentials_in(key, |text| text.lines().collect())
    }

    /// Reads one credential that may have several lines, such as a key file.
    pub fn long_secret(&mut self, key: &str) -> Result<Option<SecretString>> {
        let secrets = self.credentials_in(key, |text| vec![text])?;
        Ok(self
            .require_some(key, secrets)?
            .and_then(|mut secrets| secrets.pop()))
    }

    fn require_some(
        &self,
        key: &str,
        secrets: Option<Vec<SecretString>>,
    ) -> Result<Option<Vec<SecretString>>> {
        if secrets.as_ref().is_some_and(Vec::is_empty) {
            let key = if self.has(key) {
                key
            } else {
                &format!("{key}_file")
            };
            return Err(self.error(key, phrase!("setting-secret-empty")));
        }
        Ok(secrets)
    }

    fn credentials_in(
        &mut self,
        key: &str,
        split: fn(&str) -> Vec<&str>,
    ) -> Result<Option<Vec<SecretString>>> {
        let file_key = format!("{key}_file");
        let texts = match (self.unsplit_list(key)?, self.text(&file_key)?) {
            (None, None) => return Ok(None),
            (Some(texts), None) if texts.iter().any(|text| text.trim().is_empty()) => {
                return Err(self.error(key, phrase!("setting-secret-empty")));
            }
            (Some(texts), None) => texts,
            (Some(_), Some(_)) => {
                return Err(self.error(key, phrase!("setting-and-its-file", file_key)));
            }
            (None, Some(path)) => vec![self.read_file(&file_key, &path)?],
        };
        let lines = texts.iter().flat_map(|text| split(text)).map(str::trim);
        let secrets: Vec<SecretString> = lines
            .filter(|line| !line.is_empty())
            .map(Into::into)
            .collect();
        self.credentials.extend(secrets.iter().cloned());
        Ok(Some(secrets))
    }

    pub fn secret(&mut self, key: &str) -> Result<Option<SecretString>> {
        match self.secrets(key)? {
            Some(secrets) if secrets.len() > 1 => {
                Err(self.error(key, phrase!("setting-several-values")))
            }
            secrets => Ok(secrets.and_then(|mut secrets| secrets.pop())),
        }
    }

    pub fn secret_url(&mut self, key: &str) -> Result<Option<Url>> {
        let Some(text) = self.secret(key)? else {
            return Ok(None);
        };
        if template::looks_like_one(text.expose_secret()) {
            return Err(self.no_templates(key));
        }
        let url = parse_url(text.expose_secret());
        url.map(Some).ok_or_else(|| self.must_be(key, A_URL))
    }

    /// Counts a credential from another table as this one's too.
    pub fn adopt_credential(&mut self, credential: SecretString) {
        self.credentials.push(credential);
    }
}
