## Deliveries

state-pending = pending
state-delivered = delivered
state-skipped = skipped
state-failed = failed
state-held = held
state-cancelled = cancelled
outcome-retry = to be retried
wait-running = Being sent now.
wait-queued = Waiting its turn.
wait-paused = The destination has `paused = true`.
wait-removed = The destination is not configured.
wait-broken = The destination's settings have a mistake.
wait-undecided = Its destinations are not chosen yet; if this lasts, its form has a mistake or is gone.
wait-asked = The destination asked for a pause.
wait-failing = The destination is failing: { $detail }.
wait-error = { $detail }.
next-try = Next try at { $time }.
next-try-soon = Next try as soon as the destination is free.
no-next-try = It will not be tried again by itself.
