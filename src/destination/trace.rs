//! What helps to find a message at its destination. It may have a visitor's address.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::words::{Phrase, phrase};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Trace {
    /// The recipients whose mail was taken, in this attempt or an earlier one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub accepted: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub refused: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub message_ids: Vec<String>,
    /// A CRM's ids, by its own names for the kinds of record.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub records: IndexMap<String, String>,
}

impl Trace {
    pub fn sentences(&self) -> Vec<Phrase> {
        let records = self.records.iter().map(|(kind, id)| format!("{kind} {id}"));
        let mut sentences = Vec::new();
        for (sentence, items) in [
            (phrase!("trace-accepted"), &self.accepted),
            (phrase!("trace-refused"), &self.refused),
            (phrase!("trace-message-id"), &self.message_ids),
            (phrase!("trace-records"), &records.collect()),
        ] {
            if !items.is_empty() {
                sentences.push(sentence.with("list", Phrase::verbatim(items.join(", "))));
            }
        }
        sentences
    }
}
