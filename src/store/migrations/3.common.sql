-- A replica of version 2 goes on working during an upgrade, so this only adds.

-- Version 2 stops monitoring at a kind of problem that it does not know. So later kinds are recorded
-- here and not in problems, and their alerts are in newer and not in book.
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
ALTER TABLE alert_book ADD COLUMN newer TEXT;

-- Problems that have ended, erasures and removals. The event is JSON.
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

-- The last batch that the store has taken from each process's journal, so that none counts twice.
CREATE TABLE journals (
    writer BIGINT PRIMARY KEY,
    batch  BIGINT NOT NULL
);

-- When each public URL last led to this receiver, and how many probes have failed since.
CREATE TABLE probes (
    url       TEXT PRIMARY KEY,
    worked_at BIGINT,
    failures  BIGINT NOT NULL
);

-- One row: the key by which replicas know each other's probes.
CREATE TABLE probe_key (
    id     BIGINT PRIMARY KEY,
    secret TEXT NOT NULL
);

-- The retention that is applied to the leads that a client, or '' for none, has of a form; NULL keeps
-- them. A shorter one is wanted, and takes over at due_at. own is the form's, as last configured.
CREATE TABLE retentions (
    form     TEXT NOT NULL,
    client   TEXT NOT NULL DEFAULT '',
    own      BIGINT,
    in_force BIGINT,
    wanted   BIGINT,
    due_at   BIGINT,
    PRIMARY KEY (form, client)
);

-- The client that a lead or a kept request arrived under. A removed lead has none.
ALTER TABLE leads ADD COLUMN client TEXT;
ALTER TABLE rejected ADD COLUMN client TEXT;
CREATE INDEX leads_by_client ON leads (client, form, received_at) WHERE client IS NOT NULL;

-- A row that has no client belongs to its form's first, so that none has to be rewritten. If the form
-- has gone back to the main file, that holds only for what came before until.
CREATE TABLE first_clients (
    form   TEXT PRIMARY KEY,
    client TEXT NOT NULL,
    since  BIGINT NOT NULL,
    until  BIGINT
);

-- How many commits each server has made here. It remembers the count, and so notices a store that has
-- gone back in time. lacks_up_to is the count at which it did, until a copy with as many is restored.
CREATE TABLE marks (
    writer      BIGINT PRIMARY KEY,
    commits     BIGINT NOT NULL,
    at          BIGINT NOT NULL,
    lacks_up_to BIGINT NOT NULL DEFAULT 0
);

-- The stores whose copies were restored into this one, and when. up_to is backups.named_at of the
-- newest that was restored: a copy with a later name may have more.
CREATE TABLE restored_stores (
    id    TEXT PRIMARY KEY,
    at    BIGINT NOT NULL,
    up_to BIGINT NOT NULL
);

-- One row, about this store's own backups. wanted counts the changes that cannot wait for the next
-- regular copy. named_at is the latest time that a copy was named after, and newest_at that of the
-- newest one at backup.url. trying_since and error last until a copy is made.
CREATE TABLE backups (
    wanted       BIGINT NOT NULL,
    named_at     BIGINT,
    newest_at    BIGINT,
    trying_since BIGINT,
    error        TEXT
);
INSERT INTO backups (wanted) VALUES (0);

-- Each month, as 2026-11, in which a client has had report_to. sent_at is 0 until its report has gone.
-- A server that is sending it keeps claimed_until ahead. progress says which recipients have it.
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

-- The other stores that have copies at backup.url.
CREATE TABLE other_stores (
    id        TEXT PRIMARY KEY,
    copies    BIGINT NOT NULL,
    oldest_at BIGINT NOT NULL,
    newest_at BIGINT NOT NULL,
    found_at  BIGINT NOT NULL,
    dismissed BIGINT NOT NULL DEFAULT 0
);

-- While unscrubbed is set: when a lead was last erased, and why the last rebuild failed.
ALTER TABLE heartbeat ADD COLUMN erased_at BIGINT;
ALTER TABLE heartbeat ADD COLUMN scrub_error TEXT;

-- The leads that were marked as junk. A mark counts until one of its lead's deliveries is queued
-- after at, so that version 2, which does not know this table, takes it off too.
CREATE TABLE junk (
    lead BIGINT PRIMARY KEY,
    at   BIGINT NOT NULL
);

-- The leads that count towards hold_above, so that a flood of other junk is not read for each.
CREATE INDEX screenings_counted ON screenings (form, at)
    WHERE COALESCE(reason, 'more leads came than `hold_above`') = 'more leads came than `hold_above`';

-- The phrase behind the English text, as JSON. It counts only while it still says that text.
ALTER TABLE attempts ADD COLUMN summary_phrase TEXT;
ALTER TABLE deliveries ADD COLUMN error_phrase TEXT;
ALTER TABLE destinations ADD COLUMN last_error_phrase TEXT;

ALTER TABLE problems ADD COLUMN finding TEXT;

-- As JSON: which other form's secret signed a kept request. The index lists the kept requests' causes
-- without reading past their bodies.
ALTER TABLE rejected ADD COLUMN misdirection TEXT;
CREATE INDEX rejected_by_cause ON rejected (form, reason, verified, misdirection, received_at);

-- When the newest removed lead arrived, of those that retention took from a form and a client, or ''
-- for none. Counts up to then are too low.
CREATE TABLE expiries (
    form   TEXT NOT NULL,
    client TEXT NOT NULL,
    up_to  BIGINT NOT NULL,
    PRIMARY KEY (form, client)
);

-- One row: how often waiting deliveries were changed by something other than the queue's own work,
-- such as a command. A server then counts them again.
CREATE TABLE edits (count BIGINT NOT NULL);
INSERT INTO edits VALUES (0);
