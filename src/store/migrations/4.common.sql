-- Format 3 worked out a lead's client and verdict whenever it read them. Here that is done one last
-- time, and the results are written down.

CREATE TEMPORARY TABLE hold_keys (english TEXT PRIMARY KEY, hold TEXT NOT NULL);
INSERT INTO hold_keys VALUES
    ('`hold_when` is true', 'match'),
    ('it repeats an earlier lead', 'repeat'),
    ('more leads came than `hold_above`', 'flood'),
    ('its deliveries were lost in a damaged store', 'damage');

-- Every lead that is not real is among these.
CREATE TEMPORARY TABLE verdicts (lead BIGINT PRIMARY KEY, state TEXT NOT NULL, at BIGINT, hold TEXT);
INSERT INTO verdicts
SELECT doubted.lead,
    CASE WHEN COUNT(CASE WHEN state = 'held' THEN 1 END) > 0 THEN 'held'
         WHEN MIN(CASE WHEN state = 'cancelled' AND hold IS NOT NULL THEN 1 ELSE 0 END) = 1
             OR COALESCE(MAX(queued_at), 0) <= MAX(junk.at) THEN 'junk'
         ELSE 'real' END,
    COALESCE(MIN(CASE WHEN state = 'held' THEN queued_at END), MAX(junk.at), MAX(due_at)),
    MAX(CASE WHEN state = 'held' THEN COALESCE(hold, 'damage') END)
FROM (SELECT lead FROM old_deliveries WHERE state IN ('held', 'cancelled')
      UNION SELECT lead FROM junk) AS doubted
LEFT JOIN old_deliveries ON old_deliveries.lead = doubted.lead
LEFT JOIN hold_keys ON english = error
LEFT JOIN junk ON junk.lead = doubted.lead
GROUP BY doubted.lead;

-- A confirmation goes to the visitor, so it does not make a lead routed.
CREATE TEMPORARY TABLE to_visitors AS
SELECT destination FROM confirmations
UNION SELECT destination FROM old_deliveries WHERE progress LIKE '{"handed_over":%';

CREATE TEMPORARY TABLE unrouted (lead BIGINT PRIMARY KEY, at BIGINT NOT NULL);
INSERT INTO unrouted
SELECT lead, MAX(at) FROM skips
WHERE NOT EXISTS (
    SELECT 1 FROM old_deliveries WHERE old_deliveries.lead = skips.lead AND state <> 'skipped'
        AND old_deliveries.destination NOT IN (SELECT destination FROM to_visitors))
GROUP BY lead;

-- Only damage leaves search without a body. Such a lead was not erased.
INSERT INTO leads (number, form, client, id, received_at, state, decided_at, hold, digest, unrouted_at,
                   forget_from)
SELECT number, old_leads.form,
    CASE WHEN body IS NOT NULL THEN COALESCE(old_leads.client, first_clients.client) END,
    id, received_at,
    CASE WHEN body IS NOT NULL OR search IS NOT NULL THEN COALESCE(verdicts.state, 'real')
         WHEN forget_from IS NULL THEN 'erased' ELSE 'expired' END,
    verdicts.at, COALESCE(verdicts.hold, hold_keys.hold), digest, unrouted.at, forget_from
FROM old_leads
LEFT JOIN first_clients ON first_clients.form = old_leads.form AND (until IS NULL OR received_at < until)
LEFT JOIN verdicts ON verdicts.lead = number
LEFT JOIN unrouted ON unrouted.lead = number
LEFT JOIN screenings ON screenings.lead = number
LEFT JOIN hold_keys ON english = reason;

-- A claim that counted no attempt was made ahead, and is dropped. An error that has no phrase, or that
-- release 0.2 wrote over one, stays as text and is shown as a quotation.
INSERT INTO deliveries (lead, destination, form, client, state, queued_at, next_at, lease_token, ended_at,
                        attempts, attempts_before, round, cancelled_as_junk, progress, error)
