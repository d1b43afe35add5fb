-- The part of the schema that reads the same on both databases.

CREATE INDEX leads_by_time ON leads (received_at) WHERE body IS NOT NULL;
CREATE INDEX leads_by_form ON leads (form, received_at) WHERE body IS NOT NULL;
CREATE INDEX leads_to_forget ON leads (forget_from) WHERE forget_from IS NOT NULL;
CREATE INDEX deliveries_by_state ON deliveries (state, destination, due_at, queued_at, lead);
CREATE INDEX rejected_by_bucket ON rejected (bucket, verified, size);

-- heard_at is when the form was first configured, or the time of its newest removed lead.
-- retention is the form's own, which still holds for its leads when the form is gone.
CREATE TABLE forms (
    name      TEXT PRIMARY KEY,
    heard_at  BIGINT NOT NULL,
    retention BIGINT
);

-- nudged is set when the operator asks for a retry, so that a worker probes at once.
CREATE TABLE destinations (
    name          TEXT PRIMARY KEY,
    failing_since BIGINT,
    paused_until  BIGINT,
    last_error    TEXT,
    last_error_at BIGINT,
    nudged        BIGINT NOT NULL DEFAULT 0
);

CREATE TABLE refusals (
    bucket  TEXT NOT NULL,
    reason  TEXT NOT NULL,
    count   BIGINT NOT NULL,
    last_at BIGINT NOT NULL,
    PRIMARY KEY (bucket, reason)
);

-- raised_at is NULL once the matter is settled. unsent is set from sent_at until a destination has it.
CREATE TABLE alerts (
    kind      TEXT NOT NULL,
    subject   TEXT NOT NULL,
    message   TEXT NOT NULL,
    raised_at BIGINT,
    sent_at   BIGINT NOT NULL,
    unsent    BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (kind, subject)
);

-- One row. at is written only to find out whether writing works. unscrubbed is set from an erasure
-- until its bytes have left the files.
CREATE TABLE heartbeat (
    at         BIGINT NOT NULL,
    unscrubbed BIGINT NOT NULL
);
INSERT INTO heartbeat VALUES (0, 0);
