//! What the store remembers of each form, so that it outlasts the form's leads and its table.

use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;

use crate::config::Form;
use crate::store::Store;
use crate::store::db::row::from_row;
use crate::store::db::sql::{Sql, sql};
use crate::support::name::Name;

pub struct Heard {
    pub form: Name,
    /// The times of the oldest and the newest lead that are still stored.
    pub first_lead: Option<Timestamp>,
    pub last_lead: Option<Timestamp>,
    /// When the form was first configured, or the time of its newest removed lead.
    heard_at: Option<Timestamp>,
}

from_row!(Heard {
    form,
    first_lead,
    last_lead,
    heard_at
});

impl Heard {
    pub fn silent_since(&self) -> Option<Timestamp> {
        self.last_lead.max(self.heard_at)
    }
}

pub(in crate::store) fn select_heard(forms: &[&Name]) -> Sql {
    // The list must not be empty.
    let names = forms.iter().copied().map(Some).chain([None]);
    let names = sql!("").values(names.map(|form| [form.into()]));
    sql!("WITH asked (name)").nest(" AS ", names).then(
        " SELECT name AS form,
              (SELECT received_at FROM leads WHERE body IS NOT NULL AND form = asked.name
               ORDER BY received_at LIMIT 1) AS first_lead,
              (SELECT received_at FROM leads WHERE body IS NOT NULL AND form = asked.name
               ORDER BY received_at DESC LIMIT 1) AS last_lead,
              (SELECT heard_at FROM forms WHERE forms.name = asked.name) AS heard_at
          FROM asked WHERE name IS NOT NULL",
    )
}

impl Store {
    pub async fn last_heard(&self, forms: &[&Name]) -> Result<Vec<Heard>> {
        self.read(select_heard(forms)).await
    }

    /// Starts the silence of forms that are new, and notes each one's own retention.
    pub async fn register_forms(&self, forms: &[&Form]) -> Result<()> {
        let now = Timestamp::now();
        for batch in forms.chunks(500) {
            let rows = batch
                .iter()
                .map(|form| [(&form.name).into(), now.into(), form.retention.into()]);
            let upsert = sql!("INSERT INTO forms (name, heard_at, retention)")
                .values(rows)
                .then(" ON CONFLICT (name) DO UPDATE SET retention = excluded.retention");
            self.write(upsert).await?;
        }
        Ok(())
    }

    pub async fn last_retention(&self, form: &Name) -> Result<Option<Duration>> {
        let query = sql!("SELECT retention FROM forms WHERE name = $1", form);
        Ok(self.read(query).await?.pop().flatten())
    }
}
