//! What the store remembers of each form, so that it outlasts the form's leads and its table.

use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;

use crate::config::Form;
use crate::store::Store;
use crate::store::db::row::from_row;
use crate::store::db::sql::sql;
use crate::support::name::Name;

pub struct Heard {
    pub form: Name,
    /// The time of the newest lead that is still stored.
    pub last_lead: Option<Timestamp>,
    /// When the form was first configured, or the time of its newest removed lead.
    heard_at: Option<Timestamp>,
}

from_row!(Heard {
    form,
    last_lead,
    heard_at
});

impl Heard {
    pub fn silent_since(&self) -> Option<Timestamp> {
        self.last_lead.max(self.heard_at)
    }
}

impl Store {
    pub async fn last_heard(&self, forms: &[&Name]) -> Result<Vec<Heard>> {
        if forms.is_empty() {
            return Ok(Vec::new());
        }
        let names = sql!("").values(forms.iter().map(|&form| [form.into()]));
        let query = sql!("WITH asked (name)").nest(" AS ", names).then(
            " SELECT name AS form,
                  (SELECT MAX(received_at) FROM leads
                   WHERE body IS NOT NULL AND form = asked.name) AS last_lead,
                  (SELECT heard_at FROM forms WHERE forms.name = asked.name) AS heard_at
              FROM asked",
        );
        self.read(query).await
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
