//! Where a visitor came from, as far as their browser says.

use indexmap::IndexMap;
use url::Url;

use super::Lead;

const PARAMETERS: [&str; 7] = [
    "utm_source",
    "utm_medium",
    "utm_campaign",
    "utm_term",
    "utm_content",
    "gclid",
    "fbclid",
];
/// Named as their campaigns' `utm_source` usually is, so that both count together.
const CLICK_IDS: [(&str, &str); 5] = [
    ("gclid", "google"),
    ("gbraid", "google"),
    ("wbraid", "google"),
    ("fbclid", "facebook"),
    ("msclkid", "bing"),
];

pub struct Source {
    /// Those of the known parameters that the page's address has.
    pub parameters: IndexMap<&'static str, String>,
    /// `None` for a direct visit.
    pub name: Option<String>,
}

impl Source {
    pub fn of(lead: &Lead) -> Self {
        let url = |key| Url::parse(lead.meta_text(key)?).ok();
        let page = url("form-url");
        let parameter = |wanted: &str| {
            let mut pairs = page.as_ref()?.query_pairs();
            let (_, value) = pairs.find(|(name, value)| {
                name.eq_ignore_ascii_case(wanted) && !value.trim().is_empty()
            })?;
            Some(value.trim().to_owned())
        };
        let network = || {
            let clicked = CLICK_IDS.iter().find(|(id, _)| parameter(id).is_some());
            clicked.map(|(_, network)| (*network).to_owned())
        };
        let referrer = || outside_host(&url("referrer")?, page.as_ref());
        Self {
            parameters: PARAMETERS
                .into_iter()
                .filter_map(|name| Some((name, parameter(name)?)))
                .collect(),
            name: parameter("utm_source").or_else(network).or_else(referrer),
        }
    }

    pub fn campaign(&self) -> Option<&str> {
        self.parameters.get("utm_campaign").map(String::as_str)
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
