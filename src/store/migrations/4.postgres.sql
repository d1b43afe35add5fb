-- The same as in 4.sqlite.sql, which explains it.

-- A replica of an earlier release may be running. After this it can write nothing that would not be
-- carried over, and after the commit its statements fail. Its transactions begin with these tables.
LOCK TABLE marks, forms, deliveries, leads, attempts, rejected, screenings, junk, skips, first_clients,
    retentions, expiries, destinations, heartbeat, journals, problems, newer_problems, alert_book,
    probe_key, reports IN ACCESS EXCLUSIVE MODE;

ALTER TABLE leads RENAME TO old_leads;
ALTER TABLE deliveries RENAME TO old_deliveries;
ALTER INDEX leads_pkey RENAME TO old_leads_pkey;
ALTER INDEX leads_form_id_key RENAME TO old_leads_form_id_key;
ALTER INDEX deliveries_pkey RENAME TO old_deliveries_pkey;

CREATE TABLE leads (
    number      BIGINT PRIMARY KEY DEFAULT nextval('leads_number_seq'),
    form        TEXT NOT NULL,
    client      TEXT,
    id          BYTEA NOT NULL,
    received_at BIGINT NOT NULL,
    state       TEXT NOT NULL DEFAULT 'real',
    is_test     BIGINT NOT NULL DEFAULT 0,
    is_added    BIGINT NOT NULL DEFAULT 0,
    decided_at  BIGINT,
    hold        TEXT,
    digest      TEXT,
    unrouted_at BIGINT,
    forget_from BIGINT,
    UNIQUE (form, id)
);
ALTER SEQUENCE leads_number_seq OWNED BY leads.number;

CREATE TABLE bodies (
    lead   BIGINT PRIMARY KEY,
    search BYTEA,
    body   BYTEA NOT NULL
);

CREATE TABLE deliveries (
    lead              BIGINT NOT NULL,
    destination       TEXT NOT NULL,
    form              TEXT NOT NULL,
    client            TEXT,
    state             TEXT NOT NULL DEFAULT 'pending',
    queued_at         BIGINT NOT NULL,
    -- When the lead began to wait, if that was before queued_at: as a kept request, or undecided.
    waiting_since     BIGINT,
    next_at           BIGINT NOT NULL DEFAULT 0,
    lease_token       BIGINT,
    ended_at          BIGINT,
    attempts          BIGINT NOT NULL DEFAULT 0,
    attempts_before   BIGINT NOT NULL DEFAULT 0,
    round             BIGINT NOT NULL DEFAULT 0,
    cancelled_as_junk BIGINT NOT NULL DEFAULT 0,
    progress          TEXT,
    error             TEXT,
    PRIMARY KEY (lead, destination)
);

INSERT INTO bodies (lead, search, body)
SELECT number, search || folded, body FROM old_leads WHERE body IS NOT NULL;