SELECT old.lead, destination, form, client, old.state, queued_at,
    CASE WHEN old.state = 'pending' AND (claim IS NULL OR attempts > attempts_before) THEN due_at ELSE 0 END,
    CASE WHEN old.state = 'pending' AND attempts > attempts_before THEN claim END,
    CASE WHEN old.state NOT IN ('pending', 'held') THEN due_at END,
    attempts, attempts_before, round,
    CASE WHEN old.state = 'cancelled' AND leads.state <> 'real'
        AND (hold_keys.hold IS NOT NULL OR (leads.state = 'junk' AND due_at >= junk.at))
        AND NOT EXISTS (SELECT 1 FROM attempts WHERE attempts.lead = old.lead
                            AND attempts.destination = old.destination AND outcome = 'delivered')
        THEN 1 ELSE 0 END,
    progress,
    CASE WHEN hold_keys.hold IS NOT NULL THEN '{"message":["hold-' || hold_keys.hold || '",[]]}'
         WHEN error IS NULL OR error_phrase IS NULL THEN error
         WHEN EXISTS (SELECT 1 FROM attempts WHERE attempts.lead = old.lead
                          AND attempts.destination = old.destination AND attempts.number = old.attempts
                          AND summary = error AND summary_phrase IS NULL) THEN error
         ELSE error_phrase END
FROM old_deliveries AS old
JOIN leads ON leads.number = old.lead AND leads.state NOT IN ('expired', 'erased')
LEFT JOIN hold_keys ON english = error
LEFT JOIN junk ON junk.lead = old.lead;

DROP TABLE old_deliveries;
DROP TABLE old_leads;

CREATE INDEX leads_by_time ON leads (received_at) WHERE state IN ('real', 'held', 'junk');
CREATE INDEX leads_by_form ON leads (form, received_at) WHERE state IN ('real', 'held', 'junk');
CREATE INDEX leads_by_client ON leads (client, form, received_at) WHERE client IS NOT NULL;
CREATE INDEX leads_not_real ON leads (state, form, client, hold, decided_at, received_at, number)
    WHERE state = 'held' OR state = 'junk';
CREATE INDEX leads_tests ON leads (received_at) WHERE is_test = 1;
CREATE INDEX leads_unrouted ON leads (form, unrouted_at) WHERE unrouted_at IS NOT NULL;
CREATE INDEX leads_to_forget ON leads (forget_from) WHERE forget_from IS NOT NULL;
CREATE INDEX leads_by_digest ON leads (form, digest, received_at) WHERE digest IS NOT NULL;
-- The leads that count towards hold_above, so that a flood of other junk is not read for each.
CREATE INDEX leads_counted ON leads (form, client, received_at)
    WHERE digest IS NOT NULL AND COALESCE(hold, 'flood') = 'flood';
-- Lanes claim by the first index. Every count, and screening, goes by the second.
CREATE INDEX deliveries_due ON deliveries (destination, next_at, queued_at, lead) WHERE state = 'pending';
CREATE INDEX deliveries_by_state ON deliveries (state, destination, form, client, queued_at, lead, waiting_since);

UPDATE attempts SET summary_phrase = summary WHERE summary_phrase IS NULL;
ALTER TABLE attempts DROP COLUMN summary;
ALTER TABLE attempts RENAME COLUMN summary_phrase TO summary;
-- As JSON: who took or refused the message, and what the destination calls it.
ALTER TABLE attempts ADD COLUMN trace TEXT;

UPDATE destinations SET last_error = COALESCE(last_error_phrase, last_error);
ALTER TABLE destinations DROP COLUMN last_error_phrase;

UPDATE rejected SET client = (
    SELECT client FROM first_clients WHERE first_clients.form = rejected.bucket
        AND (until IS NULL OR received_at < until))
