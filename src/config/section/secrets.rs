//! Credentials, each from its key or from the file that its `_file` twin names.

use anyhow::Result;
use secrecy::{ExposeSecret, SecretString};
use url::Url;

use super::{A_URL, Section, parse_url};
use crate::template;
use crate::words::phrase;

impl Section {
    /// Reads credentials from `key` or from the file that `key_file` names, one a line.
    pub fn secrets(&mut self, key: &str) -> Result<Option<Vec<SecretString>>> {
        self.credentials_in(key, |text| text.lines().map(str::to_owned).collect())
    }

    /// Reads one credential that may have several lines, such as a key file.
    pub fn long_secret(&mut self, key: &str) -> Result<Option<SecretString>> {
        let secrets = self.credentials_in(key, |text| vec![text.to_owned()])?;
        Ok(secrets.and_then(|mut secrets| secrets.pop()))
    }

    fn credentials_in(
        &mut self,
        key: &str,
        split: fn(&str) -> Vec<String>,
    ) -> Result<Option<Vec<SecretString>>> {
        let file_key = format!("{key}_file");
        let texts = match (self.unsplit_list(key)?, self.text(&file_key)?) {
            (None, None) => return Ok(None),
            (Some(texts), None) => texts,
            (Some(_), Some(_)) => {
                return Err(self.error(key, phrase!("setting-and-its-file", file_key)));
            }
            (None, Some(path)) => vec![self.read_file(&file_key, &path)?],
        };
        if texts.is_empty() || texts.iter().any(|text| text.trim().is_empty()) {
            let key = if self.has(key) { key } else { &file_key };
            return Err(self.error(key, phrase!("setting-secret-empty")));
        }
        let lines = texts.iter().flat_map(|text| split(text));
        let lines = lines.filter(|line| !line.trim().is_empty());
        let secrets: Vec<SecretString> = lines.map(|line| line.trim().into()).collect();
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
