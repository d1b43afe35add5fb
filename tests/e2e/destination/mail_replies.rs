//! Mail, against a server that refuses, breaks off or talks nonsense at a chosen step.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use futures_util::future::join_all;
use serde_json::json;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};

use crate::support::*;

on_both_databases!(a_confirmation_whose_outcome_is_unknown_is_never_sent_again);

const NOTIFICATION: &str = "to = 'sales@example.com'";
const CONFIRMATION: &str = "to_visitor = true\nsubject = 'Thanks'\ntext = 'Thanks'";
const UNKNOWN: &str = "the outcome is unknown";

#[derive(Clone)]
enum Answer {
    Line(String),
    /// These bytes, and then the connection is closed.
    Last(String),
    Never,
}

#[derive(Default)]
struct State {
    /// Each is used up by the next time that its step comes.
    script: VecDeque<(&'static str, Answer)>,
    /// That were received to their end, whatever the answer.
    messages: usize,
    accepted: usize,
    open: usize,
    most_open: usize,
}

struct Smtp {
    port: u16,
    state: Arc<Mutex<State>>,
}

impl Smtp {
    async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let port = listener.local_addr().unwrap().port();
        let state = Arc::<Mutex<State>>::default();
        let shared = state.clone();
        tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                let state = shared.clone();
                tokio::spawn(async move {
                    state.lock().unwrap().open += 1;
                    serve(stream, &state).await;
                    state.lock().unwrap().open -= 1;
                });
            }
        });
        Self { port, state }
    }

    fn state(&self) -> std::sync::MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    fn will(&self, step: &'static str, answer: Answer) {
        self.state().script.push_back((step, answer));
    }

    fn account(&self, table: &str, login: &str) -> String {
        format!(
            "[{table}]\nurl = 'smtp://127.0.0.1:{}'\nfrom = 'forms@example.com'
             user = 'forms@example.com'\n{login}\n",
            self.port
        )
    }

    fn site(&self, db: Db, keys: &str) -> Site {
        let account = self.account("smtp", "password = 'sesame'");
        let rest = format!("{account}[destinations.out]\ntype = 'email'\n{keys}");
        Site::with_form(db, &["out"], &rest)
            .with("DELIVERY__RETRY_FIRST", "1ms")
            .with("DELIVERY__RETRY_MAX", "2ms")
    }
}

async fn serve(stream: TcpStream, state: &Mutex<State>) -> Option<()> {
    let (reading, mut writing) = stream.into_split();
    let mut lines = BufReader::new(reading).lines();
    let mut step = "greeting".to_owned();
    loop {
        let answer = state.lock().unwrap().answer(&step);
        let line = match answer {
            Answer::Line(line) => line + "\r\n",
            Answer::Last(bytes) => return writing.write_all(bytes.as_bytes()).await.ok(),
            Answer::Never => String::new(),
        };
        writing.write_all(line.as_bytes()).await.ok()?;
        if step == "DATA" && line.starts_with("354") {
            while lines.next_line().await.ok()?? != "." {}
            step = "message".into();
        } else {
            step = lines.next_line().await.ok()??.chars().take(4).collect();
        }
    }
}

impl State {
    fn answer(&mut self, step: &str) -> Answer {
        self.messages += usize::from(step == "message");
        if let Some((_, answer)) = self.script.pop_front_if(|(at, _)| *at == step) {
            return answer;
        }
        self.accepted += usize::from(step == "message");
        if step == "MAIL" {
            self.most_open = self.most_open.max(self.open);
        }
        line(match step {
            "greeting" => "220 mail.example.com",
            "EHLO" => "250-mail.example.com\r\n250 AUTH PLAIN XOAUTH2",
            "AUTH" => "235 2.7.0 Welcome",
            "DATA" => "354 Go on",
            "QUIT" => "221 Bye",
            _ => "250 2.0.0 OK",
        })
    }
}

fn line(text: &str) -> Answer {
    Answer::Line(text.into())
}

fn bad_answers() -> [Answer; 8] {
    [
        Answer::Last(String::new()),
        Answer::Last("250 O".into()),
        Answer::Last("250-OK\r\n".into()),
        line(""),
        line("<html><body>250 OK</body></html>"),
        line("\0\u{1}{\"ok\": true}"),
        Answer::Line(format!("250 {}", "x".repeat(2 << 20))),
        Answer::Line(format!("250-{}\r\n", "x".repeat(900)).repeat(2000) + "250 OK"),
    ]
}

