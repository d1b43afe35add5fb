//! What a report calls forms, fields and channels.

use crate::config::{Config, Form};
use crate::lead::Lead;
use crate::lead::source::Channel;
use crate::store::Origin;
use crate::words::{Phrase, phrase};

pub fn origin_of(lead: &Lead) -> Origin {
    Origin {
        form: lead.form.clone(),
        client: lead.client.clone(),
    }
}

/// Returns `None` if the name has gone to another client, whose words must not be in this report.
fn own_form<'a>(config: &'a Config, origin: &Origin) -> Option<&'a Form> {
    let form = config.forms.get(&origin.form)?;
    let is_anothers =
        origin.client.is_some() && form.client.is_some() && form.client != origin.client;
    (!is_anothers).then_some(form)
}

pub fn form_title(config: &Config, origin: &Origin) -> String {
    let title = own_form(config, origin).and_then(|form| form.title.clone());
    title.unwrap_or_else(|| origin.form.to_string())
}

pub fn label<'a>(config: &'a Config, origin: &Origin, field: &'a str) -> &'a str {
    own_form(config, origin).map_or(field, |form| form.label(field))
}

pub fn channel_name(channel: Channel) -> Phrase {
    match channel {
        Channel::Paid => phrase!("channel-paid"),
        Channel::Organic => phrase!("channel-organic"),
        Channel::Social => phrase!("channel-social"),
        Channel::Email => phrase!("channel-email"),
        Channel::Referral => phrase!("channel-referral"),
        Channel::Direct => phrase!("channel-direct"),
        Channel::Unknown => phrase!("channel-unknown"),
    }
}