WHERE client IS NULL;
ALTER TABLE rejected DROP COLUMN cause;
-- Its life begins anew each day while there is nobody to tell of its end.
ALTER TABLE rejected ADD COLUMN kept_from BIGINT;
-- The name as its URL had it, of which form is the folded key.
ALTER TABLE rejected ADD COLUMN spelling TEXT;
-- It lists the kept requests' causes without reading past their bodies.
DROP INDEX rejected_by_cause;
CREATE INDEX rejected_by_cause ON rejected (form, reason, verified, misdirection, client, received_at, kept_from);

-- A form's name under one client, or under '' for none. Whatever stores a lead adds its origin.
-- The form's first client has is_first set, and gets the leads that came under none.
-- heard_at is when it was first configured, or the time of its newest removed lead.
-- own is the form's retention as last configured. Once has_retention is set, in_force is applied, and
-- NULL keeps the leads. A shorter one is wanted, and takes over at due_at.
-- expired_up_to is when the newest lead that retention took had arrived.
CREATE TABLE origins (
    form          TEXT NOT NULL,
    client        TEXT NOT NULL,
    is_first      BIGINT NOT NULL DEFAULT 0,
    heard_at      BIGINT NOT NULL,
    own           BIGINT,
    has_retention BIGINT NOT NULL DEFAULT 0,
    in_force      BIGINT,
    wanted        BIGINT,
    due_at        BIGINT,
    expired_up_to BIGINT,
    PRIMARY KEY (form, client)
);
CREATE UNIQUE INDEX origins_first ON origins (form) WHERE is_first = 1;

CREATE TEMPORARY TABLE expired AS
SELECT expiries.form, COALESCE(NULLIF(expiries.client, ''), first_clients.client, '') AS client,
    MAX(up_to) AS up_to
FROM expiries
LEFT JOIN first_clients ON first_clients.form = expiries.form AND (until IS NULL OR up_to < until)
GROUP BY 1, 2;

INSERT INTO origins
SELECT known.form, known.client,
    CASE WHEN first_clients.client = known.client THEN 1 ELSE 0 END,
    COALESCE(heard_at, (SELECT now FROM clock)),
    CASE WHEN retentions.form IS NOT NULL THEN own
         WHEN first_clients.form IS NULL THEN forms.retention END,
    CASE WHEN retentions.form IS NOT NULL THEN 1 ELSE 0 END,
    in_force, wanted, due_at, up_to
FROM (SELECT DISTINCT form, COALESCE(client, '') AS client FROM leads
      WHERE state IN ('real', 'held', 'junk')
      UNION SELECT bucket, COALESCE(client, '') FROM rejected WHERE bucket <> '(unknown)'
      UNION SELECT form, client FROM first_clients
      UNION SELECT form, client FROM retentions
      UNION SELECT form, client FROM expired
      UNION SELECT name, '' FROM forms WHERE name NOT IN (SELECT form FROM first_clients)) AS known
LEFT JOIN forms ON name = known.form
LEFT JOIN first_clients ON first_clients.form = known.form
LEFT JOIN retentions ON retentions.form = known.form AND retentions.client = known.client
LEFT JOIN expired ON expired.form = known.form AND expired.client = known.client;

-- A server counts its commits here and remembers the count, and so notices a store that has gone back
-- in time. lacks_up_to is the count at which it did, until a copy with as many is restored. The store
-- has all of the server's leads up to at. batch is the last that the store has taken from its journal.
CREATE TABLE servers (
    id          BIGINT PRIMARY KEY,
    commits     BIGINT NOT NULL DEFAULT 0,
    at          BIGINT NOT NULL DEFAULT 0,
    lacks_up_to BIGINT NOT NULL DEFAULT 0,
    batch       BIGINT NOT NULL DEFAULT -1
);
INSERT INTO servers (id, commits, at, lacks_up_to) SELECT writer, commits, at, lacks_up_to FROM marks;
INSERT INTO servers (id, batch) SELECT writer, batch FROM journals WHERE TRUE ON CONFLICT DO NOTHING;

