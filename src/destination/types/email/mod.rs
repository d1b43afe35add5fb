//! E-mail, through one of the accounts in `[smtp]`.

mod body;
mod confirmation;
mod draft;
mod error;
mod graph;
mod notification;
mod pool;
mod recipients;
mod session;
mod single;
mod transport;

use anyhow::Result;
use lettre::message::Mailbox;

use self::confirmation::Confirmation;
pub use self::draft::Attachment;
use self::notification::Notification;
pub use self::single::Mail;
use self::transport::Transport;
use crate::config::{Config, MAILBOX, Section, is_exposed, parse_mailbox, read_mailboxes};
use crate::destination::Sender;
use crate::support::name::Name;
use crate::words::{Locale, phrase};

/// What a notification and a confirmation both need.
struct Mailer {
    transport: Transport,
    from: Mailbox,
    reply_to: Vec<Mailbox>,
    locale: Locale,
}

pub fn build(section: &mut Section, config: &Config) -> Result<Box<dyn Sender>> {
    let mailer = read_mailer(section, config)?;
    if section.flag("to_visitor")? {
        return Ok(Box::new(Confirmation::read(section, mailer)?));
    }
    Ok(Box::new(Notification::read(section, mailer)?))
}

fn read_mailer(section: &mut Section, config: &Config) -> Result<Mailer> {
    let from = section.parsed("from", MAILBOX, parse_mailbox)?;
    let account = match section.text("smtp")?.map(Name::from) {
        Some(name) => config
            .smtp
            .named
            .get(&name)
            .ok_or_else(|| section.error("smtp", phrase!("setting-no-such-account", name)))?,
        None => config
            .smtp
            .default
            .as_ref()
            .ok_or_else(|| section.error("type", phrase!("setting-needs-mail-server")))?,
    };
    // As a mistake of the main account, this would keep the server from starting.
    if account
        .oauth()
        .is_some_and(|oauth| is_exposed(&oauth.token_url))
    {
        return Err(section.error("smtp", phrase!("setting-clear-token-url")));
    }
    let from = from.or_else(|| account.from.clone());
    let from = from.ok_or_else(|| section.missing("from", phrase!("a-sender")))?;
    for credential in &account.credentials {
        section.adopt_credential(credential.clone());
    }
    let timeout = config.delivery.overridden_by(section)?.timeout;
    Ok(Mailer {
        transport: Transport::new(account, &from, timeout),
        from,
        reply_to: read_mailboxes(section, "reply_to")?,
        locale: config.locale.clone(),
    })
}
