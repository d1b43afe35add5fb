//! Prometheus metrics. Every label is a configured name or a fixed word, so series are bounded.

use std::time::Duration;

use prometheus_client::encoding::{EncodeLabelSet, LabelSetEncoder};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::{ConstGauge, Gauge};
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::Registry;
use strum::VariantNames;

use crate::problem::{Kind, Problem};
use crate::support::name::Name;

pub const CONTENT_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

const SECONDS: [f64; 14] = [
    0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 30.0,
];

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Labels {
    /// `form`, `destination` or `kind`, and which.
    subject: (&'static str, Name),
    outcome: Option<&'static str>,
}

impl Labels {
    fn destination(name: &Name, outcome: Option<&'static str>) -> Self {
        Self {
            subject: ("destination", name.clone()),
            outcome,
        }
    }
}

impl EncodeLabelSet for Labels {
    fn encode(&self, encoder: &mut LabelSetEncoder<'_>) -> std::fmt::Result {
        let subject = (self.subject.0, self.subject.1.to_string());
        let outcome = self.outcome.map(|outcome| ("outcome", outcome.to_owned()));
        [subject]
            .into_iter()
            .chain(outcome)
            .collect::<Vec<_>>()
            .encode(encoder)
    }
}

pub struct Backlog {
    pub destination: Name,
    pub pending: i64,
    pub failed: i64,
    pub oldest_seconds: i64,
}

pub struct Metrics {
    requests: Family<Labels, Counter>,
    answer_seconds: Histogram,
    attempts: Family<Labels, Counter>,
    attempt_seconds: Family<Labels, Histogram>,
}

impl Metrics {
    pub fn new() -> Self {
        Self {
            requests: Family::default(),
            answer_seconds: Histogram::new(SECONDS),
            attempts: Family::default(),
            attempt_seconds: Family::new_with_constructor(|| Histogram::new(SECONDS)),
        }
    }

    pub fn answered(&self, form: Name, outcome: &'static str, took: Duration) {
        self.requests
            .get_or_create(&Labels {
                subject: ("form", form),
                outcome: Some(outcome),
            })
            .inc();
        self.answer_seconds.observe(took.as_secs_f64());
    }

    pub fn attempted(&self, destination: &Name, outcome: &'static str, took: Duration) {
        self.attempts
            .get_or_create(&Labels::destination(destination, Some(outcome)))
            .inc();
        self.attempt_seconds
            .get_or_create(&Labels::destination(destination, None))
            .observe(took.as_secs_f64());
    }

    /// `backlogs` is `None` when the store could not be read.
    pub fn render(
        &self,
        backlogs: Option<&[Backlog]>,
        is_store_up: bool,
        spooled: u64,
        problems: &[Problem],
    ) -> Result<String, std::fmt::Error> {
        let gauge = |value: fn(&Backlog) -> i64| {
            let family = Family::<Labels, Gauge>::default();
            for backlog in backlogs.unwrap_or_default() {
                family
                    .get_or_create(&Labels::destination(&backlog.destination, None))
                    .set(value(backlog));
            }
            family
        };
        let store_up: Gauge = Gauge::default();
        store_up.set(is_store_up.into());

        let mut registry = Registry::with_prefix("octaforms");
        registry.register(
            "requests",
            "Webhook requests by outcome",
            self.requests.clone(),
        );
        registry.register(
            "request_duration_seconds",
            "Time to answer a webhook",
            self.answer_seconds.clone(),
        );
        registry.register(
            "delivery_attempts",
            "Attempts by outcome",
            self.attempts.clone(),
        );
        registry.register(
            "delivery_duration_seconds",
            "Time that an attempt took",
            self.attempt_seconds.clone(),
        );
        registry.register(
            "deliveries_pending",
            "The backlog",
            gauge(|backlog| backlog.pending),
        );
        registry.register(
            "deliveries_failed",
            "Deliveries given up on",
            gauge(|backlog| backlog.failed),
        );
        registry.register(
            "oldest_pending_age_seconds",
            "Age of the oldest pending delivery",
            gauge(|backlog| backlog.oldest_seconds),
        );
        registry.register(
            "store_up",
            "Whether the store can be read and written",
            store_up,
        );
        registry.register(
            "spooled_leads",
            "Leads that wait in the spool for the store",
            ConstGauge::new(spooled),
        );
        let by_kind = Family::<Labels, Gauge>::default();
        let of_kind = |kind| Labels {
            subject: ("kind", Name::new(kind)),
            outcome: None,
        };
        for kind in Kind::VARIANTS {
            by_kind.get_or_create(&of_kind(kind)).set(0);
        }
        for problem in problems {
            by_kind.get_or_create(&of_kind(problem.kind.as_str())).inc();
        }
        registry.register("problems", "The problems that stand", by_kind);
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &registry)?;
        Ok(text)
    }
}
