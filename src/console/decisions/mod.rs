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
use super::render::{Page, View};
use crate::actions::decisions::{self, Group, Rows, Wanted};
use crate::actions::waiting::Explainer;
use crate::actions::{clients, kept};
use crate::store::State;
use crate::support::name::Name;

/// How many rows a group shows among other groups, and how many when it is alone.
const ROWS_AMONG_OTHERS: usize = 5;
const ROWS_ALONE: usize = 100;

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
    /// The row at which the previous page ended.
    after: Option<i64>,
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
            .extend_pairs(self.after.map(|after| ("after", after.to_string())))
            .finish();
        let link = format!("/decisions?{query}");
        link.trim_end_matches('?').to_owned()
    }

    fn of_group(&self, group: &Group, after: Option<i64>) -> Self {
        Self {
            decided: self.decided,
            group: Some(group.id()),
            form: self.form.clone(),
            q: self.q,
            after,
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
    address.after = None;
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
    let groups = decisions::groups(store, config, &wanted).await?;

    let mut found = Vec::new();
    for group in &groups {
        let rows = Rows {
            store,
            setup: &view.setup,
            group,
            search: search.as_deref(),
            as_of: None,
            last_number: group.last_number,
        };
        let count = rows.count().await?;
        found.extend((count > 0).then_some((rows, count)));
    }
    let mut listing = Listing {
        view: &view,
        address: &address,
        explainer: Explainer::new(store, &view.setup).await?,
        is_alone: found.len() == 1,
        anchored: HashSet::new(),
    };
    let mut shown = Vec::new();
    for (rows, count) in &found {
        shown.push(listing.group(rows, *count).await?);
    }
    let mut counts = Vec::new();
    if wanted.takes_requests() && wanted.id.is_none() && search.is_none() {
        counts = kept::counts(store, config, wanted.form.as_ref(), &chosen).await?;
    }
    let count = |count| show::refusal_count(count, &view);
    let unsearched = Address {
        q: None,
        after: None,
        ..address.clone()
    };
    let data = context! {
        groups => shown,
        counts => counts.iter().map(count).collect::<Value>(),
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
}

impl Listing<'_> {
    async fn group(&mut self, rows: &Rows<'_>, count: i64) -> anyhow::Result<Value> {
        let group = rows.group;
        let limit = if self.is_alone {
            ROWS_ALONE
        } else {
            ROWS_AMONG_OTHERS
        };
        let mut after = self.address.after.filter(|_| self.is_alone);
        let mut listed = rows.list(after, limit + 1).await?;
        // If the last page has been emptied, the first is shown instead.
        if listed.is_empty() && after.take().is_some() {
            listed = rows.list(None, limit + 1).await?;
        }
        let has_more = listed.len() > limit;
        listed.truncate(limit);
        let last = listed.last().map(|row| row.number);
        let link = |after| self.address.of_group(group, after).link();
        let more = has_more.then(|| link(last.filter(|_| self.is_alone)));
        let mut shown = Vec::new();
        for row in &listed {
            let is_anchor = row.request.is_none() && self.anchored.insert(row.number);
            shown.push(context! { is_anchor, ..show::row(row, &self.explainer, self.view) });
        }
        Ok(context! {
            rows => shown,
            is_alone => self.is_alone,
            is_later_page => after.is_some(),
            decisions => Serde(&rows.offered().await?),
            link => link(None),
            more,
            ..show::group(group, count, self.view)
        })
    }
}
