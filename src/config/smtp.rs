//! `[smtp]` and each `[smtp.NAME]`: the accounts that `email` destinations send through.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Result;
use indexmap::IndexMap;
use lettre::Address;
use lettre::message::Mailbox;
use percent_encoding::percent_decode_str;
use secrecy::{ExposeSecret, SecretString};
use url::{Host, Url};

use super::Config;
use super::mistake::{Effect, Mistake};
use super::owners::{TableKind, Tables};
use super::section::Section;
use super::urls::{A_URL, is_exposed, is_loopback, parse_url};
use crate::support::name::Name;
use crate::words::{Phrase, phrase};

pub const MAILBOX: Phrase = phrase!("a-mailbox");
const AN_SMTP_URL: Phrase = phrase!("an-smtp-url");

#[derive(Default)]
pub struct Accounts {
    pub default: Option<Arc<Account>>,
    /// Only accounts with no mistake are here.
    pub named: HashMap<Name, Arc<Account>>,
}

pub struct Account {
    pub service: Service,
    pub from: Option<Mailbox>,
    /// These are hidden in replies, and show when the account has changed.
    pub credentials: Vec<SecretString>,
}

impl Account {
    pub fn oauth(&self) -> Option<&OAuth> {
        match &self.service {
            Service::Graph(graph) => Some(&graph.client),
            Service::Smtp(smtp) => match &smtp.login {
                Some(Login::OAuth { client, .. }) => Some(client),
                _ => None,
            },
        }
    }
}

pub enum Service {
    Smtp(Arc<SmtpAccount>),
    Graph(Arc<GraphAccount>),
}

pub struct GraphAccount {
    /// The part of the API's URL before `/v1.0`.
    pub url: Url,
    pub user: String,
    pub client: Box<OAuth>,
}

pub struct SmtpAccount {
    pub host: String,
    pub port: u16,
    pub security: Security,
    /// The URL's path, if it has one, is the name to greet with.
    pub greeting: Option<String>,
    pub login: Option<Login>,
}

