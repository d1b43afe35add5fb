-- Without AUTOINCREMENT, a new lead takes the number of the newest one that was removed. The word
-- changes nothing in the rows, so it is added in place: copying a large table would take minutes.
PRAGMA writable_schema = ON;
UPDATE sqlite_schema
SET sql = replace(sql, 'INTEGER PRIMARY KEY,', 'INTEGER PRIMARY KEY AUTOINCREMENT,')
WHERE type = 'table' AND name = 'leads';
PRAGMA writable_schema = RESET;
INSERT INTO sqlite_sequence (name, seq) SELECT 'leads', COALESCE(MAX(number), 0) FROM leads;

-- What searching needs beyond search. NULL in a lead that version 1 stored, until it is indexed.
ALTER TABLE leads ADD COLUMN folded BLOB;

-- Verified leads that got a 503. A row goes when a later try has been stored.
CREATE TABLE missed (
    form TEXT NOT NULL,
    id   BLOB NOT NULL,
    at   INTEGER NOT NULL,
    PRIMARY KEY (form, id)
);
