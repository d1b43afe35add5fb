PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE schema_versions (version BIGINT PRIMARY KEY);
INSERT INTO schema_versions VALUES(1);
INSERT INTO schema_versions VALUES(2);
CREATE TABLE leads (
    number      INTEGER PRIMARY KEY AUTOINCREMENT,
    form        TEXT NOT NULL,
    id          BLOB NOT NULL,
    received_at INTEGER NOT NULL,
    forget_from INTEGER,
    search      BLOB,
    body        BLOB, folded BLOB,
    UNIQUE (form, id)
);
INSERT INTO leads VALUES(1,'contact',X'64656c697665726564',1798318297808,NULL,X'68747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b740ac58275636a610a',X'7b226964223a2264656c697665726564222c22666f726d4964223a2266222c2263726561746564223a22323032362d30372d31355431303a33303a30302b30303030222c226669656c6473223a7b226e616d65223a22c58175636a61227d2c226d657461223a7b22666f726d2d75726c223a2268747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b74227d7d',X'6c75636a610a');
INSERT INTO leads VALUES(3,'contact',X'6661696c6564',1798318298619,NULL,X'68747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b740ac58275636a610a',X'7b226964223a226661696c6564222c22666f726d4964223a2266222c2263726561746564223a22323032362d30372d31355431303a33303a30302b30303030222c226669656c6473223a7b226e616d65223a22c58175636a61227d2c226d657461223a7b22666f726d2d75726c223a2268747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b74227d7d',X'6c75636a610a');
INSERT INTO leads VALUES(4,'contact',X'70656e64696e67',1798318299025,NULL,X'68747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b740ac58275636a610a',X'7b226964223a2270656e64696e67222c22666f726d4964223a2266222c2263726561746564223a22323032362d30372d31355431303a33303a30302b30303030222c226669656c6473223a7b226e616d65223a22c58175636a61227d2c226d657461223a7b22666f726d2d75726c223a2268747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b74227d7d',X'6c75636a610a');
INSERT INTO leads VALUES(5,'junk',X'68656c64',1798318299836,NULL,X'68747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b740ac5bcc3b3c582c4870a',X'7b226964223a2268656c64222c22666f726d4964223a2266222c2263726561746564223a22323032362d30372d31355431303a33303a30302b30303030222c226669656c6473223a7b226e616d65223a22c5bbc3b3c582c487222c226a756e6b223a747275657d2c226d657461223a7b22666f726d2d75726c223a2268747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b74227d7d',X'7a6f6c630a');
INSERT INTO leads VALUES(6,'junk',X'63616e63656c6c6564',1798318300242,NULL,X'68747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b740ac5bcc3b3c582c4870a',X'7b226964223a2263616e63656c6c6564222c22666f726d4964223a2266222c2263726561746564223a22323032362d30372d31355431303a33303a30302b30303030222c226669656c6473223a7b226e616d65223a22c5bbc3b3c582c487222c226a756e6b223a747275657d2c226d657461223a7b22666f726d2d75726c223a2268747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b74227d7d',X'7a6f6c630a');
INSERT INTO leads VALUES(7,'junk',X'736b6970706564',1798318300648,NULL,X'68747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b740ac5bcc3b3c582c4870a',X'7b226964223a22736b6970706564222c22666f726d4964223a2266222c2263726561746564223a22323032362d30372d31355431303a33303a30302b30303030222c226669656c6473223a7b226e616d65223a22c5bbc3b3c582c487222c226a756e6b223a66616c73657d2c226d657461223a7b22666f726d2d75726c223a2268747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b74227d7d',X'7a6f6c630a');
INSERT INTO leads VALUES(8,'contact',X'657261736564',1798318298214,NULL,NULL,NULL,NULL);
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
    error       TEXT, attempts_before BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (lead, destination)
) WITHOUT ROWID;
INSERT INTO deliveries VALUES(1,'crm','delivered',1798318297810,1798318297844,1,0,NULL,NULL,NULL,0);
INSERT INTO deliveries VALUES(3,'crm','failed',1798318298621,1798318298628,1,0,NULL,NULL,'HTTP 400 Bad Request',0);
INSERT INTO deliveries VALUES(4,'crm','pending',1798318299026,1798318895158,1,0,NULL,NULL,'HTTP 500 Internal Server Error',0);
INSERT INTO deliveries VALUES(5,'crm','held',1798318299841,0,0,0,NULL,NULL,'`hold_when` is true',0);
INSERT INTO deliveries VALUES(6,'crm','cancelled',1798318300247,1798318301531,0,0,NULL,NULL,'`hold_when` is true',0);
INSERT INTO deliveries VALUES(7,'crm','skipped',1798318300652,1798318300655,1,0,NULL,NULL,NULL,0);
CREATE TABLE attempts (
    lead        INTEGER NOT NULL,
    destination TEXT NOT NULL,
    number      INTEGER NOT NULL,
    at          INTEGER NOT NULL,
    duration    INTEGER NOT NULL,
    outcome     TEXT NOT NULL,
    summary     TEXT NOT NULL,
    reply       BLOB NOT NULL,
    PRIMARY KEY (lead, destination, number)
) WITHOUT ROWID;
INSERT INTO attempts VALUES(1,'crm',1,1798318297814,28,'delivered','HTTP 200 OK',X'');
INSERT INTO attempts VALUES(3,'crm',1,1798318298624,3,'failed','HTTP 400 Bad Request',X'');
INSERT INTO attempts VALUES(4,'crm',1,1798318299028,2,'retry','HTTP 500 Internal Server Error',X'');
INSERT INTO attempts VALUES(7,'crm',1,1798318300654,0,'skipped','`when` is false',X'');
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
    body        BLOB NOT NULL,
    UNIQUE (form, digest)
);
INSERT INTO rejected VALUES(1,'contact','contact',X'60c52490e5477c4f38336db690b2d01675aa5cffac53acd859d11ef639d6f9d0',0,143,1798318299430,1,'invalid_signature','no secret matches; copy the current secret from the OctaForms panel',replace('1798318299430 t=1798318299, v1=e53fb2ce9cb750ccb5f6d955d7f5b6fe7dda5094257a80d4af7175ded8e576c1\n','\n',char(10)),X'7b226964223a2272656675736564222c22666f726d4964223a2266222c2263726561746564223a22323032362d30372d31355431303a33303a30302b30303030222c226669656c6473223a7b226e616d65223a22c58175636a61227d2c226d657461223a7b22666f726d2d75726c223a2268747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b74227d7d');
CREATE TABLE forms (
    name      TEXT PRIMARY KEY,
    heard_at  BIGINT NOT NULL,
    retention BIGINT
);
INSERT INTO forms VALUES('contact',1798318298214,NULL);
INSERT INTO forms VALUES('junk',1798318296331,NULL);
CREATE TABLE destinations (
    name          TEXT PRIMARY KEY,
    failing_since BIGINT,
    paused_until  BIGINT,
    last_error    TEXT,
    last_error_at BIGINT,
    nudged        BIGINT NOT NULL DEFAULT 0
, recovered_at BIGINT);
INSERT INTO destinations VALUES('crm',1798318299031,NULL,'HTTP 500 Internal Server Error',1798318299031,0,NULL);
CREATE TABLE refusals (
    bucket  TEXT NOT NULL,
    reason  TEXT NOT NULL,
    count   BIGINT NOT NULL,
    last_at BIGINT NOT NULL,
    PRIMARY KEY (bucket, reason)
);
INSERT INTO refusals VALUES('junk','missing_signature',1,1798318301338);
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
, indexed_up_to BIGINT NOT NULL DEFAULT 0);
INSERT INTO heartbeat VALUES(1798318303587,0,0);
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
    is_loss BIGINT NOT NULL,
    PRIMARY KEY (kind, subject, code)
);
INSERT INTO problems VALUES('requests_refused','junk','refused-lost:missing_signature',1,1798318301053,1798318301053,'',1);
CREATE TABLE skips (
    lead        BIGINT NOT NULL,
    destination TEXT NOT NULL,
    form        TEXT NOT NULL,
    at          BIGINT NOT NULL,
    PRIMARY KEY (lead, destination)
);
INSERT INTO skips VALUES(7,'crm','junk',1798318300655);
CREATE TABLE uptime (
    since BIGINT PRIMARY KEY,
    until BIGINT NOT NULL
);
INSERT INTO uptime VALUES(1798318296327,1798318303587);
CREATE TABLE alert_book (
    version BIGINT PRIMARY KEY,
    book    TEXT
);
INSERT INTO alert_book VALUES(3,'{"tallies":[{"problem":{"kind":"delivery_failed","subject":"crm","parts":[{"code":"failed","count":1,"since":null,"until":null,"detail":"HTTP 500 Internal Server Error","is_loss":false}],"forms":["contact"],"calls_for_alert":true},"is_standing":true,"is_owed":true,"has_reached_someone":false,"awaits_recovery":false,"posted_at":[]},{"problem":{"kind":"requests_refused","subject":"contact","parts":[{"code":"refused-kept:invalid_signature","count":1,"since":null,"until":null,"detail":"","is_loss":false}],"forms":[],"calls_for_alert":true},"is_standing":true,"is_owed":true,"has_reached_someone":false,"awaits_recovery":false,"posted_at":[]},{"problem":{"kind":"requests_refused","subject":"junk","parts":[{"code":"refused-lost:missing_signature","count":1,"since":"2026-12-26T20:51:41.053Z","until":"2026-12-26T20:51:41.053Z","detail":"","is_loss":true}],"forms":[],"calls_for_alert":true},"is_standing":true,"is_owed":true,"has_reached_someone":false,"awaits_recovery":false,"posted_at":[]},{"problem":{"kind":"lead_unrouted","subject":"junk","parts":[{"code":"unrouted","count":1,"since":"2026-12-26T20:51:40.655Z","until":"2026-12-26T20:51:40.655Z","detail":"","is_loss":true}],"forms":[],"calls_for_alert":true},"is_standing":true,"is_owed":true,"has_reached_someone":false,"awaits_recovery":false,"posted_at":[]}],"outboxes":{}}');
CREATE TABLE screenings (
    lead   BIGINT PRIMARY KEY,
    form   TEXT NOT NULL,
    at     BIGINT NOT NULL,
    digest TEXT NOT NULL,
    reason TEXT
);
INSERT INTO screenings VALUES(5,'junk',1798318299836,'e227e3a287ba6549d9e91063375141c96c0aa893e4df2320d934b88040e08fcd','`hold_when` is true');
INSERT INTO screenings VALUES(6,'junk',1798318300242,'e227e3a287ba6549d9e91063375141c96c0aa893e4df2320d934b88040e08fcd','`hold_when` is true');
INSERT INTO screenings VALUES(7,'junk',1798318300648,'a28292eba794a9177b6896db40ef1ea918c2f5f8b4c2b2a83d06021562760e84',NULL);
CREATE TABLE confirmations (
    destination TEXT NOT NULL,
    digest      TEXT NOT NULL,
    lead        BIGINT NOT NULL,
    round       BIGINT NOT NULL,
    at          BIGINT NOT NULL,
    PRIMARY KEY (destination, digest)
);
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('leads',8);
INSERT INTO sqlite_sequence VALUES('rejected',1);
CREATE INDEX leads_by_time ON leads (received_at) WHERE body IS NOT NULL;
CREATE INDEX leads_by_form ON leads (form, received_at) WHERE body IS NOT NULL;
CREATE INDEX leads_to_forget ON leads (forget_from) WHERE forget_from IS NOT NULL;
CREATE INDEX deliveries_by_state ON deliveries (state, destination, due_at, queued_at, lead);
CREATE INDEX rejected_by_bucket ON rejected (bucket, verified, size);
CREATE INDEX rejected_by_age ON rejected (received_at);
CREATE INDEX screenings_by_digest ON screenings (form, digest, at);
CREATE INDEX screenings_by_time ON screenings (form, at);
CREATE VIEW clock AS
SELECT CAST(round((julianday('now') - 2440587.5) * 86400000) AS INTEGER) AS now;
COMMIT;
