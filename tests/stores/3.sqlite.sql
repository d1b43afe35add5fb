PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE schema_versions (version BIGINT PRIMARY KEY);
INSERT INTO schema_versions VALUES(1);
INSERT INTO schema_versions VALUES(2);
INSERT INTO schema_versions VALUES(3);
CREATE TABLE leads (
    number      INTEGER PRIMARY KEY AUTOINCREMENT,
    form        TEXT NOT NULL,
    id          BLOB NOT NULL,
    received_at INTEGER NOT NULL,
    forget_from INTEGER,
    search      BLOB,
    body        BLOB, folded BLOB, client TEXT,
    UNIQUE (form, id)
);
INSERT INTO leads VALUES(1,'contact',X'64656c697665726564',1798260465211,NULL,X'68747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b740ac58275636a610a',X'7b226964223a2264656c697665726564222c22666f726d4964223a2266222c2263726561746564223a22323032362d30372d31355431303a33303a30302b30303030222c226669656c6473223a7b226e616d65223a22c58175636a61227d2c226d657461223a7b22666f726d2d75726c223a2268747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b74227d7d',X'6c75636a610a',NULL);
INSERT INTO leads VALUES(3,'contact',X'6661696c6564',1798260466370,NULL,X'68747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b740ac58275636a610a',X'7b226964223a226661696c6564222c22666f726d4964223a2266222c2263726561746564223a22323032362d30372d31355431303a33303a30302b30303030222c226669656c6473223a7b226e616d65223a22c58175636a61227d2c226d657461223a7b22666f726d2d75726c223a2268747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b74227d7d',X'6c75636a610a',NULL);
INSERT INTO leads VALUES(4,'contact',X'70656e64696e67',1798260466716,NULL,X'68747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b740ac58275636a610a',X'7b226964223a2270656e64696e67222c22666f726d4964223a2266222c2263726561746564223a22323032362d30372d31355431303a33303a30302b30303030222c226669656c6473223a7b226e616d65223a22c58175636a61227d2c226d657461223a7b22666f726d2d75726c223a2268747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b74227d7d',X'6c75636a610a',NULL);
INSERT INTO leads VALUES(5,'junk',X'68656c64',1798260467767,NULL,X'68747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b740ac5bcc3b3c582c4870a',X'7b226964223a2268656c64222c22666f726d4964223a2266222c2263726561746564223a22323032362d30372d31355431303a33303a30302b30303030222c226669656c6473223a7b226e616d65223a22c5bcc3b3c582c487227d2c226d657461223a7b22666f726d2d75726c223a2268747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b74227d7d',X'7a6f6c630a','hotel');
INSERT INTO leads VALUES(6,'junk',X'63616e63656c6c6564',1798260467956,NULL,X'68747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b740ac5bcc3b3c582c4870a',X'7b226964223a2263616e63656c6c6564222c22666f726d4964223a2266222c2263726561746564223a22323032362d30372d31355431303a33303a30302b30303030222c226669656c6473223a7b226e616d65223a22c5bcc3b3c582c487227d2c226d657461223a7b22666f726d2d75726c223a2268747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b74227d7d',X'7a6f6c630a','hotel');
INSERT INTO leads VALUES(7,'junk',X'736b6970706564',1798260468236,NULL,X'68747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b740ac5bcc3b3c582c4870a',X'7b226964223a22736b6970706564222c22666f726d4964223a2266222c2263726561746564223a22323032362d30372d31355431303a33303a30302b30303030222c226669656c6473223a7b226e616d65223a22c5bcc3b3c582c487227d2c226d657461223a7b22666f726d2d75726c223a2268747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b74227d7d',X'7a6f6c630a','hotel');
INSERT INTO leads VALUES(8,'junk',X'6d61726b6564',1798260468584,NULL,X'68747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b740ac5bcc3b3c582c4870a',X'7b226964223a226d61726b6564222c22666f726d4964223a2266222c2263726561746564223a22323032362d30372d31355431303a33303a30302b30303030222c226669656c6473223a7b226e616d65223a22c5bcc3b3c582c487227d2c226d657461223a7b22666f726d2d75726c223a2268747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b74227d7d',X'7a6f6c630a','hotel');
INSERT INTO leads VALUES(9,'contact',X'657261736564',1798260466035,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE deliveries (
    lead        INTEGER NOT NULL,
    destination TEXT NOT NULL,
    state       TEXT NOT NULL DEFAULT 'pending',
    queued_at   INTEGER NOT NULL,
    due_at      INTEGER NOT NULL DEFAULT 0,
    attempts    INTEGER NOT NULL DEFAULT 0,
    round       INTEGER NOT NULL DEFAULT 0,
    claim       INTEGER,
    progress    TEXT,
    error       TEXT, attempts_before BIGINT NOT NULL DEFAULT 0, error_phrase TEXT,
    PRIMARY KEY (lead, destination)
) WITHOUT ROWID;
INSERT INTO deliveries VALUES(1,'crm','delivered',1798260465231,1798260465492,1,0,NULL,NULL,NULL,0,NULL);
INSERT INTO deliveries VALUES(3,'crm','failed',1798260466377,1798260466432,1,0,NULL,NULL,'HTTP 400 Bad Request',0,'{"verbatim":"HTTP 400 Bad Request"}');
INSERT INTO deliveries VALUES(4,'crm','pending',1798260466729,1798261007392,1,0,NULL,NULL,'HTTP 500 Internal Server Error',0,'{"verbatim":"HTTP 500 Internal Server Error"}');
INSERT INTO deliveries VALUES(5,'crm','held',1798260467829,0,0,0,NULL,NULL,'`hold_when` is true',0,NULL);
INSERT INTO deliveries VALUES(6,'crm','cancelled',1798260467988,1798260469308,0,0,NULL,NULL,'`hold_when` is true',0,NULL);
INSERT INTO deliveries VALUES(7,'crm','skipped',1798260468284,1798260468459,1,0,NULL,NULL,NULL,0,NULL);
INSERT INTO deliveries VALUES(8,'crm','skipped',1798260468649,1798260468701,1,0,NULL,NULL,NULL,0,NULL);
CREATE TABLE attempts (
    lead        INTEGER NOT NULL,
    destination TEXT NOT NULL,
    number      INTEGER NOT NULL,
    at          INTEGER NOT NULL,
    duration    INTEGER NOT NULL,
    outcome     TEXT NOT NULL,
    summary     TEXT NOT NULL,
    reply       BLOB NOT NULL, summary_phrase TEXT,
    PRIMARY KEY (lead, destination, number)
) WITHOUT ROWID;
INSERT INTO attempts VALUES(1,'crm',1,1798260465286,203,'delivered','HTTP 200 OK',X'','{"verbatim":"HTTP 200 OK"}');
INSERT INTO attempts VALUES(3,'crm',1,1798260466407,18,'failed','HTTP 400 Bad Request',X'','{"verbatim":"HTTP 400 Bad Request"}');
INSERT INTO attempts VALUES(4,'crm',1,1798260466747,662,'retry','HTTP 500 Internal Server Error',X'','{"verbatim":"HTTP 500 Internal Server Error"}');
INSERT INTO attempts VALUES(7,'crm',1,1798260468443,1,'skipped','`when` is false',X'','{"message":["queue-unwanted",[]]}');
INSERT INTO attempts VALUES(8,'crm',1,1798260468697,0,'skipped','`when` is false',X'','{"message":["queue-unwanted",[]]}');
CREATE TABLE rejected (
    number      INTEGER PRIMARY KEY AUTOINCREMENT,
    form        TEXT NOT NULL,
    bucket      TEXT NOT NULL,
    digest      BLOB NOT NULL,
    verified    INTEGER NOT NULL,
    size        INTEGER NOT NULL,
    received_at INTEGER NOT NULL,
    repeats     INTEGER NOT NULL,
    reason      TEXT NOT NULL,
    cause       TEXT NOT NULL,
    signatures  TEXT NOT NULL,
    body        BLOB NOT NULL, client TEXT, misdirection TEXT,
    UNIQUE (form, digest)
);
INSERT INTO rejected VALUES(1,'contact','contact',X'60c52490e5477c4f38336db690b2d01675aa5cffac53acd859d11ef639d6f9d0',0,143,1798260467526,1,'invalid_signature','no secret matches; copy the current secret from the OctaForms panel',replace('1798260467526 t=1798260467, v1=da1a2dd8713e49c04ce525428154022864a03e654d61d21c7094d8e3c7f76ed9\n','\n',char(10)),X'7b226964223a2272656675736564222c22666f726d4964223a2266222c2263726561746564223a22323032362d30372d31355431303a33303a30302b30303030222c226669656c6473223a7b226e616d65223a22c58175636a61227d2c226d657461223a7b22666f726d2d75726c223a2268747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b74227d7d',NULL,NULL);
CREATE TABLE forms (
    name      TEXT PRIMARY KEY,
    heard_at  BIGINT NOT NULL,
    retention BIGINT
);
INSERT INTO forms VALUES('contact',1798260466035,NULL);
INSERT INTO forms VALUES('junk',1798260464592,NULL);
CREATE TABLE destinations (
    name          TEXT PRIMARY KEY,
    failing_since BIGINT,
    paused_until  BIGINT,
    last_error    TEXT,
    last_error_at BIGINT,
    nudged        BIGINT NOT NULL DEFAULT 0
, recovered_at BIGINT, last_error_phrase TEXT);
INSERT INTO destinations VALUES('crm',1798260467424,NULL,'HTTP 500 Internal Server Error',1798260467424,0,NULL,'{"verbatim":"HTTP 500 Internal Server Error"}');
CREATE TABLE refusals (
    bucket  TEXT NOT NULL,
    reason  TEXT NOT NULL,
    count   BIGINT NOT NULL,
    last_at BIGINT NOT NULL,
    PRIMARY KEY (bucket, reason)
);
INSERT INTO refusals VALUES('junk','missing_signature',1,1798260469132);
CREATE TABLE alerts (
    kind      TEXT NOT NULL,
    subject   TEXT NOT NULL,
    message   TEXT NOT NULL,
    raised_at BIGINT,
    sent_at   BIGINT NOT NULL,
    unsent    BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (kind, subject)
);
CREATE TABLE heartbeat (
    at         BIGINT NOT NULL,
    unscrubbed BIGINT NOT NULL
, indexed_up_to BIGINT NOT NULL DEFAULT 0, erased_at BIGINT, scrub_error TEXT);
INSERT INTO heartbeat VALUES(1798260473918,0,0,NULL,NULL);
CREATE TABLE missed (
    form TEXT NOT NULL,
    id   BLOB NOT NULL,
    at   INTEGER NOT NULL,
    PRIMARY KEY (form, id)
);
CREATE TABLE problems (
    kind    TEXT NOT NULL,
    subject TEXT NOT NULL,
    code    TEXT NOT NULL,
    count   BIGINT NOT NULL,
    since   BIGINT,
    until   BIGINT,
    detail  TEXT NOT NULL,
    is_loss BIGINT NOT NULL, finding TEXT,
    PRIMARY KEY (kind, subject, code)
);
INSERT INTO problems VALUES('requests_refused','junk','refused-lost:missing_signature',1,1798260469132,1798260469132,'the X-OctaForms-Signature header is missing, perhaps stripped by a proxy; have the proxy pass it on',1,'{"refused_lost":"missing_signature"}');
CREATE TABLE skips (
    lead        BIGINT NOT NULL,
    destination TEXT NOT NULL,
    form        TEXT NOT NULL,
    at          BIGINT NOT NULL,
    PRIMARY KEY (lead, destination)
);
INSERT INTO skips VALUES(7,'crm','junk',1798260468461);
CREATE TABLE uptime (
    since BIGINT PRIMARY KEY,
    until BIGINT NOT NULL
);
INSERT INTO uptime VALUES(1798260464431,1798260473908);
CREATE TABLE alert_book (
    version BIGINT PRIMARY KEY,
    book    TEXT
, newer TEXT);
INSERT INTO alert_book VALUES(4,'{"tallies":[{"problem":{"kind":"delivery_failed","subject":"crm","parts":[{"code":"failed","count":1,"since":null,"until":null,"detail":"HTTP 400 Bad Request","is_loss":false,"finding":"{\"failed\":{\"verbatim\":\"HTTP 400 Bad Request\"}}"}],"forms":["contact"],"calls_for_alert":true},"is_standing":true,"is_owed":true,"has_reached_someone":false,"awaits_recovery":false,"posted_at":[]},{"problem":{"kind":"requests_refused","subject":"contact","parts":[{"code":"refused-kept:invalid_signature","count":1,"since":null,"until":null,"detail":"no secret matches; copy the current secret from the OctaForms panel","is_loss":false,"finding":"{\"refused_kept\":\"invalid_signature\"}"}],"forms":["contact"],"calls_for_alert":true},"is_standing":true,"is_owed":true,"has_reached_someone":false,"awaits_recovery":false,"posted_at":[]},{"problem":{"kind":"lead_unrouted","subject":"junk","parts":[{"code":"unrouted","count":2,"since":"2026-12-26T04:47:48.461Z","until":"2026-12-26T04:47:48.701Z","detail":"","is_loss":true,"finding":"\"unrouted\""}],"forms":["junk"],"clients":["hotel"],"calls_for_alert":true},"is_standing":true,"is_owed":true,"has_reached_someone":false,"awaits_recovery":false,"posted_at":[]},{"problem":{"kind":"requests_refused","subject":"junk","parts":[{"code":"refused-lost:missing_signature","count":1,"since":"2026-12-26T04:47:49.132Z","until":"2026-12-26T04:47:49.132Z","detail":"the X-OctaForms-Signature header is missing, perhaps stripped by a proxy; have the proxy pass it on","is_loss":true,"finding":"{\"refused_lost\":\"missing_signature\"}"}],"forms":["junk"],"clients":["hotel"],"calls_for_alert":true},"is_standing":true,"is_owed":true,"has_reached_someone":false,"awaits_recovery":false,"posted_at":[]}],"outboxes":{},"timeline":{"standing":[],"ended":[]}}','{"tallies":[],"outboxes":{},"timeline":{"standing":[{"event":{"ended":{"kind":"delivery_failed","was_loss":false}},"subject":"crm","mark":"2026-12-26T04:47:46.616109577Z","since":"2026-12-26T04:47:46.616109577Z","until":"2026-12-26T04:47:46.616109577Z","count":1,"requests":0},{"event":{"ended":{"kind":"requests_refused","was_loss":false}},"subject":"contact","mark":"2026-12-26T04:47:47.651161727Z","since":"2026-12-26T04:47:47.651161727Z","until":"2026-12-26T04:47:47.651161727Z","count":1,"requests":0},{"event":{"ended":{"kind":"destination_failing","was_loss":false}},"subject":"crm","mark":"2026-12-26T04:47:47.651161727Z","since":"2026-12-26T04:47:47.424Z","until":"2026-12-26T04:47:47.651161727Z","count":0,"requests":0},{"event":{"ended":{"kind":"lead_unrouted","was_loss":true}},"subject":"junk","mark":"2026-12-26T04:47:48.73010013Z","since":"2026-12-26T04:47:48.461Z","until":"2026-12-26T04:47:48.461Z","count":2,"requests":0},{"event":{"ended":{"kind":"requests_refused","was_loss":true}},"subject":"junk","mark":"2026-12-26T04:47:49.802302167Z","since":"2026-12-26T04:47:49.132Z","until":"2026-12-26T04:47:49.132Z","count":1,"requests":0}],"ended":[]}}');
CREATE TABLE screenings (
    lead   BIGINT PRIMARY KEY,
    form   TEXT NOT NULL,
    at     BIGINT NOT NULL,
    digest TEXT NOT NULL,
    reason TEXT
);
INSERT INTO screenings VALUES(5,'junk',1798260467767,'6142c58f30962b31700a3944e96caf74cf272c87181d18ad2dd41279f0a23a9b','`hold_when` is true');
INSERT INTO screenings VALUES(6,'junk',1798260467956,'6142c58f30962b31700a3944e96caf74cf272c87181d18ad2dd41279f0a23a9b','`hold_when` is true');
INSERT INTO screenings VALUES(7,'junk',1798260468236,'6142c58f30962b31700a3944e96caf74cf272c87181d18ad2dd41279f0a23a9b',NULL);
INSERT INTO screenings VALUES(8,'junk',1798260468584,'6142c58f30962b31700a3944e96caf74cf272c87181d18ad2dd41279f0a23a9b',NULL);
CREATE TABLE confirmations (
    destination TEXT NOT NULL,
    digest      TEXT NOT NULL,
    lead        BIGINT NOT NULL,
    round       BIGINT NOT NULL,
    at          BIGINT NOT NULL,
    PRIMARY KEY (destination, digest)
);
CREATE TABLE store_identity (id TEXT NOT NULL);
INSERT INTO store_identity VALUES('9a60b18f60070c95');
CREATE TABLE removed_requests (
    digest BLOB PRIMARY KEY,
    at     INTEGER NOT NULL
);
CREATE TABLE newer_problems (
    kind    TEXT NOT NULL,
    subject TEXT NOT NULL,
    code    TEXT NOT NULL,
    count   BIGINT NOT NULL,
    since   BIGINT,
    until   BIGINT,
    detail  TEXT NOT NULL,
    is_loss BIGINT NOT NULL,
    finding TEXT,
    PRIMARY KEY (kind, subject, code)
);
CREATE TABLE history (
    kind     TEXT NOT NULL,
    subject  TEXT NOT NULL,
    mark     BIGINT NOT NULL,
    since    BIGINT NOT NULL,
    until    BIGINT NOT NULL,
    count    BIGINT NOT NULL,
    requests BIGINT NOT NULL,
    event    TEXT NOT NULL,
    PRIMARY KEY (kind, subject, mark)
);
INSERT INTO history VALUES('erased','leads',1798260469918,1798260469918,1798260469918,1,0,'"erased"');
INSERT INTO history VALUES('report_sent','hotel',1798260470434,1798260470434,1798260470434,0,0,'{"report_sent":{"month":"2026-11"}}');
CREATE TABLE journals (
    writer BIGINT PRIMARY KEY,
    batch  BIGINT NOT NULL
);
INSERT INTO journals VALUES(7067142369624075183,1);
CREATE TABLE probes (
    url       TEXT PRIMARY KEY,
    worked_at BIGINT,
    failures  BIGINT NOT NULL
);
CREATE TABLE probe_key (
    id     BIGINT PRIMARY KEY,
    secret TEXT NOT NULL
);
CREATE TABLE retentions (
    form     TEXT NOT NULL,
    client   TEXT NOT NULL DEFAULT '',
    own      BIGINT,
    in_force BIGINT,
    wanted   BIGINT,
    due_at   BIGINT,
    PRIMARY KEY (form, client)
);
INSERT INTO retentions VALUES('contact','',NULL,NULL,NULL,NULL);
INSERT INTO retentions VALUES('junk','hotel',NULL,NULL,NULL,NULL);
CREATE TABLE first_clients (
    form   TEXT PRIMARY KEY,
    client TEXT NOT NULL,
    since  BIGINT NOT NULL,
    until  BIGINT
);
INSERT INTO first_clients VALUES('junk','hotel',1798260464551,NULL);
CREATE TABLE marks (
    writer      BIGINT PRIMARY KEY,
    commits     BIGINT NOT NULL,
    at          BIGINT NOT NULL,
    lacks_up_to BIGINT NOT NULL DEFAULT 0
);
INSERT INTO marks VALUES(8943033287981499478,13,1798260473910,0);
CREATE TABLE restored_stores (
    id    TEXT PRIMARY KEY,
    at    BIGINT NOT NULL,
    up_to BIGINT NOT NULL
);
CREATE TABLE backups (
    wanted       BIGINT NOT NULL,
    named_at     BIGINT,
    newest_at    BIGINT,
    trying_since BIGINT,
    error        TEXT
);
INSERT INTO backups VALUES(2,NULL,NULL,NULL,NULL);
CREATE TABLE reports (
    client        TEXT NOT NULL,
    month         TEXT NOT NULL,
    sent_at       BIGINT NOT NULL DEFAULT 0,
    claimed_until BIGINT NOT NULL DEFAULT 0,
    progress      TEXT,
    failing_since BIGINT,
    error         TEXT,
    PRIMARY KEY (client, month)
);
INSERT INTO reports VALUES('hotel','2026-12',0,0,NULL,NULL,NULL);
INSERT INTO reports VALUES('hotel','2026-11',1798260470434,0,NULL,NULL,NULL);
CREATE TABLE other_stores (
    id        TEXT PRIMARY KEY,
    copies    BIGINT NOT NULL,
    oldest_at BIGINT NOT NULL,
    newest_at BIGINT NOT NULL,
    found_at  BIGINT NOT NULL,
    dismissed BIGINT NOT NULL DEFAULT 0
);
CREATE TABLE junk (
    lead BIGINT PRIMARY KEY,
    at   BIGINT NOT NULL
);
INSERT INTO junk VALUES(8,1798260469577);
CREATE TABLE expiries (
    form   TEXT NOT NULL,
    client TEXT NOT NULL,
    up_to  BIGINT NOT NULL,
    PRIMARY KEY (form, client)
);
CREATE TABLE edits (count BIGINT NOT NULL);
INSERT INTO edits VALUES(5);
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('leads',9);
INSERT INTO sqlite_sequence VALUES('rejected',1);
CREATE INDEX leads_by_time ON leads (received_at) WHERE body IS NOT NULL;
CREATE INDEX leads_by_form ON leads (form, received_at) WHERE body IS NOT NULL;
CREATE INDEX leads_to_forget ON leads (forget_from) WHERE forget_from IS NOT NULL;
CREATE INDEX deliveries_by_state ON deliveries (state, destination, due_at, queued_at, lead);
CREATE INDEX rejected_by_bucket ON rejected (bucket, verified, size);
CREATE INDEX rejected_by_age ON rejected (received_at);
CREATE INDEX screenings_by_digest ON screenings (form, digest, at);
CREATE INDEX screenings_by_time ON screenings (form, at);
CREATE INDEX leads_by_client ON leads (client, form, received_at) WHERE client IS NOT NULL;
CREATE INDEX screenings_counted ON screenings (form, at)
    WHERE COALESCE(reason, 'more leads came than `hold_above`') = 'more leads came than `hold_above`';
CREATE INDEX rejected_by_cause ON rejected (form, reason, verified, misdirection, received_at);
CREATE VIEW clock AS
SELECT CAST(round((julianday('now') - 2440587.5) * 86400000) AS INTEGER) AS now;
COMMIT;
