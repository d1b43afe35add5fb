//! The steps of a delivery that a retry must not repeat.

use serde_json::{Map, Value};

use super::{Failure, Notes, Progress, Trace};
use crate::lead::as_text;
use crate::words::phrase;

pub struct Steps<'a> {
    done: Map<String, Value>,
    notes: Notes<'a>,
}

impl<'a> Steps<'a> {
    pub fn resume(notes: Notes<'a>) -> Result<Self, Failure> {
        let done = match notes.and_then(Progress::saved) {
            Some(json) => serde_json::from_str(json).map_err(|_| Self::damaged())?,
            None => Map::new(),
        };
        Ok(Self { done, notes })
    }

    /// Saved steps that cannot be read fail the delivery, since starting again could repeat one.
    pub fn damaged() -> Failure {
        Failure::permanent(phrase!("progress-damaged"))
    }

    pub fn get(&self, step: &str) -> Option<&Value> {
        self.done.get(step)
    }

    /// For steps that each made a record and saved its id.
    pub fn as_records(&self) -> Trace {
        let ids = self.done.iter();
        Trace {
            records: ids
                .map(|(step, id)| (step.clone(), as_text(id).into()))
                .collect(),
            ..Trace::default()
        }
    }

    pub fn is_done(&self, step: &str) -> bool {
        self.done.contains_key(step)
    }

    pub async fn save(&mut self, step: &str, result: Value) -> Result<(), Failure> {
        self.done.insert(step.to_owned(), result);
        match self.notes {
            Some(notes) => {
                notes
                    .save(Value::Object(self.done.clone()).to_string())
                    .await
            }
            None => Ok(()),
        }
    }

    /// Returns the id that `step` gave in an earlier attempt, or else runs `work` and saves its id.
    pub async fn once(
        &mut self,
        step: &str,
        work: impl Future<Output = Result<Value, Failure>>,
    ) -> Result<Value, Failure> {
        if let Some(id) = self.get(step) {
            return Ok(id.clone());
        }
        let id = work.await?;
        self.save(step, id.clone()).await?;
        Ok(id)
    }
}
