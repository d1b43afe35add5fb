-- A replica of version 1 goes on working during an upgrade, so this only adds.

-- Finds the kept requests that expire next without reading their bodies.
CREATE INDEX rejected_by_age ON rejected (received_at);
