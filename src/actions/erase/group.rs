//! The leads and kept requests that a preview lists under one heading.

use anyhow::Result;

use super::requests::FoundRequest;
use crate::actions::clients::FormsTaken;
use crate::actions::leads::{self, Listed};
use crate::actions::reference::Reference;
use crate::lead::peek_id;
use crate::setup::Setup;
use crate::store::{Store, StoredLead};

#[derive(Default)]
pub struct Group {
    /// The newest.
    pub leads: Vec<FoundLead>,
    pub unshown_leads: Vec<Reference>,
    pub requests: Vec<FoundRequest>,
    /// Of all the leads that were added.
    pub lead_forms: FormsTaken,
}

pub struct FoundLead {
    pub reference: Reference,
    pub listed: Listed,
    /// The field that has the person's address or number, if it was found by one.
    pub field: Option<String>,
}

impl Group {
    /// A spam run may have a million leads.
    pub const SHOWN: usize = 200;

    pub fn is_empty(&self) -> bool {
        self.lead_count() == 0 && self.requests.is_empty()
    }

    pub fn lead_count(&self) -> usize {
        self.leads.len() + self.unshown_leads.len()
    }

    pub fn forms(&self) -> FormsTaken {
        let mut forms = self.lead_forms.clone();
        for request in &self.requests {
            forms.add(&request.form, request.client.as_ref(), 1);
        }
        forms
    }

    pub fn lead_references(&self) -> Vec<Reference> {
        let shown = self.leads.iter().map(|found| found.reference);
        shown.chain(self.unshown_leads.iter().copied()).collect()
    }

    pub fn request_references(&self) -> Vec<Reference> {
        self.requests.iter().map(|found| found.reference).collect()
    }

    pub(super) async fn add_lead(
        &mut self,
        stored: &StoredLead,
        field: Option<String>,
        store: &Store,
        setup: &Setup,
    ) -> Result<()> {
        let reference = reference_to(stored);
        self.lead_forms.add(&stored.form, stored.client.as_ref(), 1);
        if self.leads.len() >= Self::SHOWN {
            self.unshown_leads.push(reference);
            return Ok(());
        }
        for mut listed in leads::describe(store, setup, std::slice::from_ref(stored)).await? {
            // A preview shows only who sent it.
            listed.lead.fields.clear();
            self.leads.push(FoundLead {
                reference,
                listed,
                field: field.clone(),
            });
        }
        Ok(())
    }

    /// Takes out the request with this number.
    pub(super) fn take(&mut self, number: i64) -> Option<FoundRequest> {
        let mut taken = self.requests.extract_if(.., |found| found.number == number);
        taken.next()
    }

    pub(super) fn append(&mut self, other: Self) {
        self.leads.extend(other.leads);
        self.unshown_leads.extend(other.unshown_leads);
        self.requests.extend(other.requests);
        self.lead_forms.append(other.lead_forms);
    }

    pub(super) fn retain(&mut self, keeps: impl Fn(&Reference) -> bool) {
        self.leads.retain(|found| keeps(&found.reference));
        self.unshown_leads.retain(&keeps);
        self.requests.retain(|found| keeps(&found.reference));
    }
}

pub(super) fn reference_to(stored: &StoredLead) -> Reference {
    let id = peek_id(&stored.body).unwrap_or_default();
    Reference::to_lead(stored.number, &stored.form, &id)
}
