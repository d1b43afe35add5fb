-- The tables whose types differ between the databases. 4.common.sql fills them.

ALTER TABLE leads RENAME TO old_leads;
ALTER TABLE deliveries RENAME TO old_deliveries;

-- state is real, held or junk while the lead is stored. An expired or erased lead keeps its row and
-- nothing else, so that its id stays a duplicate: for dedupe_ttl after forget_from, or for good.
-- is_added is set if a person entered it.
-- decided_at is when it was last held, released or marked as junk.
-- digest is of the fields of a lead that the rules for holding have seen, and hold is why they held it.
-- unrouted_at is set while every destination has skipped it.
CREATE TABLE leads (
    number      INTEGER PRIMARY KEY AUTOINCREMENT,
    form        TEXT NOT NULL,
    client      TEXT,
    id          BLOB NOT NULL,
    received_at INTEGER NOT NULL,
    state       TEXT NOT NULL DEFAULT 'real',
    is_test     INTEGER NOT NULL DEFAULT 0,
    is_added    INTEGER NOT NULL DEFAULT 0,
    decided_at  INTEGER,
    hold        TEXT,
    digest      TEXT,
    unrouted_at INTEGER,
    forget_from INTEGER,
    UNIQUE (form, id)
);
INSERT INTO sqlite_sequence (name, seq)
SELECT 'leads', COALESCE(MAX(seq), 0) FROM sqlite_sequence WHERE name = 'old_leads';

-- search is the body's values as a search looks for them.
CREATE TABLE bodies (
    lead   INTEGER PRIMARY KEY,
    search BLOB,
    body   BLOB NOT NULL
);

-- form and client are the lead's, so that the queue is counted from an index alone.
-- next_at is 0 before the first attempt, and the end of the lease while lease_token is set.
-- A retry or a resend starts the backoff afresh, from attempts_before. round counts resends.
-- progress holds the steps that a destination has finished. error is a phrase.
-- cancelled_as_junk says that releasing the lead queues this delivery again.
CREATE TABLE deliveries (
    lead              INTEGER NOT NULL,
    destination       TEXT NOT NULL,
    form              TEXT NOT NULL,
    client            TEXT,
    state             TEXT NOT NULL DEFAULT 'pending',
    queued_at         INTEGER NOT NULL,
    -- When the lead began to wait, if that was before queued_at: as a kept request, or undecided.
    waiting_since     INTEGER,
    next_at           INTEGER NOT NULL DEFAULT 0,
    lease_token       INTEGER,
    ended_at          INTEGER,
    attempts          INTEGER NOT NULL DEFAULT 0,
    attempts_before   INTEGER NOT NULL DEFAULT 0,
    round             INTEGER NOT NULL DEFAULT 0,
    cancelled_as_junk INTEGER NOT NULL DEFAULT 0,
    progress          TEXT,
    error             TEXT,
    PRIMARY KEY (lead, destination)
) WITHOUT ROWID;

-- Format 1 had no folded text, so there search is NULL until the program fills it in.
INSERT INTO bodies (lead, search, body)
SELECT number, CAST(search || folded AS BLOB), body FROM old_leads WHERE body IS NOT NULL;

-- The old tables' pages are freed with their text in them, so the file needs a scrub.
UPDATE heartbeat SET unscrubbed = 1 WHERE EXISTS (SELECT 1 FROM bodies);
