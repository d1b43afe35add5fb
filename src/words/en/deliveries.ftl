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
wait-undecided = Its destinations are not chosen yet; if this lasts, its form has a mistake.
wait-form-gone = No form answers to the name `{ $form }`. Add that name to the right form's `aliases`.
wait-asked = The destination asked for a pause.
wait-failing = The destination is failing: { $detail }.
wait-error = { $detail }.
next-try = Next try at { $time }.
next-try-soon = Next try as soon as the destination is free.
no-next-try = It will not be tried again by itself.

## Why a lead is held

hold-match = `hold_when` is true
hold-repeat = it repeats an earlier lead
hold-flood = more leads came than `hold_above`
hold-sibling = it was restored from another installation's copy
hold-damage = its deliveries were lost in a damaged store

## Verdicts, and the leads that wait for a person

verdict-held = held
verdict-junk = junk
left-out = Left out: { $what }.
left-out-held = { leads } held
left-out-tests = { $count } test { $count ->
        [one] lead
       *[other] leads
    }
left-out-junk = { leads } marked as junk
waiting-none = No lead is held or paused.
waiting-held = { leads } held for review.
waiting-held-repeats = { leads } held, including { $repeats } { $repeats ->
        [one] repeat, which needs
       *[other] repeats, which need
    } no review.
waiting-paused = { leads } paused at { $names }.

## What the queue says of an attempt

queue-unwanted = `when` is false
queue-interrupted = interrupted by a shutdown
queue-cut-off = the attempt was cut off: its server stopped or stalled
queue-outcome-unknown = the outcome is unknown: the message may have arrived, so it is not sent again
queue-spared = several leads have failed like this, so the rest wait
queue-given-up = the destination was down until give_up_after
queue-lead-erased = the lead was erased meanwhile
queue-cannot-read = cannot read the lead
queue-cannot-save = cannot save progress
queue-taken-over = the delivery was erased or taken over meanwhile
queue-panicked = the attempt panicked; please report this

## Keeping clients apart

no-client = no client
two-clients = { $first }, { $second }
all-clients = All clients
client-filter = Client
client-is-unknown = there is no client `{ $name }`; a client has the name of its file in `clients/`, without `.toml`
forms-taken = Forms: { $forms }.
forms-taken-of-client = Forms of { $client }: { $forms }.
erase-only-of-clients = Only the leads of these clients were searched: { $clients }.
report-spans-clients = this report would mix the leads of several clients: { $clients }; choose one, or name each with --client
resend-to-another-client = the destination `{ $destination }` belongs to { $owner }, and a lead of the form `{ $form }` belongs to { $client }, so nothing was sent; choose another destination, or narrow the leads with --client
request-of-another-client = it came for the client { $client }, and the form `{ $form }` is not that client's
queue-barred = the destination now belongs to another client than the lead, so nothing was sent; use `leads resend` with another destination, and cancel this delivery
wait-form-taken = The form `{ $form }` no longer belongs to this lead's client. Resend the lead to another destination, and cancel this delivery.
