//! One name for a network, whichever of its hosts, apps and short forms a source is given by.

use super::source::Channel::{self, Email, Organic, Paid, Referral, Social};

/// A name, its usual channel and its other spellings. The first row that fits counts. A host
/// stands for its subdomains too, and `.*` for any country's ending. Android gives an app's id.
#[rustfmt::skip]
const KNOWN: &[(&str, Channel, &str)] = &[
    ("gmail", Email, "mail.google.com com.google.android.gm"),
    ("outlook", Email, "outlook.live.com outlook.office.com outlook.office365.com"),
    ("yahoo", Email, "mail.yahoo.com"),
    ("poczta.wp.pl", Email, ""),
    ("poczta.o2.pl", Email, ""),
    ("poczta.onet.pl", Email, ""),
    ("poczta.interia.pl", Email, ""),
    ("newsletter", Email, ""),
    ("mailing", Email, ""),
    ("email", Email, "mail"),
    ("youtube", Social, "yt youtube.com youtu.be com.google.android.youtube"),
    ("gemini", Referral, "gemini.google.com"),
    ("chatgpt", Referral, "chatgpt.com chat.openai.com"),
    ("google", Paid, "googleads gads adwords googleadwords"),
    ("google", Paid, "googleadservices.com googlesyndication.com doubleclick.net"),
    ("google", Organic, "google.* com.google.android.googlequicksearchbox"),
    ("bing", Paid, "bingads microsoftads"),
    ("bing", Organic, "bing.com"),
    ("duckduckgo", Organic, "ddg duckduckgo.com"),
    ("yahoo", Organic, "yahoo.*"),
    ("yandex", Organic, "yandex.*"),
    ("ecosia", Organic, "ecosia.org"),
    ("brave", Organic, "search.brave.com"),
    ("facebook", Paid, "facebookads fbads metaads"),
    ("facebook", Social, "fb meta facebook.* fb.com fb.me"),
    ("facebook", Social, "com.facebook.katana com.facebook.lite"),
    ("messenger", Social, "messenger.com m.me com.facebook.orca"),
    ("instagram", Paid, "instagramads igads"),
    ("instagram", Social, "ig insta instagram.com com.instagram.android"),
    ("linkedin", Paid, "linkedinads"),
    ("linkedin", Social, "li linkedin.com lnkd.in com.linkedin.android"),
    ("tiktok", Paid, "tiktokads"),
    ("tiktok", Social, "tiktok.com com.zhiliaoapp.musically"),
    ("x", Social, "twitter x.com twitter.com t.co com.twitter.android"),
    ("pinterest", Social, "pinterest.* pin.it com.pinterest"),
    ("reddit", Social, "reddit.com com.reddit.frontpage"),
    ("threads", Social, "threads.net threads.com"),
    ("whatsapp", Social, "whatsapp.com wa.me com.whatsapp"),
    ("wykop", Social, "wykop.pl"),
];

/// A search engine's other subdomains, such as for signing in or translating, are no searches.
const SEARCHES: [&str; 10] = [
    "search",
    "m",
    "images",
    "maps",
    "lens",
    "news",
    "encrypted",
    "html",
    "lite",
    "cn",
];

pub struct Platform {
    pub name: String,
    pub channel: Channel,
}

pub fn identify(source: &str) -> Platform {
    let lower = source.to_lowercase();
    let bare = lower.strip_prefix("www.").unwrap_or(&lower);
    let squashed = bare.replace([' ', '-', '_'], "");
    let fits = |spelling: &str| match spelling.strip_suffix(".*") {
        Some(brand) => without_ending(bare).is_some_and(|host| is_within(host, brand)),
        None if spelling.contains('.') => is_within(bare, spelling),
        None => squashed == spelling,
    };
    let known = KNOWN
        .iter()
        .find(|(_, _, spellings)| spellings.split_whitespace().any(fits));
    // A name alone means its last row, which is the most general.
    let known = known.or_else(|| KNOWN.iter().rfind(|(name, _, _)| fits(name)));
    let (name, channel) = known.map_or((bare, Referral), |(name, channel, _)| (*name, *channel));
    let is_other_service = channel == Organic && !is_search(bare, name);
    Platform {
        name: name.to_owned(),
        channel: if is_other_service { Referral } else { channel },
    }
}

fn is_search(source: &str, engine: &str) -> bool {
    let is_app = source.starts_with("com.");
    match source.split_once(&format!(".{engine}.")) {
        Some((subdomain, _)) if !is_app => subdomain.split('.').any(|it| SEARCHES.contains(&it)),
        _ => true,
    }
}

fn is_within(host: &str, domain: &str) -> bool {
    host.strip_suffix(domain)
        .is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}

/// Removes `.com`, `.pl`, `.co.uk` or the like.
fn without_ending(host: &str) -> Option<&str> {
    let (rest, last) = host.rsplit_once('.')?;
    if last.len() != 2 {
        return (last == "com").then_some(rest);
    }
    let shorter = rest.strip_suffix(".co").or(rest.strip_suffix(".com"));
    shorter.or(Some(rest))
}