-- Other stores: the copies that each has at backup.url, and whether one was restored into this store.
-- restored_number and restored_up_to are from the name of that copy. One with a later name may have more.
CREATE TABLE stores (
    id             TEXT PRIMARY KEY,
    copies         BIGINT NOT NULL DEFAULT 0,
    oldest_at      BIGINT,
    newest_at      BIGINT,
    newest_number  BIGINT NOT NULL DEFAULT 0,
    found_at       BIGINT,
    dismissed      BIGINT NOT NULL DEFAULT 0,
    restored_at    BIGINT,
    restored_up_to BIGINT,
    restored_number BIGINT NOT NULL DEFAULT 0,
    -- It is another installation. Only its copies up to the restored one are ours.
    is_sibling     BIGINT NOT NULL DEFAULT 0,
    -- It is a later state of this store, so the deliveries queued before this time wait for its restore.
    holds_before   BIGINT
);
INSERT INTO stores (id, copies, oldest_at, newest_at, found_at, dismissed)
SELECT id, copies, oldest_at, newest_at, found_at, dismissed FROM other_stores;
INSERT INTO stores (id, restored_at, restored_up_to) SELECT id, at, up_to FROM restored_stores WHERE TRUE
ON CONFLICT (id) DO UPDATE SET restored_at = excluded.restored_at, restored_up_to = excluded.restored_up_to;

-- One row, about the store itself.
CREATE TABLE state (
    -- The name under which its backups are kept.
    id                  TEXT NOT NULL,
    -- A server writes this to find out whether writing works.
    checked_at          BIGINT NOT NULL,
    -- Set from a deletion until its bytes have left SQLite's files; erased_at, if it was an erasure.
    unscrubbed          BIGINT NOT NULL,
    erased_at           BIGINT,
    scrub_error         TEXT,
    -- How many changes cannot wait for the next regular copy.
    backups_wanted      BIGINT NOT NULL,
    -- The latest time that a copy was named after, and that of the newest one at backup.url.
    backup_named_at     BIGINT,
    backup_newest_at    BIGINT,
    -- These two last until a copy is made.
    backup_trying_since BIGINT,
    backup_error        TEXT,
    -- Replicas know each other's probes by this.
    probe_key           TEXT,
    -- It grows with each change of what was told, so that replicas send each alert once.
    ledger_version      BIGINT NOT NULL,
    -- Set once the copies at backup.url have been listed.
    backups_listed      BIGINT NOT NULL,
    -- The number of the last copy that was begun.
    backup_number       BIGINT NOT NULL,
    -- The last time at which a server trusted its clock. A new store assumes it, until it is proven.
    trusted_at          BIGINT,
    clock_is_proven     BIGINT NOT NULL
);
INSERT INTO state
SELECT id, at, unscrubbed, erased_at, scrub_error, wanted, named_at, newest_at, trying_since, error,
    (SELECT secret FROM probe_key), 0, 0, 0, NULL, 0
FROM store_identity, heartbeat, backups;
UPDATE state SET trusted_at = COALESCE(NULLIF(checked_at, 0), (SELECT MAX(received_at) FROM leads));
UPDATE state SET clock_is_proven = 1 WHERE trusted_at IS NOT NULL;

UPDATE state SET backups_listed = 1 WHERE backup_named_at IS NOT NULL;

-- From the first listing of backup.url, to the last check of a server that had run since the last listing.
ALTER TABLE state ADD COLUMN watched_since BIGINT;
ALTER TABLE state ADD COLUMN watched_until BIGINT;

-- Every client that has had a file. The other tables' client is a row's stored_as. forms has spaces between.
CREATE TABLE clients (
    name          TEXT NOT NULL,
    since         BIGINT NOT NULL,
    until         BIGINT,
    stored_as     TEXT NOT NULL,
    is_joined     BIGINT NOT NULL,
    forms         TEXT NOT NULL,
    successor     TEXT,
    is_kept_apart BIGINT NOT NULL,
    is_copied     BIGINT NOT NULL,
    PRIMARY KEY (name, since)
);
-- Two that have shared a form were two clients in format 3, and stay so.
INSERT INTO clients
SELECT client, 0, NULL, client, 0, string_agg(form, ' '), NULL,
    MAX(CASE WHEN EXISTS (SELECT 1 FROM origins AS other
                          WHERE other.form = origins.form AND other.client NOT IN ('', origins.client))
        THEN 1 ELSE 0 END), 0
