//! The console's erasure: a preview, and then exactly what was ticked on it.

use axum::response::Redirect;
use minijinja::{Value, context};
use serde::Deserialize;
use url::form_urlencoded;

use super::Console;
use super::leads::row;
use super::memory::Notice;
use super::once::Posted;
use super::query::Query;
use super::render::{Page, View};
use super::trouble::Trouble;
use crate::context::Context;
use crate::operations::erase::{self, Found, Plan};

async fn plan(context: &Context, mut query: Query) -> Result<Plan, Trouble> {
    // From a lead's page, its kept requests go with it.
    if let Some(number) = query.lead.take() {
        let stored = context
            .store
            .lead(number)
            .await?
            .ok_or_else(|| Trouble::new("no-such-lead").not_found())?;
        query.selection.ids = vec![stored.parse(&context.setup().config)?.id];
        query.selection.forms = vec![stored.form.to_string()];
    }
    let selection = &query.selection;
    selection.require_narrow().map_err(Trouble::bad_request)?;
    // A script's unset variable or mistyped name must not widen an erasure to a whole form.
    let names_nobody = selection.ids.is_empty() && selection.persons.is_empty();
    if names_nobody && let Some(name) = query.empty.as_ref().or(query.unknown.as_ref()) {
        return Err(Trouble::bad_request(format!(
            "`{name}` is empty, or no filter; correct it or leave it out"
        )));
    }
    context.drain_spool().await?;
    let filter = query.filter(context).await?;
    Ok(erase::plan(&context.store, &context.setup(), &filter, usize::MAX).await?)
}

fn joined(numbers: impl Iterator<Item = i64>) -> String {
    numbers
        .map(|number| number.to_string())
        .collect::<Vec<_>>()
        .join(" ")
}

pub async fn preview(view: View, query: Query) -> Page {
    let plan = plan(&view.context, query.clone()).await?;
    let rows = |leads: &[Found]| -> Value {
        leads
            .iter()
            .map(|found| context! { field => found.field.as_deref(), ..row(&found.listed, &view) })
            .collect()
    };
    let selection = &query.selection;
    let data = context! {
        count => plan.numbers.len(),
        leads => rows(&plan.shown),
        unshown => joined(plan.numbers.iter().skip(plan.shown.len()).copied()),
        requests => joined(plan.rejected.iter().map(|kept| kept.number)),
        request_count => plan.rejected.len(),
        mentions => rows(&plan.mentions),
        linked => rows(&plan.linked),
        is_ambiguous => plan.is_ambiguous,
        is_person => !selection.persons.is_empty(),
        forms => selection.forms.join(", "),
        back => query.back.as_deref().unwrap_or("/leads"),
    };
    view.render("erase.html", data)
}

#[derive(Deserialize)]
pub struct Confirmation {
    /// Without it, the form is a script's, and names its leads by filters.
    previewed: Option<bool>,
}

/// The numbers in every field of this name.
fn numbers_in(form: &[u8], field: &str) -> Vec<i64> {
    let mut numbers = Vec::new();
    for (_, value) in form_urlencoded::parse(form).filter(|(name, _)| name == field) {
        numbers.extend(
            value
                .split(' ')
                .filter_map(|number| number.parse::<i64>().ok()),
        );
    }
    numbers
}

pub async fn erase(Posted(confirmation, click): Posted<Confirmation>) -> Result<Redirect, Trouble> {
    let form = click.body.clone();
    let action = async move |console: Console| {
        let store = &console.context.store;
        let mut going = Plan::default();
        if confirmation.previewed.is_some() {
            going.numbers = numbers_in(&form, "leads");
            for number in numbers_in(&form, "requests") {
                going.rejected.extend(store.rejected_request(number).await?);
            }
        } else {
            going = plan(&console.context, Query::parse(&form, &console)?).await?;
            if going.is_ambiguous {
                return Err(Trouble::new("erase-ambiguous"));
            }
        }
        Ok(match store.erase(&going.numbers, &going.rejected).await? {
            0 => Notice::new("done-removed", going.rejected.len() as u64, "–"),
            erased => Notice::new("done-erased", erased, ""),
        })
    };
    click.perform("/leads", action).await
}
