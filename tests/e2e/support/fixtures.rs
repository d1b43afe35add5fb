//! All that the tests know of the store's tables and columns. Each fixture is named for what it
//! means, so a new format of the store changes only this file.

use std::collections::BTreeMap;
use std::fs;
use std::ops::RangeInclusive;
use std::path::Path;
use std::time::Duration;

use rusqlite::Connection as Sqlite;
use rusqlite::types::FromSql;
use serde_json::Value;
use sqlx::{AssertSqlSafe, Connection, PgConnection};

use super::{Site, eventually, lead, now, project_file};

/// The tables and indexes of a SQLite file, for the tests that damage their pages.
pub mod part {
    /// Where a lead's body lies.
    pub const BODIES: &str = "bodies";
    /// The same in formats 1 to 3.
    pub const EARLIER_BODIES: &str = "leads";
    /// A lead is lost with its row in any of these.
    pub const NEEDED_BY_A_LEAD: [&str; 2] = ["leads", "bodies"];
    pub const DELIVERIES: &str = "deliveries";
    pub const ATTEMPTS: &str = "attempts";
    pub const SCHEMA: &str = "sqlite_schema";
    pub const LEADS_BY_ID: &str = "sqlite_autoindex_leads_1";
    pub const LEADS_BY_TIME: &str = "leads_by_time";
    pub const DELIVERIES_BY_STATE: &str = "deliveries_by_state";
}

/// For the `sqlite3` program. It prints `ok`, and then the number of leads.
pub const CHECK_AND_COUNT_LEADS: &str = "PRAGMA integrity_check; SELECT COUNT(*) FROM leads";

