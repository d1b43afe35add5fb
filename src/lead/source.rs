//! Where a visitor came from, as far as their browser says.

use indexmap::IndexMap;
use strum::IntoStaticStr;
use url::{Url, form_urlencoded};

use super::{Lead, platform};

const PARAMETERS: [&str; 10] = [
    "utm_source",
    "utm_medium",
    "utm_campaign",
    "utm_term",
    "utm_content",
    "gclid",
    "gbraid",
    "wbraid",
    "fbclid",
    "msclkid",
];
/// Each network is named as in its usual `utm_source`, so that clicks and tags count together.
const CLICK_IDS: [(&str, &str); 5] = [
    ("gclid", "google"),
    ("gbraid", "google"),
    ("wbraid", "google"),
    ("fbclid", "facebook"),
    ("msclkid", "bing"),
];
/// Facebook adds `fbclid` to every link, paid or not.
const PAID_CLICK_IDS: [&str; 4] = ["gclid", "gbraid", "wbraid", "msclkid"];
const PAID_MEDIA: [&str; 16] = [
    "cpc",
    "ppc",
    "cpm",
    "cpv",
    "cpa",
    "cpl",
    "sem",
    "ad",
    "ads",
    "pmax",
    "display",
    "banner",
    "baner",
    "reklama",
    "remarketing",
    "retargeting",
];
const EMAIL_MEDIA: [&str; 4] = ["email", "mail", "mailing", "newsletter"];
const DIRECT: &str = "direct";

#[derive(Clone, Copy, PartialEq, Eq, Hash, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Channel {
    Paid,
    Organic,
    Social,
    Email,
    Referral,
    Direct,
    /// The lead was added by hand.
    Unknown,
}

pub struct Source {
    /// The known parameters that the page's address has.
    parameters: IndexMap<&'static str, String>,
    /// A direct visit has no name.
    pub name: Option<String>,
    /// The source's name in its standard spelling.
    pub platform: Option<String>,
    pub channel: Channel,
}

impl Source {
    pub fn of(lead: &Lead) -> Self {
        let url = |key| Url::parse(lead.meta_text(key)?).ok();
        let page = url("form-url");
        let parameters = page.as_ref().map(parameters_of).unwrap_or_default();
        let network = || {
            let clicked = CLICK_IDS.iter().find(|(id, _)| parameters.contains_key(id));
            clicked.map(|(_, network)| (*network).to_owned())
        };
        let referrer = || outside_host(&url("referrer")?, page.as_ref());
        let tagged = parameters.get("utm_source").cloned();
        let name = tagged.or_else(network).or_else(referrer);
        let platform = name.as_deref().map(platform::identify);
        let platform = platform.filter(|platform| platform.name != DIRECT);
        let usual = match &platform {
            Some(platform) => platform.channel,
            None if lead.is_added => Channel::Unknown,
            None => Channel::Direct,
        };
        Self {
            channel: channel_of(&parameters, usual),
            platform: platform.map(|platform| platform.name),
            parameters,
            name,
        }
    }

    /// What stands for the name and the platform where there are none.
    pub fn nameless(&self) -> &'static str {
        match self.channel {
            Channel::Unknown => "unknown",
            _ => DIRECT,
        }
    }

    pub fn campaign(&self) -> Option<&str> {
        self.parameters.get("utm_campaign").map(String::as_str)
    }

    /// The keys of `source` in templates and exports.
    pub fn keys() -> impl Iterator<Item = &'static str> {
        PARAMETERS
            .into_iter()
            .chain(["name", "platform", "channel"])
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        match key {
            "name" => Some(self.name.as_deref().unwrap_or(self.nameless())),
            "platform" => Some(self.platform.as_deref().unwrap_or(self.nameless())),
            "channel" => Some(self.channel.into()),
            _ => self.parameters.get(key).map(String::as_str),
        }
    }

    pub fn to_json(&self) -> serde_json::Value {
        let values = Self::keys().filter_map(|key| Some((key, self.get(key)?)));
        values.collect()
    }
}

/// Reads the query, and then what follows the `#`, where a single-page site has its parameters.
fn parameters_of(page: &Url) -> IndexMap<&'static str, String> {
    let after_hash = page.fragment().unwrap_or_default().split(['?', '#']);
    let queries = page.query().into_iter().chain(after_hash);
    let mut found = IndexMap::new();
    for (name, value) in queries.flat_map(|query| form_urlencoded::parse(query.as_bytes())) {
        let known = PARAMETERS
            .into_iter()
            .find(|known| name.eq_ignore_ascii_case(known));
        if let Some(known) = known
            && !value.trim().is_empty()
        {
            found
                .entry(known)
                .or_insert_with(|| value.trim().to_owned());
        }
    }
    found
}

/// `usual` is the platform's channel, which counts where the tags say nothing else.
fn channel_of(parameters: &IndexMap<&'static str, String>, usual: Channel) -> Channel {
    let medium = parameters.get("utm_medium").map(|text| text.to_lowercase());
    let medium = medium.unwrap_or_default();
    let words: Vec<&str> = medium.split(|c: char| !c.is_alphanumeric()).collect();
    let says = |any: &[&str]| words.iter().any(|word| any.contains(word));
    let is_paid = says(&PAID_MEDIA)
        || words.iter().any(|word| word.starts_with("paid"))
        || PAID_CLICK_IDS.iter().any(|id| parameters.contains_key(id));
    if is_paid || usual == Channel::Paid {
        Channel::Paid
    } else if says(&EMAIL_MEDIA) {
        Channel::Email
    } else if says(&["social", "socialmedia", "sm"]) || usual == Channel::Social {
        Channel::Social
    } else if says(&["organic", "seo"]) {
        Channel::Organic
    } else if says(&["referral"]) {
        Channel::Referral
    } else if usual == Channel::Referral && parameters.contains_key("fbclid") {
        Channel::Social
    } else {
        usual
    }
}

fn outside_host(referrer: &Url, page: Option<&Url>) -> Option<String> {
    let host = referrer.host_str()?;
    let dotted = |host: &str| format!(".{}", host.trim_start_matches("www."));
    let is_inside = page.and_then(Url::host_str).is_some_and(|own| {
        dotted(host).ends_with(&dotted(own)) || dotted(own).ends_with(&dotted(host))
    });
    (!is_inside).then(|| host.to_owned())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::lead::sample::with_fields;

    #[test]
    fn the_name_is_the_utm_source_or_the_ad_network_or_an_outside_referrer() {
        for (query, referrer, name) in [
            (
                "gclid=1&UTM_Source=Gazeta+%C5%BBycie",
                "https://a.example/",
                Some("Gazeta Życie"),
            ),
            (
                "utm_source=&fbclid=1",
                "https://a.example/",
                Some("facebook"),
            ),
            ("", "https://www.google.com/", Some("www.google.com")),
            ("", "https://blog.hotel.example/", None),
            ("", "", None),
        ] {
            let mut lead = with_fields(&json!({}));
            lead.meta.insert(
                "form-url".into(),
                format!("https://www.hotel.example/?{query}").into(),
            );
            lead.meta.insert("referrer".into(), referrer.into());
            assert_eq!(
                Source::of(&lead).name.as_deref(),
                name,
                "{query} {referrer}"
            );
        }
    }
}
