//! Getting one mail to each of its recipients once, by SMTP or through Microsoft Graph.

use std::collections::VecDeque;
use std::time::Duration;

use lettre::Address;
use lettre::message::Mailbox;
use serde_json::Value;

use super::draft::Draft;
use super::error::{MailError, MailErrorKind};
use super::graph::{Graph, MAX_MESSAGE_BYTES};
use super::session::Server;
use crate::config::{Account, Service};
use crate::destination::outcome::traced;
use crate::destination::steps::Steps;
use crate::destination::{Failure, Outcome, Receipt, Remedy, Trace};
use crate::words::{Phrase, phrase};

pub enum Transport {
    Smtp(Server),
    Graph(Graph),
}

/// What an attempt that met no setback has done.
#[derive(Default)]
struct Sent {
    /// The receipt of the last message that was accepted.
    receipt: Option<Receipt>,
    /// The addresses that were refused for good, because of the address itself.
    dead: Vec<(Address, Receipt)>,
}

impl Transport {
    pub fn new(account: &Account, from: &Mailbox, timeout: Duration) -> Self {
        match &account.service {
            Service::Smtp(smtp) => {
                Self::Smtp(Server::new(smtp.clone(), from.email.clone(), timeout))
            }
            Service::Graph(graph) => Self::Graph(Graph::new(graph.clone())),
        }
    }

    pub fn max_connections(&self) -> usize {
        match self {
            Self::Smtp(server) => server.max_connections(),
            Self::Graph(graph) => graph.max_connections(),
        }
    }

    /// Whoever has the mail from an earlier attempt does not get it again.
    pub async fn deliver(&self, draft: Draft, steps: Steps<'_>) -> Outcome {
        let mut trace = Trace::default();
        let outcome = self.deliver_and_trace(draft, steps, &mut trace).await;
        traced(outcome, trace)
    }

    async fn deliver_and_trace(
        &self,
        draft: Draft,
        steps: Steps<'_>,
        trace: &mut Trace,
    ) -> Outcome {
        let mut waiting = draft.recipients();
        let everyone = waiting.len();
        let reached = waiting.extract_if(.., |address| steps.is_done(address.as_ref()));
        trace
            .accepted
            .extend(reached.map(|address| address.to_string()));
        let mut sent = match self {
            Self::Smtp(server) => by_smtp(server, draft, &waiting, steps, trace).await?,
            Self::Graph(graph) => by_graph(graph, draft, waiting, steps, trace).await?,
        };
        let dead = sent.dead.iter().map(|(address, _)| address.to_string());
        let dead: Vec<String> = dead.collect();
        let receipt = match (sent.receipt, sent.dead.pop()) {
            (Some(receipt), _) => receipt,
            (None, Some((_, mut refusal))) if dead.len() == everyone => {
                refusal.summary = refusal.summary.and(phrase!(
                    "mail-all-refused",
                    addresses = Phrase::verbatim(dead.join(", "))
                ));
                return Err(Failure::new(Remedy::Operator, refusal));
            }
            (None, _) => Receipt::new(phrase!("sent-earlier")),
        };
        Ok(Receipt { dead, ..receipt })
    }
}

async fn by_smtp(
    server: &Server,
    draft: Draft,
    waiting: &[Address],
    mut steps: Steps<'_>,
    trace: &mut Trace,
) -> Result<Sent, Failure> {
    let message = draft.format()?;
    trace.message_ids.push(draft.message_id());
    drop(draft);
    let envelope = server.address(waiting).await?;
    let refused = waiting.iter().filter(|to| !envelope.accepted.contains(to));
    trace.refused.extend(refused.map(Address::to_string));
    let mut receipt = None;
    if let Some(transfer) = envelope.transfer {
        let answer = transfer.send(&message).await;
        trace_answer(trace, &envelope.accepted, &answer);
        receipt = Some(answer?);
    }
    if let Some(setback) = envelope.setback {
        note(&envelope.accepted, &mut steps).await?;
        return Err(setback);
    }
    Ok(Sent {
        receipt,
        dead: envelope.dead,
    })
}

/// Sends one message for `to` and `cc`, and one for each hidden recipient: Graph is not known to
/// strip a `Bcc` header.
async fn by_graph(
    graph: &Graph,
    mut draft: Draft,
    waiting: Vec<Address>,
    mut steps: Steps<'_>,
    trace: &mut Trace,
) -> Result<Sent, Failure> {
    let is_shown = |address: &Address| draft.shows(address);
    let (shown, hidden): (Vec<Address>, Vec<Address>) = waiting.into_iter().partition(is_shown);
    let alone = |address| vec![address];
    let mut groups: VecDeque<Vec<Address>> = hidden.into_iter().map(alone).collect();
    if !shown.is_empty() {
        groups.push_front(shown);
    }
    let mut sent = Sent::default();
    while let Some(group) = groups.pop_front() {
        let call = graph.open().await?;
        let mut message = draft.format_for(&group)?;
        // The text says all that the HTML does, in far fewer bytes.
        if message.len() > MAX_MESSAGE_BYTES && draft.body.html.take().is_some() {
            message = draft.format_for(&group)?;
        }
        let answer = call.send(&message).await;
        trace.message_ids.push(draft.message_id_for(&group));
        trace_answer(trace, &group, &answer);
        match (answer, &group[..]) {
            (Ok(receipt), _) => {
                sent.receipt = Some(receipt);
                if !groups.is_empty() {
                    note(&group, &mut steps).await?;
                }
            }
            (Err(error), _) if error.kind != MailErrorKind::Mailbox => return Err(error.into()),
            (Err(error), [only]) => sent.dead.push((only.clone(), error.receipt)),
            // One recipient got the whole message refused, so each is tried alone.
            (Err(_), several) => groups.extend(several.iter().cloned().map(alone)),
        }
    }
    Ok(sent)
}

/// Where no answer could be read, nobody is known to have taken or refused the mail.
pub fn trace_answer(
    trace: &mut Trace,
    recipients: &[Address],
    answer: &Result<Receipt, MailError>,
) {
    let addresses = Vec::from_iter(recipients.iter().map(Address::to_string));
    // A group that was refused is tried again one by one.
    trace.refused.retain(|earlier| !addresses.contains(earlier));
    match answer {
        Ok(_) => trace.accepted.extend(addresses),
        Err(error) if error.kind == MailErrorKind::Unknown => {}
        Err(_) => trace.refused.extend(addresses),
    }
}

async fn note(reached: &[Address], steps: &mut Steps<'_>) -> Result<(), Failure> {
    for address in reached {
        steps.save(address.as_ref(), Value::Bool(true)).await?;
    }
    Ok(())
}
