-- The same as in 2.sqlite.sql, which explains it.

CREATE TABLE missed (
    form TEXT NOT NULL,
    id   BYTEA NOT NULL,
    at   BIGINT NOT NULL,
    PRIMARY KEY (form, id)
);

ALTER TABLE leads ADD COLUMN folded BYTEA;
