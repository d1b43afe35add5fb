-- A replica of version 2 goes on working during an upgrade, so this only adds.

-- The retention that is applied to each form's leads; NULL keeps them. A shorter one is wanted, and
-- takes over at due_at.
CREATE TABLE retentions (
    form     TEXT PRIMARY KEY,
    in_force BIGINT,
    wanted   BIGINT,
    due_at   BIGINT
);

-- While unscrubbed is set: when a lead was last erased, and why the last rebuild failed.
ALTER TABLE heartbeat ADD COLUMN erased_at BIGINT;
ALTER TABLE heartbeat ADD COLUMN scrub_error TEXT;

-- The leads that count towards hold_above, so that a flood of other junk is not read for each.
CREATE INDEX screenings_counted ON screenings (form, at)
    WHERE COALESCE(reason, 'more leads came than `hold_above`') = 'more leads came than `hold_above`';

-- The phrase behind the English text, as JSON. It counts only while it still says that text.
ALTER TABLE attempts ADD COLUMN summary_phrase TEXT;
ALTER TABLE deliveries ADD COLUMN error_phrase TEXT;
ALTER TABLE destinations ADD COLUMN last_error_phrase TEXT;

ALTER TABLE problems ADD COLUMN finding TEXT;
