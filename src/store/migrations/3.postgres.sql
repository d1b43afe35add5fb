-- The same as in 3.sqlite.sql, which explains it.

CREATE TABLE store_identity (id TEXT NOT NULL);
INSERT INTO store_identity VALUES (left(md5(random()::text || clock_timestamp()::text), 16));

CREATE TABLE removed_requests (
    digest BYTEA PRIMARY KEY,
    at     BIGINT NOT NULL
);
