//! `[forms.NAME]`.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use indexmap::IndexMap;
use secrecy::{ExposeSecret, SecretString};

use super::section::Section;
use crate::name::Name;

pub struct Form {
    pub name: Name,
    pub secrets: Vec<SecretString>,
    pub form_id: Option<String>,
    pub deliver_to: Vec<Name>,
    pub expect_every: Option<Duration>,
    pub retention: Option<Duration>,
}

impl Form {
    pub fn admits(&self, form_id: Option<&str>) -> bool {
        let same = |ours: &str| form_id.is_some_and(|theirs| theirs.eq_ignore_ascii_case(ours));
        self.form_id.as_deref().is_none_or(same)
    }

    /// Whether a lead signed for one of the two forms would pass as the other's.
    fn is_confusable_with(&self, other: &Self) -> bool {
        let is_theirs = |ours: &SecretString| {
            other
                .secrets
                .iter()
                .any(|theirs| theirs.expose_secret() == ours.expose_secret())
        };
        self.secrets.iter().any(is_theirs)
            && (self.admits(other.form_id.as_deref()) || other.admits(self.form_id.as_deref()))
    }
}

pub(super) fn read(root: &mut Section, destinations: &[Name]) -> Result<IndexMap<Name, Arc<Form>>> {
    let mut forms: IndexMap<Name, Arc<Form>> = IndexMap::new();
    for (name, mut section) in root.named_sections("forms")? {
        let secrets = section.secrets("secret")?;
        let form = Form {
            name: name.clone(),
            form_id: section.text("form_id")?,
            deliver_to: deliver_to(&mut section, destinations)?
                .unwrap_or_else(|| vec![Name::new("log")]),
            expect_every: section.duration("expect_every")?,
            retention: section.duration("retention")?,
            secrets: section.finish_with(
                secrets,
                "secret",
                "the signing secret from the OctaForms panel",
            )?,
        };
        if let Some(other) = forms.values().find(|other| form.is_confusable_with(other)) {
            let remedy = "give each of the two its own secret, or a different `form_id`";
            return Err(section.error(
                "secret",
                format!("is also a secret of form `{}`; {remedy}", other.name),
            ));
        }
        forms.insert(name, Arc::new(form));
    }
    Ok(forms)
}

pub(super) fn deliver_to(
    section: &mut Section,
    destinations: &[Name],
) -> Result<Option<Vec<Name>>> {
    let Some(listed) = section.list("deliver_to")? else {
        return Ok(None);
    };
    let mut names = Vec::new();
    for written in listed {
        let wanted = Name::new(written.trim());
        let Some(name) = destinations.iter().find(|name| **name == wanted) else {
            let remedy = format!("add [destinations.{wanted}] or correct the name");
            return Err(section.error(
                "deliver_to",
                format!("names `{wanted}`, which is no destination; {remedy}"),
            ));
        };
        if !names.contains(name) {
            names.push(name.clone());
        }
    }
    Ok(Some(names))
}