/// A lead from a visitor who has had no confirmation yet.
fn visitor(number: i64) -> String {
    let email = format!("visitor{number}@example.com");
    lead_with(&number.to_string(), json!({"email": email}))
}

#[tokio::test]
async fn no_bad_reply_at_any_step_counts_as_delivered_or_loses_the_mail() {
    let run = async |keys: &str, last_step: Option<&'static str>| {
        let smtp = Smtp::start().await;
        let steps = ["greeting", "EHLO", "AUTH", "MAIL", "RCPT", "DATA"];
        for step in steps.into_iter().chain(last_step) {
            for answer in bad_answers() {
                smtp.will(step, answer);
            }
        }
        // A yes, but to another question.
        for (step, answer) in [
            ("AUTH", "250 OK"),
            ("MAIL", "354 Go"),
            ("RCPT", "221 Bye"),
            ("DATA", "250 OK"),
        ] {
            smtp.will(step, line(answer));
        }
        if let Some(step) = last_step {
            smtp.will(step, line("354 Go on"));
        }
        let bad = smtp.state().script.len() as i64;
        let site = smtp.site(Db::Sqlite, keys);
        let _server = site.start().await;
        site.accept(&lead("1")).await;
        site.deliveries_reach("delivered", 1).await;
        assert_eq!(site.json("deliveries list").await[0]["attempts"], bad + 1);
        assert_eq!(smtp.state().accepted, 1);
    };
    tokio::join!(run(NOTIFICATION, Some("message")), run(CONFIRMATION, None));
}

async fn a_confirmation_whose_outcome_is_unknown_is_never_sent_again(db: Db) {
    let smtp = Smtp::start().await;
    let site = smtp.site(db, &format!("{CONFIRMATION}\ntimeout = '2s'"));
    let server = site.start().await;
    let mut count = 0;
    for answer in bad_answers()
        .into_iter()
        .chain([line("354 Go on"), Answer::Never])
    {
        count += 1;
        smtp.will("message", answer);
        site.accept(&visitor(count)).await;
        site.deliveries_reach("skipped", count).await;
    }

    count += 1;
    smtp.will("message", Answer::Never);
    site.accept(&visitor(count)).await;
    eventually("it is handed over", async || smtp.state().script.is_empty()).await;
    drop(server);
    site.make_pending_due().await;
    let _server = site.start().await;
    site.deliveries_reach("skipped", count).await;
    assert_eq!(site.attempts_saying(UNKNOWN).await, count);
    assert_eq!(site.attempts().await, count);
    assert_eq!(smtp.state().messages as i64, count);
}

#[tokio::test]
async fn a_shutdown_skips_a_confirmation_only_if_it_was_handed_over() {
    let run = async |step: &'static str, state: &str| {
        let smtp = Smtp::start().await;
        smtp.will(step, Answer::Never);
        let site = smtp.site(Db::Sqlite, CONFIRMATION);
        let server = site.start().await;
        site.accept(&lead("1")).await;
        eventually("it hangs", async || smtp.state().script.is_empty()).await;
        server.stop().await;
        let _server = site.start().await;
        site.deliveries_reach(state, 1).await;
        assert_eq!(smtp.state().messages, 1);
    };
    tokio::join!(run("message", "skipped"), run("DATA", "delivered"));
}

#[tokio::test]
async fn a_fault_of_the_sender_or_a_limit_of_the_account_waits() {
    let refusals = [
        ("MAIL", "550 5.1.1 No such user"),
        (
            "RCPT",
            "553 5.7.1 <forms@example.com>: Sender address rejected: not owned by user",
        ),
        (
            "RCPT",
            "550 5.1.0 <forms@example.com>: Sender address rejected: User unknown",
        ),
        (
            "RCPT",
            "554 5.7.1 <jan@example.com>: Recipient address rejected: quota exceeded",
        ),
        ("RCPT", "554 5.7.1 Client host blocked"),
        ("RCPT", "550 5.4.5 Daily user sending limit exceeded"),
        ("RCPT", "550 Administrative prohibition"),
        ("DATA", "554 Transaction failed"),
        ("message", "451 4.3.0 Try later"),
        ("message", "550 5.4.5 Daily user sending limit exceeded"),
        (
            "message",
            "554 5.2.0 STOREDRV.Submission.Exception:SubmissionQuotaExceededException",
        ),
        ("message", "554 5.2.2 mailbox full"),
        ("message", "550 5.2.251 Throttled"),
        ("message", "550 5.2.255 Throttled"),
        ("message", "432 4.3.2 Concurrent connections limit exceeded"),
        ("message", "550 5.1.0 <forms@example.com> policy violation"),
    ];
    let run = async |keys: &str| {
        let smtp = Smtp::start().await;
        for (step, refusal) in refusals {
            smtp.will(step, line(refusal));
        }
        let site = smtp.site(Db::Sqlite, keys);
        let _server = site.start().await;
        site.accept(&lead("1")).await;
        site.deliveries_reach("pending", 0).await;
        assert_eq!(
            site.attempts_ending_in("retry").await,
            refusals.len() as i64
        );
        assert_eq!(smtp.state().accepted, 1);
        assert_lacks(&site.log(), &["every recipient", "jan@"]);
    };
    tokio::join!(run(NOTIFICATION), run(CONFIRMATION));
}