/// Defines methods that count the rows of what follows `FROM`.
macro_rules! counts {
    ($($(#[$doc:meta])* $name:ident($($argument:ident: $type:ty),*) => $from:literal;)*) => {
        impl Site {$(
            $(#[$doc])*
            pub async fn $name(&self, $($argument: $type),*) -> i64 {
                self.count(&format!($from)).await
            }
        )*}
    };
}

/// Defines methods that run statements.
macro_rules! changes {
    ($($(#[$doc:meta])* $name:ident($($argument:ident: $type:ty),*) => $statements:literal;)*) => {
        impl Site {$(
            $(#[$doc])*
            pub async fn $name(&self, $($argument: $type),*) {
                self.sql(&format!($statements)).await;
            }
        )*}
    };
}

// Every time and duration below is in milliseconds, and `%` in a pattern stands for any text.
counts! {
    /// Leads that have their body.
    leads_stored() => "bodies";
    /// Erased or expired leads whose id is remembered.
    leads_removed() => "leads WHERE state IN ('expired', 'erased')";
    /// Stored and removed leads together.
    ids_remembered() => "leads";
    ids_stored_twice() => "(SELECT id FROM leads GROUP BY form, id HAVING COUNT(*) > 1) AS twice";
    leads_numbered(number: i64) => "leads WHERE number = {number}";
    leads_received_by(at: i64) => "leads WHERE received_at <= {at}";
    leads_held() => "leads WHERE state = 'held'";
    leads_marked_as_junk() => "leads WHERE state = 'junk'";
    leads_screened() => "leads WHERE digest IS NOT NULL";
    screenings_of(number: i64) => "leads WHERE digest IS NOT NULL AND number = {number}";

    deliveries() => "deliveries";
    deliveries_in(state: &str) => "deliveries WHERE state = '{state}'";
    deliveries_to(destination: &str) => "deliveries WHERE destination = '{destination}'";
    deliveries_to_in(destination: &str, state: &str) =>
        "deliveries WHERE destination = '{destination}' AND state = '{state}'";
    deliveries_of_in(number: i64, state: &str) =>
        "deliveries WHERE lead = {number} AND state = '{state}'";
    deliveries_claimed() => "deliveries WHERE lease_token IS NOT NULL";
    /// An attempt counts from when it begins.
    deliveries_tried_once() => "deliveries WHERE attempts = 1";
    /// Not claimed, never tried, and due at once.
    deliveries_untouched() => "deliveries WHERE lease_token IS NULL AND next_at = 0 AND attempts = 0";
    delivered_at_first_try() => "deliveries WHERE state = 'delivered' AND attempts = 1";
    delivered_without_error() => "deliveries WHERE state = 'delivered' AND error IS NULL";

    attempts() => "attempts";
    attempts_to(destination: &str) => "attempts WHERE destination = '{destination}'";
    attempts_ending_in(outcome: &str) => "attempts WHERE outcome = '{outcome}'";
    attempts_with_reply(pattern: &str) => "attempts WHERE CAST(reply AS TEXT) LIKE '{pattern}'";
    attempts_with_reply_over(bytes: usize) => "attempts WHERE length(reply) > {bytes}";
    attempts_of_removed_leads() =>
        "attempts WHERE lead NOT IN (SELECT lead FROM bodies)";
    /// Destinations that have asked for a pause.
    destinations_paused() => "destinations WHERE paused_until IS NOT NULL";
    destinations_paused_for(least: i64, most: i64) =>
        "destinations, clock WHERE paused_until - now BETWEEN {least} AND {most}";

    requests_kept() => "rejected";
    requests_kept_for(form: &str) => "rejected WHERE form = '{form}'";
    requests_numbered(number: i64) => "rejected WHERE number = {number}";
    requests_renewed() => "rejected WHERE kept_from IS NOT NULL";
    requests_verified() => "rejected WHERE verified = 1";
    requests_unverified() => "rejected WHERE verified = 0";
    requests_unverified_for(form: &str) => "rejected WHERE verified = 0 AND form = '{form}'";
    requests_removed() => "removed_requests";
    /// 1 if any request was ever kept, though it may be gone. Only on SQLite.
    requests_ever_kept() => "sqlite_sequence WHERE name = 'rejected'";
    /// There is a tally for each form and reason.
    refusal_tallies() => "refusals";
    refusal_tallies_at(count: i64) => "refusals WHERE count = {count}";

    servers_complete_after(at: i64) => "servers WHERE at > {at}";
    clients_gone() => "clients WHERE until IS NOT NULL";

    /// Problems that only a server saw, and that are therefore stored.
    problems_stored() => "problems";
    problems_stored_of(kind: &str) => "problems WHERE kind = '{kind}'";
    problems_counting(count: i64) => "problems WHERE count = {count}";
    unreachable_spans_over(duration: i64) =>
        "problems WHERE code = 'was-unreachable' AND until - since > {duration}";
    history_entries(kind: &str, subject: &str) =>
        "incidents WHERE is_over = 1 AND kind = '{kind}' AND subject = '{subject}'";
    probes_that_worked() => "probes WHERE worked_at IS NOT NULL";
    probes_failed_more_than(times: i64) => "probes WHERE failures > {times}";
    uptimes_ending_after(at: i64) => "uptime WHERE until > {at}";
    /// 1 if a server has checked the store since then.
    store_checks_after(at: i64) => "state WHERE checked_at > {at}";
    store_checks_at(at: i64) => "state WHERE checked_at = {at}";
    scrubs_wanted() => "state WHERE unscrubbed > 0";

    forms_noted() => "origins";
    retentions_in_force() => "origins WHERE in_force IS NOT NULL";
    stores_restored() => "stores WHERE restored_at IS NOT NULL";
    clocks_proven() => "state WHERE clock_is_proven = 1";
    backups_wanted() => "state WHERE backups_wanted <> 0";
    backups_being_tried() => "state WHERE backup_trying_since IS NOT NULL";
    reports_planned_outside(month: &str) => "reports WHERE month <> '{month}'";
    reports_planned_for(month: &str) => "reports WHERE month = '{month}'";
    reports_due_to(client: &str, month: &str) =>
        "reports WHERE client = '{client}' AND month = '{month}' AND COALESCE(sent_at, 0) = 0";
    reports_sent() => "reports WHERE sent_at > 0";
    reports_sent_to(client: &str, month: &str) =>
        "reports WHERE client = '{client}' AND month = '{month}' AND sent_at > 0";
    reports_failing_with(pattern: &str) => "reports WHERE error LIKE '{pattern}'";

    /// Only on PostgreSQL.
    connections_over_tls() => "pg_stat_ssl WHERE ssl";
    /// Only on PostgreSQL.
    locks_awaited() => "pg_locks WHERE NOT granted";
}

changes! {
    age_leads(by: i64) => "UPDATE leads SET received_at = received_at - {by}";
    age_oldest_lead(by: i64) =>
        "UPDATE leads SET received_at = received_at - {by}
         WHERE number = (SELECT MIN(lead) FROM bodies)";
    date_lead(number: i64, at: i64) => "UPDATE leads SET received_at = {at} WHERE number = {number}";
    date_newest_lead(at: i64) =>
        "UPDATE leads SET received_at = {at} WHERE number = (SELECT MAX(number) FROM leads)";
    /// Adds copies of the only lead, under other ids. Only on SQLite.
    copy_lead(copies: u32) =>
        "WITH RECURSIVE copies (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < {copies})
         INSERT INTO leads (form, id, received_at)
         SELECT form, CAST('copy' || n AS BLOB), received_at FROM leads, copies;
         INSERT INTO bodies SELECT number, search, body FROM leads, bodies WHERE number <> lead";
    /// Adds leads 2 to `last` of `form`, each held since 1970. Only on SQLite.
    add_long_held(form: &str, destination: &str, last: u32) =>
        "BEGIN IMMEDIATE;
         WITH RECURSIVE numbers (n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM numbers WHERE n < {last})
         INSERT INTO leads (number, form, id, received_at, state, hold, decided_at)
         SELECT n, '{form}', CAST(n AS BLOB), 0, 'held', 'match', 1 FROM numbers;
         INSERT INTO bodies SELECT number, x'', x'' FROM leads WHERE number > 1;
         INSERT INTO deliveries (lead, destination, form, state, queued_at)
         SELECT number, '{destination}', form, 'held', 1 FROM leads WHERE number > 1;
         COMMIT";

    age_deliveries(by: i64) =>
        "UPDATE deliveries SET queued_at = queued_at - {by}; UPDATE leads SET decided_at = decided_at - {by}";
    /// As if what is pending had been tried every ten minutes for so many days.
    keep_failing_for(days: i64) =>
        "UPDATE deliveries SET queued_at = queued_at - {days} * 86400000, attempts = attempts + {days} * 144,
             next_at = 1 WHERE state = 'pending'";
    /// Ends every lease and every wait for a retry.
    make_pending_due() => "UPDATE deliveries SET next_at = 1 WHERE state = 'pending'";
    /// As if the lead had been sent again, and that had failed.
    fail_as_resent(destination: &str) =>
        "UPDATE deliveries SET state = 'failed', round = 1 WHERE destination = '{destination}'";
    set_progress(progress: &str) => "UPDATE deliveries SET progress = '{progress}'";
    /// Leaves only English text, as formats 1 and 2 did: for each delivery, destination and attempt.
    store_errors_as_text(error: &str) =>
        "UPDATE deliveries SET error = '{error}';
         UPDATE destinations SET last_error = '{error}';
         UPDATE attempts SET summary = '{error}'";

    age_kept_requests(by: i64) => "UPDATE rejected SET received_at = received_at - {by}";
    verify_kept_request(number: i64) => "UPDATE rejected SET verified = 1 WHERE number = {number}";
    /// Adds copies of the only kept request. Only on SQLite.
    copy_kept_request(copies: u32) =>
        "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {copies})
         INSERT INTO rejected (form, bucket, digest, verified, size, received_at, repeats,
             reason, signatures, body)
         SELECT form, bucket, randomblob(32), 0, size, received_at, 1,
             reason, signatures, body FROM rejected, n";
    add_refusal_tally(form: &str, reason: &str, at: i64) =>
        "INSERT INTO refusals (bucket, reason, count, last_at) VALUES ('{form}', '{reason}', 1, {at})";

    /// Adds problems that ended in 1970.
    add_history(kind: &str, subject: &str, entries: u32) =>
        "WITH RECURSIVE n (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i + 1 < {entries})
         INSERT INTO incidents SELECT '{kind}', '{subject}', i, 0, 0, 0, 0,
             '{{\"ended\":{{\"kind\":\"{kind}\",\"was_loss\":false}}}}', '[]', '[]', 1, NULL, NULL FROM n";
    /// Makes every use of the stored problems fail, until `unhide_problems`.
    hide_problems() =>
        "ALTER TABLE problems RENAME TO gone";
    unhide_problems() =>
        "ALTER TABLE gone RENAME TO problems";
    /// As if the probe had last worked this much earlier, and had failed once since.
    fail_probe_since(earlier: i64) =>
        "UPDATE probes SET worked_at = worked_at - {earlier}, failures = 1";
    /// Moves the only span in which a server ran.
    set_uptime(since: i64, until: i64) => "UPDATE uptime SET since = {since}, until = {until}";
    /// Spans of an hour each, with a stop of half a second at the end of each.
    add_hourly_restarts(since: i64, hours: u32) =>
        "WITH RECURSIVE n (i) AS (SELECT CAST(0 AS BIGINT) UNION ALL SELECT i + 1 FROM n WHERE i + 1 < {hours})
         INSERT INTO uptime SELECT {since} + i * 3600000, {since} + i * 3600000 + 3599500 FROM n";
    set_store_check(at: i64) => "UPDATE state SET checked_at = {at}";
    /// What a server writes first when it starts.
    begin_uptime(at: i64) => "UPDATE state SET checked_at = {at}; INSERT INTO uptime VALUES ({at}, {at})";

    put_retention_in_force(retention: i64) => "UPDATE origins SET in_force = {retention}";
    hasten_wanted_retention(by: i64) => "UPDATE origins SET due_at = due_at - {by}";
    want_backup() => "UPDATE state SET backups_wanted = 1";
    /// As a server leaves it that was killed long ago, during a backup.
    abandon_backup() => "UPDATE state SET backup_trying_since = 1";
    /// Makes the store larger, by bytes that do not compress. Only on SQLite.
    add_noise(bytes: u32) => "CREATE TABLE noise AS SELECT randomblob({bytes})";
    claim_format(format: u32) => "INSERT INTO schema_versions VALUES ({format})";

    /// Notes the state that `roll_back` returns to.
    snapshot() =>
        "CREATE TABLE old_leads AS SELECT number FROM leads;
         CREATE TABLE old_servers AS SELECT * FROM servers";
    /// Takes the store back to its `snapshot`, as a standby that lags would be.
    roll_back() =>
        "BEGIN;
         DELETE FROM servers;
         INSERT INTO servers SELECT * FROM old_servers;
         DELETE FROM bodies WHERE lead NOT IN (SELECT number FROM old_leads);
         DELETE FROM leads WHERE number NOT IN (SELECT number FROM old_leads);
         COMMIT";
    /// In a deadlock it is the server that gives way. Only on PostgreSQL.
    drop_all_tables() =>
        "SET deadlock_timeout = '1min'; DROP SCHEMA public CASCADE; CREATE SCHEMA public";
}

impl Site {
    /// Waits until exactly this many deliveries are in `state`.
    pub async fn deliveries_reach(&self, state: &str, count: i64) {
        eventually(&format!("{count} deliveries are {state}"), async || {
            self.deliveries_in(state).await == count
        })
        .await;
    }

    /// How many attempts of the stored leads have these words in their English summary.
    pub async fn attempts_saying(&self, words: &str) -> i64 {
        let mut count = 0;
        for lead in self.json("leads list").await {
            let id = lead["id"].as_str().unwrap();
            let story = self.json(&format!("leads show {id}")).await.remove(0);
            for attempt in story["attempts"].as_array().unwrap() {
                count += i64::from(attempt["summary"].as_str().unwrap().contains(words));
            }
        }
        count
    }

    /// Only on SQLite.
    pub fn last_store_check(&self) -> i64 {
        self.file().value("SELECT checked_at FROM state")
    }

    /// The saved steps of the only delivery. Only on SQLite.
    pub fn progress(&self) -> String {
        self.file().value("SELECT progress FROM deliveries")
    }

    /// The id in each lead's body, and in each kept request's, by their numbers. Only on SQLite.
    pub fn ids_of_leads_and_requests(&self) -> [BTreeMap<i64, String>; 2] {
        let file = self.file();
        [
            "SELECT lead, body FROM bodies",
            "SELECT number, body FROM rejected",
        ]
        .map(|query| {
            let mut statement = file.0.prepare(query).unwrap();
            let rows = statement.query_map([], |row| {
                let body: Value = serde_json::from_slice(&row.get::<_, Vec<u8>>(1)?).unwrap();
                Ok((row.get(0)?, body["id"].as_str().unwrap().to_owned()))
            });
            rows.unwrap().map(Result::unwrap).collect()
        })
    }

    pub async fn age_lead(&self, id: &str, by: i64) {
        let bytes = self.bytes_type();
        self.sql(&format!(
            "UPDATE leads SET received_at = received_at - {by} WHERE id = CAST('{id}' AS {bytes})"
        ))
        .await;
    }

    /// Makes these the times of all the leads that `hold_above` counts for the form `contact`.
    pub async fn set_screened_leads(&self, times: impl IntoIterator<Item = i64>) {
        let bytes = self.bytes_type();
        let mut statements =
            "DELETE FROM leads WHERE number < 0; UPDATE leads SET digest = NULL;".to_owned();
        for (n, at) in (1..).zip(times) {
            statements += &format!(
                "INSERT INTO leads (number, form, id, received_at, state, digest)
                 VALUES (-{n}, 'contact', CAST('-{n}' AS {bytes}), {at}, 'expired', '');"
            );
        }
        self.sql(&statements).await;
    }

    /// Adds leads that wait to be screened.
    pub async fn add_undecided(&self, form: &str, numbers: RangeInclusive<u64>) {
        self.fill(form, numbers, 1, "(undecided)", "pending").await;
    }

    /// Adds leads that `hold_when` holds.
    pub async fn add_held(&self, form: &str, numbers: RangeInclusive<u64>, destination: &str) {
        self.fill(form, numbers, 1, destination, "held").await;
    }

    /// Adds leads of `form` with these numbers. The last comes now, and each other one `apart_ms`
    /// before the next. Each has a delivery to `destination`, in `state`.
    pub async fn fill(
        &self,
        form: &str,
        numbers: RangeInclusive<u64>,
        apart_ms: u64,
        destination: &str,
        state: &str,
    ) {
        let bytes = self.bytes_type();
        let (first, last) = numbers.into_inner();
        let now = now() * 1000;
        let body = lead("NUMBER").replace("Kowalski", "Kowalski NUMBER");
        let search = "jan kowalski jan@example.com +48500600700 https://example.com/kontakt";
        let verdict = match state {
            "held" => "'held', 'match'",
            _ => "'real', NULL",
        };
        self.sql(&format!(
            "BEGIN;
             INSERT INTO origins (form, client, heard_at) VALUES ('{form}', '', {now}) ON CONFLICT DO NOTHING;
             WITH RECURSIVE numbers (n) AS (
                 SELECT CAST({first} AS BIGINT) UNION ALL SELECT n + 1 FROM numbers WHERE n < {last})
             INSERT INTO leads (number, form, id, received_at, decided_at, state, hold)
             SELECT n, '{form}', CAST(CAST(n AS TEXT) AS {bytes}), {now} - ({last} - n) * {apart_ms},
                 {now}, {verdict}
             FROM numbers;
             INSERT INTO bodies (lead, search, body)
             SELECT number, CAST('{search}' AS {bytes}),
                 CAST(replace('{body}', 'NUMBER', CAST(number AS TEXT)) AS {bytes})
             FROM leads WHERE number BETWEEN {first} AND {last};
             INSERT INTO deliveries (lead, form, queued_at, destination, state)
             SELECT number, form, received_at, '{destination}', '{state}'
             FROM leads WHERE number BETWEEN {first} AND {last};
             COMMIT"
        ))
        .await;
        if self.postgres.is_some() {
            self.sql(&format!("SELECT setval('leads_number_seq', {last})"))
                .await;
        }
    }

    /// Replaces the leads with those numbered up to `last`. Each was tried once at `crm`, and every
    /// tenth is still pending. Only on SQLite.
    pub async fn fill_with_tried_leads(&self, last: usize) {
        self.sql("DELETE FROM leads; DELETE FROM bodies; DELETE FROM deliveries; DELETE FROM attempts; DELETE FROM rejected").await;
        self.fill("contact", 1..=last as u64, 1000, "crm", "pending")
            .await;
        self.deliver_nine_in_ten().await;
        self.sql("VACUUM").await;
    }

    /// Gives each delivery one attempt, which has failed for every tenth lead. Only on SQLite.
    pub async fn deliver_nine_in_ten(&self) {
        self.sql(
            "UPDATE deliveries SET attempts = 1, state = iif(lead % 10, 'delivered', 'pending');
             INSERT OR IGNORE INTO attempts (lead, destination, number, at, duration, outcome, summary, reply)
             SELECT lead, destination, 1, queued_at, 1, iif(lead % 10, 'delivered', 'retry'), '', x''
             FROM deliveries",
        )
        .await;
    }

    /// The same for a store in one of the formats 1 to 3, which never change.
    pub async fn fill_earlier_format_with_tried_leads(&self, last: usize) {
        let template = lead("#");
        let at = now() * 1000;
        self.sql(&format!(
            "DELETE FROM leads; DELETE FROM deliveries; DELETE FROM attempts; DELETE FROM rejected;
             WITH RECURSIVE numbers (n) AS (
                 SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < {last})
             INSERT INTO leads (number, form, id, received_at, search, body)
             SELECT n, 'contact', CAST(n AS BLOB), {at} - 1000 * ({last} - n), x'20',
                 CAST(replace('{template}', '#', n) AS BLOB)
             FROM numbers;
             INSERT INTO deliveries (lead, destination, state, queued_at, attempts)
             SELECT number, 'crm', iif(number % 10, 'delivered', 'pending'), received_at, 1
             FROM leads;
             INSERT INTO attempts (lead, destination, number, at, duration, outcome, summary, reply)
             SELECT number, 'crm', 1, received_at, 1, iif(number % 10, 'delivered', 'retry'), '', x''
             FROM leads;
             VACUUM"
        ))
        .await;
    }

    /// Makes the store, which must not exist yet, from its dump in `tests/stores/`.
    pub async fn load_format(&self, format: u32) {
        if self.postgres.is_some() {
            return self.sql(&dump(format, "postgres")).await;
        }
        self.write("data/leads.db", "");
        StoreFile::of_format(&self.path("data/leads.db"), format);
    }

    /// Makes the database refuse the row of this lead.
    pub async fn refuse_id(&self, id: &str) {
        let statement = match self.postgres {
            Some(_) => format!("ALTER TABLE leads ADD CONSTRAINT bad CHECK (id <> '{id}')"),
            None => format!(
                "CREATE TRIGGER bad BEFORE INSERT ON leads WHEN NEW.id = CAST('{id}' AS BLOB)
                 BEGIN SELECT RAISE(ABORT, 'bad'); END"
            ),
        };
        self.sql(&statement).await;
    }

    pub async fn stop_refusing(&self) {
        match self.postgres {
            Some(_) => self.sql("ALTER TABLE leads DROP CONSTRAINT bad").await,
            None => self.sql("DROP TRIGGER bad").await,
        }
    }

    /// Keeps anyone from storing a lead until the result is dropped.
    pub async fn lock_leads(&self) -> Box<dyn Send> {
        if self.postgres.is_some() {
            return Box::new(self.lock("LOCK TABLE leads IN EXCLUSIVE MODE").await);
        }
        let file = self.file();
        file.run("BEGIN IMMEDIATE");
        Box::new(file)
    }

    /// Stops the store's check too, which `lock_leads` lets through once a lead's write has timed
    /// out. Only on PostgreSQL.
    pub async fn lock_commits(&self) -> PgConnection {
        self.lock("LOCK TABLE servers IN EXCLUSIVE MODE").await
    }

    /// Holds up `status` after it has looked for gaps in the uptime. Only on PostgreSQL.
    pub async fn lock_problems(&self) -> PgConnection {
        self.lock("LOCK TABLE problems").await
    }

    /// Holds up `status` after it has counted the queue. Only on PostgreSQL.
    pub async fn lock_destinations(&self) -> PgConnection {
        self.lock("LOCK TABLE destinations").await
    }

    pub async fn lock_one_delivery(&self) -> PgConnection {
        self.lock("SELECT 1 FROM deliveries LIMIT 1 FOR UPDATE")
            .await
    }

    /// Holds up the check of the store and the lanes, but not receiving. Only on PostgreSQL.
    pub async fn lock_all_but_receiving(&self) -> PgConnection {
        self.lock("SELECT * FROM state FOR UPDATE; LOCK TABLE destinations")
            .await
    }

    /// Makes PostgreSQL refuse leads and attempts from a session with other time limits.
    pub async fn require_timeouts(&self, lock: &str, idle: &str) {
        for table in ["leads", "attempts"] {
            self.sql(&format!(
                "ALTER TABLE {table} ADD CHECK (current_setting('lock_timeout') = '{lock}'
                     AND current_setting('idle_in_transaction_session_timeout') = '{idle}')"
            ))
            .await;
        }
    }

    /// Makes a user with the rights that PostgreSQL 15 gives everyone.
    pub async fn url_of_a_stranger(&self) -> String {
        self.sql("CREATE ROLE stranger LOGIN; REVOKE CREATE ON SCHEMA public FROM PUBLIC")
            .await;
        self.postgres
            .as_ref()
            .unwrap()
            .url()
            .replace("test@", "stranger@")
    }

    pub async fn configure_postgres(&self, setting: &str, value: &str) {
        self.sql(&format!("ALTER SYSTEM SET {setting} = '{value}'"))
            .await;
        self.sql("SELECT pg_reload_conf()").await;
    }

    /// The store, when it is SQLite.
    pub fn file(&self) -> StoreFile {
        StoreFile::open(&self.path("data/leads.db"))
    }

    /// Public only for the benchmark. A test uses a fixture.
    pub async fn sql(&self, statements: &str) {
        let Some(postgres) = &self.postgres else {
            return self.file().run(statements);
        };
        let mut connection = PgConnection::connect(&postgres.url()).await.unwrap();
        sqlx::raw_sql(AssertSqlSafe(statements))
            .execute(&mut connection)
            .await
            .unwrap();
    }

    /// Public only for the benchmark. A test uses a fixture.
    pub async fn count(&self, from: &str) -> i64 {
        let query = format!("SELECT COUNT(*) FROM {from}");
        let Some(postgres) = &self.postgres else {
            return self.file().value(&query);
        };
        let mut connection = PgConnection::connect(&postgres.url()).await.unwrap();
        sqlx::query_scalar(AssertSqlSafe(query))
            .fetch_one(&mut connection)
            .await
            .unwrap()
    }

    /// Holds PostgreSQL's locks of these statements until the result is dropped.
    async fn lock(&self, statements: &str) -> PgConnection {
        let url = self.postgres.as_ref().unwrap().url();
        let mut connection = PgConnection::connect(&url).await.unwrap();
        let lock = sqlx::raw_sql(AssertSqlSafe(format!("BEGIN; {statements}")));
        lock.execute(&mut connection).await.unwrap();
        connection
    }

    fn bytes_type(&self) -> &'static str {
        match self.postgres {
            Some(_) => "BYTEA",
            None => "BLOB",
        }
    }
}

/// A SQLite store or a copy of one, read without the receiver's help.
pub struct StoreFile(Sqlite);

impl StoreFile {
    pub fn open(path: &Path) -> Self {
        let connection = Sqlite::open(path).unwrap();
        connection.busy_timeout(Duration::from_mins(1)).unwrap();
        Self(connection)
    }

    /// Writes a new file from its dump in `tests/stores/`.
    pub fn of_format(path: &Path, format: u32) {
        Self::open(path).run(&dump(format, "sqlite"));
    }

    /// Writes a database of some other program, in which a table has a familiar name.
    pub fn of_another_program(path: &Path) {
        Self::open(path).run("CREATE TABLE leads (id)");
    }

    pub fn claim_format(&self, format: u32) {
        self.run(&format!("INSERT INTO schema_versions VALUES ({format})"));
    }

    pub fn is_whole(&self) -> bool {
        self.value::<String>("PRAGMA integrity_check") == "ok"
    }

    pub fn leads_stored(&self) -> i64 {
        self.value("SELECT COUNT(*) FROM bodies")
    }

    /// Holds a read transaction, which keeps the log from being emptied, until it is dropped.
    pub fn keep_reading(self) -> Self {
        self.run("BEGIN");
        self.leads_stored();
        self
    }

    /// The ids, which must be numbers, of the leads of every other form.
    pub fn ids_outside(&self, [form, other]: [&str; 2]) -> Vec<u32> {
        self.values(&format!(
            "SELECT CAST(id AS INTEGER) FROM leads WHERE form NOT IN ('{form}', '{other}')"
        ))
    }

    /// How many of the copy's leads are absent here, or have another body.
    pub fn leads_lacking_from(self, copy: &Path) -> i64 {
        let path = copy.to_str().unwrap();
        self.0.execute("ATTACH ?1 AS copy", [path]).unwrap();
        self.value(
            "SELECT COUNT(*) FROM copy.leads AS old WHERE NOT EXISTS (
                 SELECT 1 FROM main.leads AS new WHERE form = old.form AND id = old.id
                     AND (SELECT body FROM main.bodies WHERE lead = new.number)
                         IS (SELECT body FROM copy.bodies WHERE lead = old.number))",
        )
    }

    /// The name of every table and index.
    pub fn parts(&self) -> Vec<String> {
        self.values("SELECT name FROM sqlite_schema WHERE rootpage > 0 ORDER BY name")
    }

    /// Where in the file the first page of a table or an index begins.
    pub fn offset_of(&self, part: &str) -> u32 {
        self.value(&format!(
            "SELECT (rootpage - 1) * page_size FROM sqlite_schema, pragma_page_size
             WHERE name = '{part}'"
        ))
    }

    /// The leaf pages of a table or an index in their order, each with its number of rows.
    pub fn leaves(&self, part: &str) -> Vec<(usize, usize)> {
        let column = |column: &str| {
            let values = self.values::<u32>(&format!(
                "SELECT {column} FROM dbstat WHERE name = '{part}' AND pagetype = 'leaf' ORDER BY path"
            ));
            values.into_iter().map(|value| value as usize)
        };
        column("pageno").zip(column("ncell")).collect()
    }

    fn run(&self, statements: &str) {
        self.0.execute_batch(statements).unwrap();
    }

    fn value<T: FromSql>(&self, query: &str) -> T {
        self.0.query_one(query, [], |row| row.get(0)).unwrap()
    }

    fn values<T: FromSql>(&self, query: &str) -> Vec<T> {
        let mut statement = self.0.prepare(query).unwrap();
        let rows = statement.query_map([], |row| row.get(0)).unwrap();
        rows.map(Result::unwrap).collect()
    }
}

fn dump(format: u32, database: &str) -> String {
    let path = project_file(&format!("tests/stores/{format}.{database}.sql"));
    fs::read_to_string(path).unwrap()
}
