//! The page of what needs a decision.

mod buttons;
mod show;

use std::collections::HashSet;

use axum::extract::{Form, Query};
use axum::response::Redirect;
use minijinja::value::Serde;
use minijinja::{Value, context};
use serde::Deserialize;
use url::form_urlencoded;

pub use self::buttons::decide;
use super::pager::Pager;
use super::render::{Page, View};
use crate::actions::decisions::{self, Group, Rows, Wanted};
use crate::actions::waiting::Explainer;
use crate::actions::{clients, kept};
use crate::store::State;
use crate::support::name::Name;

/// How many rows a group shows among other groups, and how many when it is alone.
const ROWS_AMONG_OTHERS: usize = 5;
const ROWS_ALONE: usize = 30;
const GROUPS_A_PAGE: usize = 10;

/// The parameters of the page's URL.
#[derive(Clone, Default, Deserialize)]
pub struct Address {
    #[serde(default)]
    decided: bool,
    group: Option<String>,
    client: Option<String>,
    form: Option<String>,
    destination: Option<String>,
    state: Option<State>,
    /// The value `requests` leaves out the leads.
    only: Option<String>,
    /// A token for the search text, which must appear in no URL.
    q: Option<u64>,
    /// How many of the group's rows the earlier pages had.
    skip: Option<u32>,
    /// The number of the group's last row when its first page was shown. A later one may belong on a
    /// page that has been passed, so it is left out.
    last: Option<i64>,
}

/// A control that was left empty names nothing.
fn given(text: Option<&String>) -> Option<&str> {
    text.map(|text| text.trim()).filter(|text| !text.is_empty())
}

impl Address {
    fn wanted(&self) -> Wanted {
        Wanted {
            is_decided: self.decided,
            id: given(self.group.as_ref()).map(str::to_owned),
            client: given(self.client.as_ref()).map(Name::new),
            form: given(self.form.as_ref()).map(Name::new),
            destination: given(self.destination.as_ref()).map(Name::new),
            state: self.state,
            only_requests: given(self.only.as_ref()).is_some(),
        }
    }

    /// Returns every parameter except the search and the position.
    fn filters(&self) -> Vec<(&'static str, &str)> {
        let all = [
            ("decided", self.decided.then_some("true")),
            ("group", given(self.group.as_ref())),
            ("client", given(self.client.as_ref())),
            ("form", given(self.form.as_ref())),
            ("destination", given(self.destination.as_ref())),
            ("state", self.state.map(State::as_str)),
            ("only", given(self.only.as_ref())),
        ];
        let present = all.into_iter();
        present
            .filter_map(|(name, value)| Some((name, value?)))
            .collect()
    }

    fn link(&self) -> String {
        let query = form_urlencoded::Serializer::new(String::new())
            .extend_pairs(self.filters())
            .extend_pairs(self.q.map(|token| ("q", token.to_string())))
            .extend_pairs(self.skip.map(|skip| ("skip", skip.to_string())))
            .extend_pairs(self.last.map(|last| ("last", last.to_string())))
            .finish();
        let link = format!("/decisions?{query}");
        link.trim_end_matches('?').to_owned()
    }

    fn of_group(&self, group: &Group) -> Self {
        Self {
            decided: self.decided,
            group: Some(group.id()),
            form: self.form.clone(),
            q: self.q,
            ..Self::default()
        }
    }
}

#[derive(Deserialize)]
pub struct Search {
    search: Option<String>,
}

pub async fn search(
    view: View,
    Query(mut address): Query<Address>,
    Form(form): Form<Search>,
) -> Redirect {
    address.q = given(form.search.as_ref()).map(|text| view.console.memory.keep_search(text));
    address.skip = None;
    address.last = None;
    Redirect::to(&address.link())
}

