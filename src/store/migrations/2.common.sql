-- A replica of version 1 goes on working during an upgrade, so this only adds.

-- Finds the kept requests that expire next without reading their bodies.
CREATE INDEX rejected_by_age ON rejected (received_at);

-- A retry or a resend starts the backoff afresh, from this many attempts.
ALTER TABLE deliveries ADD COLUMN attempts_before BIGINT NOT NULL DEFAULT 0;

-- Set by the first success after last_error.
ALTER TABLE destinations ADD COLUMN recovered_at BIGINT;

-- What a server saw and no other table shows. code names a message, and the rest are its parameters.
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
INSERT INTO problems
SELECT kind, subject, 'earlier', 1, raised_at, raised_at, message, 1 FROM alerts
WHERE kind IN ('secret_rotation', 'rejected_full')
    AND raised_at > (SELECT now FROM clock) - 86400000;



-- Skipped deliveries, for as long as no other destination has taken their lead.
CREATE TABLE skips (
    lead        BIGINT NOT NULL,
    destination TEXT NOT NULL,
    form        TEXT NOT NULL,
    at          BIGINT NOT NULL,
    PRIMARY KEY (lead, destination)
);

-- When some server could receive. A dismissed gap is filled in here too.
CREATE TABLE uptime (
    since BIGINT PRIMARY KEY,
    until BIGINT NOT NULL
);
INSERT INTO uptime SELECT at, at FROM heartbeat WHERE at > 0;

-- One row: who has been told what, as JSON. It takes over from alerts.
CREATE TABLE alert_book (
    version BIGINT PRIMARY KEY,
    book    TEXT
);
INSERT INTO alert_book VALUES (0, NULL);

-- The leads that a form's rules for holding have seen. digest is of the fields, and reason is why the
-- lead was held, if it was.
CREATE TABLE screenings (
    lead   BIGINT PRIMARY KEY,
    form   TEXT NOT NULL,
    at     BIGINT NOT NULL,
    digest TEXT NOT NULL,
    reason TEXT
);
CREATE INDEX screenings_by_digest ON screenings (form, digest, at);
CREATE INDEX screenings_by_time ON screenings (form, at);

-- The confirmations of the last day, by a digest of the address.
CREATE TABLE confirmations (
    destination TEXT NOT NULL,
    digest      TEXT NOT NULL,
    lead        BIGINT NOT NULL,
    round       BIGINT NOT NULL,
    at          BIGINT NOT NULL,
    PRIMARY KEY (destination, digest)
);

-- The number up to which leads have been looked at for a missing folded.
ALTER TABLE heartbeat ADD COLUMN indexed_up_to BIGINT NOT NULL DEFAULT 0;
