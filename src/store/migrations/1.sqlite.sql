-- Times are milliseconds since 1970. What a visitor typed is bytes. Names are folded to their keys.

-- Leases and pauses go by the database's clock, which all replicas share.
CREATE VIEW clock AS
SELECT CAST(round((julianday('now') - 2440587.5) * 86400000) AS INTEGER) AS now;

-- A row without a body only marks its id as seen: for dedupe_ttl after forget_from, or for good.
CREATE TABLE leads (
    number      INTEGER PRIMARY KEY,
    form        TEXT NOT NULL,
    id          BLOB NOT NULL,
    received_at INTEGER NOT NULL,
    forget_from INTEGER,
    search      BLOB,
    body        BLOB,
    UNIQUE (form, id)
);

-- due_at is 0 before the first attempt, and the end of the lease while claim is set.
-- round counts resends. progress holds the steps that a destination has finished.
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
    error       TEXT,
    PRIMARY KEY (lead, destination)
) WITHOUT ROWID;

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

-- signatures has a line for each header that came with this body: its time of arrival, then itself.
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