FROM origins WHERE client <> '' GROUP BY client;

-- An erased request is never kept again. One that was only cleared is, if it is sent again.
ALTER TABLE removed_requests ADD COLUMN is_erased BIGINT NOT NULL DEFAULT 0;

-- Why the last probe failed, so that all replicas show one problem, and when it was sent.
ALTER TABLE probes ADD COLUMN failure TEXT;
ALTER TABLE probes ADD COLUMN probed_at BIGINT;

-- The program fills these two from the old tables, and then drops those.
CREATE TEMPORARY TABLE old_problems AS
SELECT kind, subject, code, count, since, until, detail, is_loss, finding FROM problems
UNION ALL SELECT kind, subject, code, count, since, until, detail, is_loss, finding FROM newer_problems;
DROP TABLE problems;

-- What a server saw and no other table shows. Occurrences of a finding with one code add up.
CREATE TABLE problems (
    kind    TEXT NOT NULL,
    subject TEXT NOT NULL,
    code    TEXT NOT NULL,
    finding TEXT NOT NULL,
    count   BIGINT NOT NULL,
    since   BIGINT,
    until   BIGINT,
    is_loss BIGINT NOT NULL,
    -- Of a failed reload: when its replica last showed that it runs.
    seen_at BIGINT,
    PRIMARY KEY (kind, subject, code)
);

-- A problem from its start to its end, or something that was done. Those that are over are the history.
-- told is what people have been told of it, and is NULL once that no longer matters.
CREATE TABLE incidents (
    kind       TEXT NOT NULL,
    subject    TEXT NOT NULL,
    noticed_at BIGINT NOT NULL,
    since      BIGINT NOT NULL,
    until      BIGINT NOT NULL,
    count      BIGINT NOT NULL,
    requests   BIGINT NOT NULL,
    event      TEXT NOT NULL,
    forms      TEXT NOT NULL,
    clients    TEXT NOT NULL,
    is_over    BIGINT NOT NULL,
    outcome    TEXT,
    told       TEXT,
    PRIMARY KEY (kind, subject, noticed_at)
);
CREATE INDEX incidents_followed ON incidents (noticed_at) WHERE told IS NOT NULL;
INSERT INTO incidents (kind, subject, noticed_at, since, until, count, requests, event, forms, clients, is_over)
SELECT kind, subject, mark, since, until, count, requests, event, '[]', '[]', 1 FROM history;
DROP TABLE history;

-- When leads or requests that made a problem last went in each way. Their rows no longer show it.
CREATE TABLE endings (
    kind    TEXT NOT NULL,
    subject TEXT NOT NULL,
    outcome TEXT NOT NULL,
    at      BIGINT NOT NULL,
    PRIMARY KEY (kind, subject, outcome)
);

-- The alerts that each destination has yet to get.
CREATE TABLE outbox (
    destination TEXT PRIMARY KEY,
    alerts      TEXT NOT NULL
);

DROP TABLE hold_keys;
DROP TABLE verdicts;
DROP TABLE to_visitors;
DROP TABLE unrouted;
DROP TABLE expired;
DROP TABLE screenings;
DROP TABLE junk;
DROP TABLE skips;
DROP TABLE first_clients;
DROP TABLE forms;
DROP TABLE retentions;
DROP TABLE expiries;
DROP TABLE marks;
DROP TABLE journals;
DROP TABLE other_stores;
DROP TABLE restored_stores;
DROP TABLE store_identity;
DROP TABLE heartbeat;
DROP TABLE backups;
DROP TABLE probe_key;
DROP TABLE newer_problems;
DROP TABLE edits;