impl SmtpAccount {
    /// Returns the mailbox if it is at Microsoft 365. No other provider takes our OAuth.
    pub fn microsoft_mailbox(&self) -> Option<&str> {
        let host = self.host.trim_end_matches('.').to_ascii_lowercase();
        let is_microsoft = host.ends_with(".office365.com") || host.ends_with(".outlook.com");
        match self.login.as_ref()? {
            Login::Password { .. } if !is_microsoft => None,
            Login::Password { user, .. } | Login::OAuth { user, .. } => Some(user),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Security {
    Tls,
    StartTls,
    ClearText,
}

pub enum Login {
    Password {
        user: String,
        password: SecretString,
    },
    OAuth {
        user: String,
        client: Box<OAuth>,
    },
}

pub struct OAuth {
    pub token_url: Url,
    pub client_id: String,
    pub client_secret: SecretString,
}

/// Whether `[smtp]` has keys of its own, besides the named accounts.
pub(super) fn has_default_account(section: &Section) -> bool {
    section
        .keys()
        .iter()
        .any(|key| !names_account(section, key))
}

fn names_account(section: &Section, key: &str) -> bool {
    section.has_table(key) && !key.eq_ignore_ascii_case("oauth")
}

pub(super) fn named_sections(section: &mut Section) -> IndexMap<Name, Result<Section>> {
    let mut keys = section.keys();
    keys.retain(|key| names_account(section, key));
    let named = |key: &String| (Name::sanitized(key), section.section(key));
    keys.iter().map(named).collect()
}

/// `section` is the main file's `[smtp]`. An account in a client's file that cannot be read keeps
/// its `running` settings.
pub(super) fn read(
    mut section: Section,
    tables: Tables,
    running: Option<&Config>,
    mistakes: &mut Vec<Mistake>,
) -> Result<Accounts> {
    let mut accounts = Accounts::default();
    for (name, table) in tables {
        let Some(mut section) = table.section else {
            let earlier = running.filter(|running| {
                let owner = running.owners.client_of(TableKind::Account, &name);
                owner.is_some() && owner == table.client.as_ref()
            });
            let earlier = earlier.and_then(|running| running.smtp.named.get(&name));
            accounts
                .named
                .extend(earlier.map(|account| (name, account.clone())));
            continue;
        };
        match read_account(&mut section) {
            Ok(account) => drop(accounts.named.insert(name, Arc::new(account))),
            Err(error) => {
                mistakes.push(Mistake::new(
                    section.file(),
                    &name,
                    Effect::AccountWaits,
                    &error,
                ));
            }
        }
    }
    if has_default_account(&section) {
        accounts.default = Some(Arc::new(read_account(&mut section)?));
    }
    Ok(accounts)
}

fn read_account(section: &mut Section) -> Result<Account> {
    let url = section.secret("url")?;
    let from = section.parsed("from", MAILBOX, parse_mailbox)?;
    let user = section.text("user")?;
    let password = section.secret("password")?;
    let client = read_oauth(section)?;
    let url = Url::parse(
        section
            .finish_with(url, "url", AN_SMTP_URL)?
            .expose_secret(),
    );

    let url = url.map_err(|_| bad_url(section))?;
    let is_graph = matches!(url.scheme(), "https" | "http");
    if is_graph && client.is_none() {
        return Err(section.missing("oauth", phrase!("a-graph-application")));
    }
    let login = read_login(section, &url, user, password, client)?;
    let mut credentials = section.credentials().to_vec();
    if let Some(Login::Password { user, .. } | Login::OAuth { user, .. }) = &login {
        credentials.push(format!("user={user}").into());
    }
    let service = match login {
        Some(Login::OAuth { user, client }) if is_graph => {
            let url = graph_root(section, url)?;
            Service::Graph(Arc::new(GraphAccount { url, user, client }))
        }
        login => Service::Smtp(Arc::new(smtp_account(section, &url, login)?)),
    };
    Ok(Account {
        service,
        from,
        credentials,
    })
}

fn bad_url(section: &Section) -> anyhow::Error {
    section.must_be("url", phrase!("an-smtp-url-and-login", url = AN_SMTP_URL))
}

fn graph_root(section: &Section, mut url: Url) -> Result<Url> {
    if is_exposed(&url) {
        return Err(section.error("url", phrase!("setting-clear-token")));
    }
    if url.query().is_some() || !url.username().is_empty() {
        return Err(bad_url(section));
    }
    // Microsoft's documentation gives the URL with its version, so that is removed.
    let path = url.path().trim_end_matches('/').trim_end_matches("/v1.0");
    let path = path.to_owned();
    url.set_path(&path);
    Ok(url)
}

fn smtp_account(section: &Section, url: &Url, login: Option<Login>) -> Result<SmtpAccount> {
    let (security, usual_port) = match (url.scheme(), url.query()) {
        ("smtps", None | Some("tls=required")) => (Security::Tls, 465),
        ("smtp", Some("tls=required")) => (Security::StartTls, 587),
        ("smtp", None) => (Security::ClearText, 25),
        _ => return Err(bad_url(section)),
    };
    let host = url
        .host_str()
        .ok_or_else(|| bad_url(section))?
        .trim_matches(['[', ']'])
        .to_owned();
    if security == Security::ClearText && login.is_some() && !is_loopback(&host) {
        return Err(section.error("url", phrase!("setting-clear-password")));
    }
    Ok(SmtpAccount {
        host,
        port: url.port().unwrap_or(usual_port),
        security,
        greeting: Some(url.path().trim_matches('/').to_owned()).filter(|path| !path.is_empty()),
        login,
    })
}

fn read_login(
    section: &Section,
    url: &Url,
    user: Option<String>,
    password: Option<SecretString>,
    client: Option<OAuth>,
) -> Result<Option<Login>> {
    let decode = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
    if (user.is_some() && !url.username().is_empty())
        || (password.is_some() && url.password().is_some())
    {
        return Err(section.error("url", phrase!("setting-two-logins")));
    }
    let user = user.or_else(|| Some(decode(url.username())).filter(|user| !user.is_empty()));
    let password = password.or_else(|| url.password().map(|password| decode(password).into()));
    match (user, password, client) {
        (_, Some(_), Some(_)) => Err(section.error("oauth", phrase!("setting-oauth-and-password"))),
        (Some(user), Some(password), None) => Ok(Some(Login::Password { user, password })),
        (Some(user), None, Some(client)) => Ok(Some(Login::OAuth {
            user,
            client: Box::new(client),
        })),
        (_, None, None) if section.has("user") => {
            Err(section.missing("password", phrase!("a-password")))
        }
        (_, None, None) => Ok(None),
        (None, _, _) => Err(section.missing("user", phrase!("a-mail-user"))),
    }
}

fn read_oauth(section: &mut Section) -> Result<Option<OAuth>> {
    let mut table = section.section("oauth")?;
    if table.keys().is_empty() {
        return Ok(None);
    }
    let tenant = table.text("tenant")?;
    let token_url = table.parsed("token_url", A_URL, parse_url)?;
    let client_id = table.text("client_id")?;
    let client_secret = table.secret("client_secret")?;
    let microsoft = |tenant| {
        parse_url(&format!(
            "https://login.microsoftonline.com/{tenant}/oauth2/v2.0/token"
        ))
    };
    let token_url = token_url.or_else(|| microsoft(tenant?));
    let client = OAuth {
        token_url: table.finish_with(token_url, "tenant", phrase!("a-tenant"))?,
        client_id: table.finish_with(client_id, "client_id", phrase!("a-client-id"))?,
        client_secret: table.finish_with(
            client_secret,
            "client_secret",
            phrase!("a-client-secret"),
        )?,
    };
    section.adopt_credential(client.client_secret.clone());
    section.adopt_credential(format!("client={}@{}", client.client_id, client.token_url).into());
    Ok(Some(client))
}

pub fn read_mailboxes(section: &mut Section, key: &str) -> Result<Vec<Mailbox>> {
    section.refuse_templates(key)?;
    let listed = section.list(key)?.unwrap_or_default();
    let mailboxes: Option<_> = listed.iter().map(|text| parse_mailbox(text)).collect();
    mailboxes.ok_or_else(|| section.error(key, phrase!("setting-not-mailboxes", mailbox = MAILBOX)))
}

pub fn parse_mailbox(text: &str) -> Option<Mailbox> {
    let Mailbox { name, email } = text.trim().parse().ok()?;
    Some(Mailbox::new(name, ascii_address(email)?))
}

/// Converts the domain to punycode, which every server carries.
pub fn ascii_address(address: Address) -> Option<Address> {
    if address.domain().is_ascii() {
        return Some(address);
    }
    Address::new(
        address.user(),
        Host::parse(address.domain()).ok()?.to_string(),
    )
    .ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_password_account_is_known_as_microsofts_by_its_host() {
        let mailbox_at = |host: &str| {
            let account = SmtpAccount {
                host: host.into(),
                port: 587,
                security: Security::StartTls,
                greeting: None,
                login: Some(Login::Password {
                    user: "Forms@example.com".into(),
                    password: "password".into(),
                }),
            };
            account.microsoft_mailbox().map(str::to_lowercase)
        };
        for host in [
            "smtp.office365.com",
            "SMTP.Office365.com.",
            "smtp-mail.outlook.com",
        ] {
            assert_eq!(mailbox_at(host).unwrap(), "forms@example.com");
        }
        assert_eq!(mailbox_at("smtp.office365.com.example"), None);
    }
}
