use super::*;

const SECOND: Duration = Duration::from_secs(1);
const DAY: Duration = Duration::from_hours(24);

/// A policy under the default settings, with a clock of its own.
struct Rig {
    policy: RetryPolicy,
    settings: Settings,
    now: Instant,
    jitter: f64,
}

impl Rig {
    fn new() -> Self {
        let settings = Settings {
            timeout: SECOND * 30,
            concurrency: 8,
            backoff: Backoff {
                first: SECOND * 2,
                max: SECOND * 600,
            },
            give_up_after: DAY * 3,
        };
        Self {
            policy: RetryPolicy::default(),
            settings,
            now: Instant::now(),
            jitter: 0.0,
        }
    }

    fn tried(&self, lead: i64, ending: Ending) -> Tried {
        Tried {
            lead,
            tries: 1,
            age: Duration::ZERO,
            began: self.now,
            ending,
            retry_after: None,
        }
    }

    fn decide(&mut self, tried: &Tried) -> Decision {
        self.policy
            .decide(tried, &self.settings, self.now, self.jitter)
    }

    fn end(&mut self, lead: i64, ending: Ending) -> Decision {
        self.decide(&self.tried(lead, ending))
    }

    fn admission(&self) -> Admission {
        self.policy.admission(self.now)
    }
}

fn failure(remedy: Remedy, status: u16) -> Ending {
    Ending::Failed(remedy, Phrase::verbatim(status))
}

fn unavailable() -> Ending {
    failure(Remedy::Wait, 503)
}

fn junk() -> Ending {
    failure(Remedy::GiveUp, 422)
}

#[test]
fn a_lead_that_always_fails_is_hastened_once_and_never_marks_the_destination_down() {
    let mut rig = Rig::new();
    for _ in 0..10 {
        rig.end(1, unavailable());
    }
    assert_eq!(rig.admission(), Admission::AllDue);
    let hasten = rig.end(2, Ending::Delivered).hasten;
    assert_eq!(hasten, Some(Hasten::Leads(vec![1])));
    rig.end(1, unavailable());
    assert_eq!(rig.end(3, Ending::Delivered).hasten, None);
}

#[test]
fn only_failed_probes_lengthen_the_wait_and_one_success_hastens_all() {
    let mut rig = Rig::new();
    for lead in 0..8 {
        rig.end(lead, unavailable());
    }
    assert_eq!(rig.admission(), Admission::NothingFor(SECOND));
    rig.now += SECOND;
    assert_eq!(rig.admission(), Admission::Probe);
    rig.end(9, unavailable());
    assert_eq!(rig.admission(), Admission::NothingFor(SECOND * 2));
    assert_eq!(rig.end(10, Ending::Delivered).hasten, Some(Hasten::All));
    assert_eq!(rig.admission(), Admission::AllDue);
}

#[test]
fn a_spared_lead_fails_only_by_an_attempt_that_began_after_a_success() {
    let mut rig = Rig::new();
    let spared = [1, 2, 3, 4].map(|lead| rig.end(lead, junk()).is_spared);
    assert_eq!(spared, [false, false, false, true]);
    let in_flight = rig.tried(4, junk());
    rig.now += SECOND;
    assert_eq!(rig.end(5, Ending::Delivered).hasten, Some(Hasten::All));
    assert_eq!(rig.decide(&in_flight).outcome, AttemptOutcome::Retry);
    assert_eq!(rig.end(4, junk()).outcome, AttemptOutcome::Failed);
}

#[test]
fn an_old_delivery_is_given_up_only_after_days_of_its_own_failures() {
    let mut rig = Rig::new();
    let mut tried = rig.tried(1, unavailable());
    tried.tries = 5;
    tried.age = DAY * 4;
    assert_eq!(rig.decide(&tried).outcome, AttemptOutcome::Retry);
    tried.tries = 1;
    tried.age = Duration::ZERO;
    for _ in 0..1000 {
        tried.age += rig.decide(&tried).wait;
        tried.tries += 1;
    }
    assert_eq!(tried.age.as_secs(), (DAY * 3).as_secs());
}

