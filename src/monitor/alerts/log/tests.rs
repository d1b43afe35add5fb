use super::*;

/// Observes at `minute`, and returns the codes of the last parts of what is then sent.
fn sent(log: &mut AlertLog, minute: i64, failing_with: Option<&str>) -> Vec<String> {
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
    log.observe(&observation, &["ops"], now);
    let Some(round) = log.claim("ops", HOUR, now) else {
        return Vec::new();
    };
    let code = |alert: &QueuedAlert| alert.problem.parts.last().unwrap().finding.code();
    let codes = round.alerts.iter().map(code).collect();
    let outcome = RoundOutcome {
        destination: "ops".into(),
        sent: round.alerts,
        refused: Vec::new(),
        has_failed: false,
        rest: Duration::ZERO,
    };
    log.settle(&outcome, now);
    codes
}

fn after_three_beginnings() -> AlertLog {
    let mut log = AlertLog::default();
    for minute in [0, 10, 20] {
        assert_eq!(sent(&mut log, minute, Some("HTTP 500")), ["failing"]);
        assert_eq!(sent(&mut log, minute + 1, Some("HTTP 502")), [""; 0]);
        assert_eq!(sent(&mut log, minute + 2, None), ["recovered"]);
    }
    assert_eq!(sent(&mut log, 30, Some("HTTP 500")), [""; 0]);
    assert!(log.told().is_empty());
    log
}

#[test]
fn a_fourth_beginning_in_an_hour_is_deferred_and_then_told_once() {
    let mut log = after_three_beginnings();
    assert_eq!(sent(&mut log, 59, Some("HTTP 500")), [""; 0]);
    assert_eq!(sent(&mut log, 60, Some("HTTP 500")), ["failing"]);
    assert_eq!(sent(&mut log, 6000, Some("HTTP 500")), [""; 0]);
    assert_eq!(log.told().len(), 1);
}

#[test]
fn a_deferred_beginning_that_has_ended_is_told_as_over() {
    let mut log = after_three_beginnings();
    assert_eq!(sent(&mut log, 40, None), [""; 0]);
    assert_eq!(sent(&mut log, 60, None), ["is-over", "recovered"]);
    assert_eq!(sent(&mut log, 200, None), [""; 0]);
    assert!(log.announcements.is_empty());
}