pub async fn page(view: View, Query(mut address): Query<Address>) -> Page {
    let store = &view.console.store;
    let config = &view.setup.config;
    let search = address
        .q
        .and_then(|token| view.console.memory.search(token));
    let is_search_lost = address.q.take_if(|_| search.is_none()).is_some();
    let wanted = address.wanted();
    let named = Vec::from_iter(wanted.client.iter().map(Name::to_string));
    let chosen = clients::named(store, config, &named).await?;
    let groups = decisions::groups(store, &view.setup, &wanted).await?;

    let mut found = Vec::new();
    for group in &groups {
        let all = || Rows::new(store, &view.setup, group, search.as_deref());
        let mut rows = all().up_to(address.last.unwrap_or(group.last_number));
        // With nothing to bound the rest, the group is shown afresh.
        if address.last.is_some() && (rows.last().await?.is_none() || rows.count().await? == 0) {
            address.skip = None;
            address.last = None;
            rows = all();
        }
        let count = rows.count().await?;
        found.extend((count > 0).then_some((rows, count)));
    }
    let mut listing = Listing {
        view: &view,
        address: &address,
        explainer: Explainer::new(store, &view.setup).await?,
        is_alone: found.len() == 1,
        anchored: HashSet::new(),
        listed: 0,
    };
    let mut shown = Vec::new();
    let mut pager = Pager::new(&view);
    for (rows, count) in pager.share(&found, GROUPS_A_PAGE) {
        shown.push(listing.group(rows, *count).await?);
    }
    let mut counts = Vec::new();
    if wanted.takes_requests() && wanted.id.is_none() && search.is_none() {
        counts = kept::counts(store, config, wanted.form.as_ref(), &chosen).await?;
    }
    let count = |count| show::refusal_count(count, &view);
    let counts: Value = pager.share(&counts, ROWS_ALONE).iter().map(count).collect();
    let unsearched = Address {
        q: None,
        skip: None,
        last: None,
        ..address.clone()
    };
    let data = context! {
        groups => shown,
        counts,
        pages => pager.links(),
        total => groups.iter().map(|group| group.count).sum::<i64>(),
        is_decided => wanted.is_decided,
        is_narrowed => address.filters().len() > usize::from(wanted.is_decided),
        is_search_lost,
        search => search.as_deref(),
        unsearched => unsearched.link(),
        form => Serde(&wanted.form),
    };
    view.render("decisions.html", data)
}

struct Listing<'a> {
    view: &'a View,
    address: &'a Address,
    explainer: Explainer<'a>,
    is_alone: bool,
    /// The leads that have an anchor already. A lead in several groups gets one only in the first.
    anchored: HashSet<i64>,
    /// How many groups came before.
    listed: usize,
}

impl Listing<'_> {
    async fn group(&mut self, rows: &Rows<'_>, count: i64) -> anyhow::Result<Value> {
        let group = rows.group;
        let limit = if self.is_alone {
            ROWS_ALONE
        } else {
            ROWS_AMONG_OTHERS
        };
        let skip = self.address.skip.filter(|_| self.is_alone);
        // If the last page has been emptied, the first is shown instead.
        let skip = skip.filter(|skip| i64::from(*skip) < count).unwrap_or(0);
        let listed = rows.list(skip.try_into()?, limit).await?;
        let first_page = self.address.of_group(group);
        let end = skip + u32::try_from(limit)?;
        let next_page = Address {
            skip: Some(end),
            last: self.address.last.or(Some(group.last_number)),
            ..first_page.clone()
        };
        let more = if self.is_alone {
            &next_page
        } else {
            &first_page
        };
        let mut shown = Vec::new();
        for row in &listed {
            let is_first = row.request.is_none() && self.anchored.insert(row.number);
            let anchor = if is_first {
                "lead".to_owned()
            } else {
                format!("row-{}", self.listed)
            };
            let anchor = format!("{anchor}-{}", row.number);
            shown.push(context! { anchor, ..show::row(row, &self.explainer, self.view) });
        }
        self.listed += 1;
        Ok(context! {
            rows => shown,
            is_alone => self.is_alone,
            skip,
            decisions => Serde(&rows.offered()),
            last => Serde(&rows.last().await?),
            link => first_page.link(),
            more => (i64::from(end) < count).then(|| more.link()),
            ..show::group(rows, count, self.view)
        })
    }
}
