-- One row: the name under which this store's backups are kept.
CREATE TABLE store_identity (id TEXT NOT NULL);
INSERT INTO store_identity VALUES (lower(hex(randomblob(8))));

-- The kept requests that were erased or cleared, by their bodies' SHA-256. One that came no later than
-- at does not return from a spool or a backup. A backup may be of any age, so the rows stay; only an
-- operator's command adds one.
CREATE TABLE removed_requests (
    digest BLOB PRIMARY KEY,
    at     INTEGER NOT NULL
);