#[tokio::test]
async fn a_reply_about_the_mailbox_skips_a_confirmation_and_one_about_its_words_does_not() {
    let smtp = Smtp::start().await;
    let site = smtp.site(Db::Sqlite, CONFIRMATION);
    let _server = site.start().await;
    let refusals = [
        (
            "RCPT",
            "550 5.1.1 <sender.authenticated@example.com>: User unknown",
        ),
        ("RCPT", "550 No such user here"),
        ("RCPT", "553 sorry, nobody here by that name (#5.1.1)"),
        ("RCPT", "552 5.2.2 Over quota"),
        (
            "RCPT",
            "550 5.4.1 Recipient address rejected: Access denied",
        ),
        ("RCPT", "501 5.1.3 Invalid address"),
        ("message", "550 5.1.1 No such user"),
    ];
    for (count, (step, refusal)) in (1..).zip(refusals) {
        smtp.will(step, line(refusal));
        site.accept(&visitor(count)).await;
        site.deliveries_reach("skipped", count).await;
    }
    assert_eq!(site.attempts_saying(UNKNOWN).await, 0);
    assert!(site.is_well().await);
    smtp.will("message", line("554 5.7.1 Looks like spam"));
    site.accept(&visitor(0)).await;
    site.deliveries_reach("delivered", 1).await;
}

async fn oauth() -> String {
    let token = json!({"access_token": "ACCESS", "token_type": "Bearer", "expires_in": 3599});
    let url = Mock::start(move |_| reply(200, &token)).await.url;
    format!("oauth = {{ token_url = '{url}', client_id = 'app', client_secret = 'sesame' }}")
}

#[tokio::test]
async fn oauth_is_advised_only_where_it_would_help() {
    let smtp = Smtp::start().await;
    let password = "password = 'sesame'";
    for (login, cause, advice) in [
        (password, "basic authentication is disabled", "set `oauth`"),
        (
            password,
            "SmtpClientAuthentication is disabled",
            "SMTP AUTH is off",
        ),
        (
            &oauth().await,
            "the request did not meet the criteria",
            "SMTP AUTH is off",
        ),
    ] {
        smtp.will(
            "AUTH",
            line(&format!("535 5.7.139 Authentication unsuccessful, {cause}")),
        );
        let out = format!("[destinations.out]\ntype = 'email'\n{NOTIFICATION}");
        let site = Site::with_form(Db::Sqlite, &["out"], &(smtp.account("smtp", login) + &out));
        assert_has(&site.cli_error("check --destination out").await, &[advice]);
    }
}

#[tokio::test]
async fn all_that_use_a_microsoft_mailbox_share_three_connections() {
    let smtp = Smtp::start().await;
    let login = oauth().await;
    let rest = format!(
        "{}{}[destinations.a]\ntype = 'email'\n{NOTIFICATION}
         [destinations.b]\ntype = 'email'\n{CONFIRMATION}
         [destinations.c]\ntype = 'email'\nsmtp = 'again'\n{NOTIFICATION}",
        smtp.account("smtp", &login),
        smtp.account("smtp.again", &login),
    );
    let site = Site::with_form(Db::Sqlite, &["a", "b", "c"], &rest);
    let server = site.start().await;
    for (first, total) in [(0, 30), (10, 60)] {
        let send = async |number| site.accept(&visitor(number)).await;
        join_all((first..first + 10).map(send)).await;
        site.deliveries_reach("delivered", total).await;
        site.reload(&server).await;
    }
    assert_eq!(smtp.state().most_open, 3);
}