#[test]
fn a_backlog_is_given_up_only_once_the_destination_has_failed_for_that_long() {
    let mut rig = Rig::new();
    let since = Timestamp::UNIX_EPOCH;
    let cutoff = |rig: &Rig, lasted: Duration| {
        rig.policy
            .give_up_queued_by(since, &rig.settings, since + lasted)
    };
    assert_eq!(cutoff(&rig, DAY * 4), None, "it is tried first");
    rig.end(1, unavailable());
    assert_eq!(cutoff(&rig, DAY * 3 - SECOND), None);
    assert_eq!(cutoff(&rig, DAY * 4), Some(since + DAY));
}

fn any_failure(random: &mut fastrand::Rng) -> Ending {
    match random.u8(..8) {
        0 => Ending::CutOff,
        1 => failure(Remedy::Operator, 401),
        2 | 3 => unavailable(),
        _ => junk(),
    }
}

#[test]
fn every_delivery_ends_and_none_ends_early() {
    for seed in 0..200 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut rig = Rig::new();
        rig.settings.backoff.first = SECOND * random.u32(1..60);
        rig.settings.backoff.max = SECOND * random.u32(30..900);
        rig.settings.give_up_after = SECOND * random.u32(1..3600);
        let Settings {
            backoff,
            give_up_after,
            ..
        } = rig.settings;
        let successes_in_100 = random.choice([0, 0, 2, 20]).unwrap();
        let queued_at = rig.now;
        // When each is due, its lead and its tries so far.
        let mut pending: Vec<_> = (0..12).map(|lead| (queued_at, lead, 0)).collect();
        while !pending.is_empty() {
            pending.sort_unstable();
            let (due, lead, tries) = pending.remove(0);
            rig.now = rig.now.max(due);
            if let Admission::NothingFor(wait) = rig.admission() {
                assert!(wait <= Duration::from_mins(5), "seed {seed}");
                rig.now += wait;
            }
            let ending = if random.u8(..100) < successes_in_100 {
                Ending::Delivered
            } else {
                any_failure(&mut random)
            };
            let tried = Tried {
                tries: tries + 1,
                age: rig.now - queued_at,
                ..rig.tried(lead, ending)
            };
            rig.jitter = random.f64();
            let decision = rig.decide(&tried);
            if decision.outcome == AttemptOutcome::Retry {
                assert!(tried.tries < 200, "seed {seed}: it does not end");
                assert!(decision.wait <= backoff.max, "seed {seed}");
                pending.push((rig.now + decision.wait, lead, tried.tries));
            } else if tried.ending == Ending::Delivered {
                assert_eq!(decision.outcome, AttemptOutcome::Delivered, "seed {seed}");
            } else if tried.ending != junk() || decision.is_spared {
                assert!(tried.age > give_up_after, "seed {seed}: it ends early");
                assert!(tried.tries > 1, "seed {seed}: it had no retry");
            }
        }
    }
}

#[test]
fn junk_does_not_delay_a_good_lead() {
    for seed in 0..200 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut rig = Rig::new();
        for _ in 0..100 {
            rig.now += SECOND * random.u32(..60);
            rig.jitter = random.f64();
            // Two leads that need a retry are too few for an outage, whatever comes between them.
            let tried = match random.u8(..20) {
                0 => rig.tried(random.i64(100..200), Ending::Delivered),
                1 | 2 => rig.tried(random.i64(0..2), unavailable()),
                _ => Tried {
                    retry_after: random.bool().then_some(DAY),
                    ..rig.tried(random.i64(2..100), junk())
                },
            };
            assert_eq!(rig.decide(&tried).pause, None, "seed {seed}");
            assert_eq!(rig.admission(), Admission::AllDue, "seed {seed}");
        }
    }
}
