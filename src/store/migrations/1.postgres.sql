-- The same tables as in 1.sqlite.sql, which explains them.

CREATE VIEW clock AS
SELECT CAST(extract(epoch FROM clock_timestamp()) * 1000 AS BIGINT) AS now;

CREATE FUNCTION instr(haystack BYTEA, needle BYTEA) RETURNS INTEGER
LANGUAGE sql IMMUTABLE AS 'SELECT position(needle IN haystack)';

CREATE TABLE leads (
    number      BIGSERIAL PRIMARY KEY,
    form        TEXT NOT NULL,
    id          BYTEA NOT NULL,
    received_at BIGINT NOT NULL,
    forget_from BIGINT,
    search      BYTEA,
    body        BYTEA,
    UNIQUE (form, id)
);

-- SQLite needs no such reference: its one writer cannot queue a lead while another removes it.
CREATE TABLE deliveries (
    lead        BIGINT NOT NULL REFERENCES leads ON DELETE CASCADE,
    destination TEXT NOT NULL,
    state       TEXT NOT NULL DEFAULT 'pending',
    queued_at   BIGINT NOT NULL,
    due_at      BIGINT NOT NULL DEFAULT 0,
    attempts    BIGINT NOT NULL DEFAULT 0,
    round       BIGINT NOT NULL DEFAULT 0,
    claim       BIGINT,
    progress    TEXT,
    error       TEXT,
    PRIMARY KEY (lead, destination)
);

CREATE TABLE attempts (
    lead        BIGINT NOT NULL,
    destination TEXT NOT NULL,
    number      BIGINT NOT NULL,
    at          BIGINT NOT NULL,
    duration    BIGINT NOT NULL,
    outcome     TEXT NOT NULL,
    summary     TEXT NOT NULL,
    reply       BYTEA NOT NULL,
    PRIMARY KEY (lead, destination, number)
);

CREATE TABLE rejected (
    number      BIGSERIAL PRIMARY KEY,
    form        TEXT NOT NULL,
    bucket      TEXT NOT NULL,
    digest      BYTEA NOT NULL,
    verified    BIGINT NOT NULL,
    size        BIGINT NOT NULL,
    received_at BIGINT NOT NULL,
    repeats     BIGINT NOT NULL,
    reason      TEXT NOT NULL,
    cause       TEXT NOT NULL,
    signatures  TEXT NOT NULL,
    body        BYTEA NOT NULL,
    UNIQUE (form, digest)
);
