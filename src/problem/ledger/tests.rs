use super::*;

/// Observes at `minute`, and returns the codes of what is then sent.
fn sent(ledger: &mut Ledger, minute: i64, failing_with: Option<&str>) -> Vec<String> {
    let now = Timestamp::from_second(minute * 60).unwrap();
    let problem = |error| {
        Problem::new(
            Kind::DestinationFailing,
            "crm",
            Part::new(Finding::Failing(crate::words::Phrase::quotation(error))),
        )
    };
    let observation = match failing_with {
        Some(error) => Observation {
            problems: vec![problem(error)],
            ..Observation::default()
        },
        None => Observation {
            working: vec!["crm".into()],
            ..Observation::default()
        },
    };
    ledger.follow(&observation.problems, |_| Some(Outcome::Recovered), now);
    ledger.announce(&observation, &["ops"], now);
    let Some(round) = ledger.claim("ops", HOUR, now) else {
        return Vec::new();
    };
    let code = |alert: &QueuedAlert| {
        let over = if alert.ended.is_some() { ", over" } else { "" };
        alert.problem.parts[0].finding.code() + over
    };
    let codes = round.alerts.iter().map(code).collect();
    let outcome = RoundOutcome {
        destination: "ops".into(),
        sent: round.alerts,
        refused: Vec::new(),
        has_failed: false,
        rest: Duration::ZERO,
    };
    ledger.settle(&outcome, now);
    codes
}

fn after_three_beginnings() -> Ledger {
    let mut ledger = Ledger::default();
    for minute in [0, 10, 20] {
        assert_eq!(sent(&mut ledger, minute, Some("HTTP 500")), ["failing"]);
        assert_eq!(sent(&mut ledger, minute + 1, Some("HTTP 502")), [""; 0]);
        assert_eq!(sent(&mut ledger, minute + 2, None), ["recovered, over"]);
    }
    assert_eq!(sent(&mut ledger, 30, Some("HTTP 500")), [""; 0]);
    assert!(ledger.told().is_empty());
    ledger
}

#[test]
fn a_fourth_beginning_in_an_hour_is_deferred_and_then_told_once() {
    let mut ledger = after_three_beginnings();
    assert_eq!(sent(&mut ledger, 59, Some("HTTP 500")), [""; 0]);
    assert_eq!(sent(&mut ledger, 60, Some("HTTP 500")), ["failing"]);
    assert_eq!(sent(&mut ledger, 6000, Some("HTTP 500")), [""; 0]);
    assert_eq!(ledger.told().len(), 1);
}

#[test]
fn a_deferred_beginning_that_has_ended_is_told_as_over() {
    let mut ledger = after_three_beginnings();
    assert_eq!(sent(&mut ledger, 40, None), [""; 0]);
    assert_eq!(
        sent(&mut ledger, 60, None),
        ["failing, over", "recovered, over"]
    );
    assert_eq!(sent(&mut ledger, 200, None), [""; 0]);
    assert!(ledger.cases.is_empty());
}

#[test]
fn a_clock_that_is_set_back_holds_no_alert_up() {
    let mut ledger = after_three_beginnings();
    assert_eq!(sent(&mut ledger, -600, Some("HTTP 500")), ["failing"]);
}
