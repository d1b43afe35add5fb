## Counts

hours = { $count } h
days = { $count } days
leads = { $count } { $count ->
        [one] lead
       *[other] leads
    }
deliveries = { $count } { $count ->
        [one] delivery
       *[other] deliveries
    }
requests = { $count } { $count ->
        [one] request
       *[other] requests
    }
yes = yes
no = no

## Messages about leads

new-lead = New lead
callback = Callback request
form = Form
time = Time
page = Page
source = Source
direct = direct
other-fields = Other fields
open-in-panel = Open in OctaForms
alert = Alert: { $kind } ({ $subject })
alerts = { $count } alerts from octaforms-receiver

## Kinds of problem

kind-store_unavailable = store unavailable
kind-store_damaged = store damaged
kind-store_replaced = store replaced
kind-receiver_was_down = receiver was down
kind-alerts_failing = alerts failing
kind-reload_failed = reload failed
kind-config_mistake = configuration mistake
kind-leads_spooled = leads spooled
kind-spool_damaged = spool damaged
kind-retention_shortened = retention shortened
kind-erasure_unfinished = erasure unfinished
kind-requests_refused = requests refused
kind-rejected_full = rejected full
kind-rejected_expiring = kept requests expiring
kind-rejected_expired = kept requests expired
kind-delivery_failed = delivery failed
kind-destination_failing = destination failing
kind-destination_removed = destination removed
kind-destination_backlog = destination backlog
kind-lead_unrouted = lead unrouted
kind-recipient_refused = recipient refused
kind-leads_held = leads held
kind-secret_rotation = secret rotation
kind-form_silent = form silent
kind-destination_recovered = destination recovered

## Problems: what happened, and what to do

store-cannot-write = The store cannot write: { $detail }. Leads wait in the spool, or without one
    get 503. Check the disk or the database.
store-cannot-be-read = The store cannot be read: { $detail }. Check the disk or the database.
no-server = No server has written to the store for { $span }: none is running, or it cannot write.
store-damaged = The database is damaged ({ $detail }), so deliveries may be stuck. Recover it as
    “A damaged store” in the manual describes.
store-replaced = The database file was deleted, replaced or emptied; this was noticed at { $until }.
    Receiving goes on in the file that is there now. Restore a backup, or look up the earlier leads
    in the OctaForms panel.
spool-replaced = The spool's folder was deleted or replaced while it held leads, before { $until }.
    Look them up in the OctaForms panel.
was-down = No server was receiving from { $since } to { $until }. Look up that time in the OctaForms
    panel, for all forms.
alerts-failing = Alerts to { $subject } have been failing since { $since }: { $detail }. Mend that
    destination.
reload-failed = The new configuration was not applied: { $detail }.
mistake-form_refuses = { $detail }. Unless the server still has this form's earlier settings, its
    requests get 503, and are kept until it is mended.
mistake-form_waits = { $detail }. Unless the server still has this form's earlier settings, its leads
    are stored and wait until it is mended.
mistake-destination_waits = { $detail }. Unless the server still has this destination's earlier
    settings, its deliveries wait until it is mended.
mistake-account_waits = { $detail }. Destinations that use this account wait until it is mended.
recipient-refused = { $detail } was refused as a recipient of { $subject }, and missed { $count }
    { $count ->
        [one] message
       *[other] messages
    } between { $since } and { $until }; the others got them. Correct or remove it.
held = Form { $subject } has { leads } held, because more came in an hour than `hold_above`. Look at
    them with `leads list --state held`, then release, cancel or erase them.
spooled = The spool at { $detail } has { leads } waiting for the store, the oldest for { $span }.
    Keep that folder; it drains by itself once the store takes them.
spool-unreadable = The spool cannot be read: { $detail }.
spool-damaged = The spool at { $detail } has { $count } unreadable { $count ->
        [one] record
       *[other] records
    } from about { $since }. Look up that time in the OctaForms panel, then delete the `*.damaged`
    files.
retention-shortened = The retention of form { $subject } is now { $detail }, so { leads } will be removed
    for good at { $until }. If that is a mistake, put the old `retention` back before then.
erasure-unfinished = The text of erased or expired leads is still in the database's files: { $detail }.
    Free some disk space, or stop the program that is reading the database. The server keeps trying.
refused-kept = Form { $subject } has { $count } refused { $count ->
        [one] request
       *[other] requests
    } kept, and each may be a lead: { $cause }.
refused-lost = Form { $subject } refused { requests } for good between { $since } and { $until }:
    { $cause }. Look up that time in the OctaForms panel.
missed = Form { $subject } could not store { leads } between { $since } and { $until }, and answered
    503. Look up that time in the OctaForms panel.
rejected-full = Too many unverified requests came for form { $subject }, so { $count } were dropped
    between { $since } and { $until }, and cannot be recovered. Correct the secret, and look up that
    time in the OctaForms panel.
expiring = Form { $subject } has { requests } kept that will start to expire at { $until }. Mend the
    cause, accept them or remove them before then.
expired-genuine = Form { $subject } has lost { requests } with a genuine signature to expiry. Look up
    { $since } to { $until } in the OctaForms panel.
expired-unverified = Form { $subject } has lost { requests }, unverified, to expiry. Look up { $since }
    to { $until } in the OctaForms panel.
failed = Destination { $subject } has { $count } failed { $count ->
        [one] delivery
       *[other] deliveries
    }; the last error was: { $detail }. The leads are kept. Mend the cause and run
    `deliveries retry`, or give up with `deliveries cancel`.
failing = Destination { $subject } has been failing for { $span }: { $detail }. Its leads are waiting.
recovered = Destination { $subject } works again.
removed = Destination { $subject } is not configured but has { $count } pending { $count ->
        [one] delivery
       *[other] deliveries
    }. Add it back to deliver them, or run `deliveries cancel`.
backlog = Destination { $subject } has { deliveries } waiting, the oldest for { $span }. See why with
    `deliveries list`, send fewer leads there, or run `deliveries cancel`.
unrouted = Every destination skipped { leads } of form { $subject }, so nobody got them. Correct `when`
    and run `leads resend`. Adding `log` to the form's `deliver_to` declares this intended.
rotation = A secret rotation is under way for form { $subject }: one of two signatures matches no
    configured secret. The new secret must be in place before the old one lapses.
silent = Form { $subject } has had no lead for { $span }. Check the site and the webhook in the panel.
earlier = { $detail }
of-forms = { $count ->
        [one] Form
       *[other] Forms
    }: { $detail }.
to-dismiss = When that is done: `{ $detail }`.
is-over = This is over now.

## Why a request was refused

cause-missing_signature = the X-OctaForms-Signature header is missing, perhaps stripped by a proxy;
    have the proxy pass it on
cause-stale_timestamp = the timestamp is outside the tolerance and no secret matches; check this clock
    and the secret
cause-stale_but_signed = it is correctly signed, but too old or too new; set the clock, then take it in
    with `rejected accept`
cause-clock_ahead = it is correctly signed, but this clock is { $detail } s ahead of the sender's (or it
    is a replay); set the clock, then take it in with `rejected accept`
cause-clock_behind = it is correctly signed, but this clock is { $detail } s behind the sender's (or it
    is a replay); set the clock, then take it in with `rejected accept`
cause-invalid_signature = no secret matches; copy the current secret from the OctaForms panel
cause-other_forms_secret = the signature matches the secret of form `{ $detail }`; correct the URL in
    the panel, or the two forms' secrets
cause-mistyped_url = no form has this name, but the signature matches the secret of form `{ $detail }`;
    add the name to that form's `aliases`
cause-invalid_payload = it is correctly signed but is no lead, or is past a limit; look at it with
    `rejected show`
cause-not_an_object = it is correctly signed, but the body is not a JSON object; look at it with
    `rejected show`
cause-no_id = it is correctly signed, but the body has no `id` of 1 to 255 bytes; look at it with
    `rejected show`
cause-too_deep = it is correctly signed, but the body nests deeper than 128 levels; look at it with
    `rejected show`
cause-too_many_values = it is correctly signed, but has more JSON values than `server.max_values`;
    raise that if it is a lead
cause-wrong_form = it is correctly signed, but its formId is not this form's `form_id`; correct that,
    or the URL in the panel
cause-unknown_form = no form has this name; add the form, add the name to a form's `aliases`, or correct
    the URL in the panel to /webhooks/NAME
cause-broken_form = this form's settings have a mistake, so it cannot verify; run `check`
cause-body_too_slow = the body did not arrive whole within 10 s; check the proxy and the network
cause-body_too_large = the body is over `server.max_body`; raise that if it was a lead
cause-unavailable = it could not be stored in time; check the disk or the database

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

## The console

skip-to-content = Skip to the content
pages = Pages
overview = Overview
leads-page = Leads
rejected-page = Rejected
all-is-well = All is well
all-is-well-text = No lead is stuck, and none has been refused.
things-to-look-at = { $count } { $count ->
        [one] thing
       *[other] things
    } to look at
show-rows = Show them
dismiss = Dismiss
alerts-none = Alerts are off. To hear of trouble, set `alerts.deliver_to`.
alerts-work = Alerts go to { $names }.
alerts-fail = Alerts go to { $names }, and are failing.
forms = Forms
last-lead = Last lead { $span } ago
no-leads-yet = No leads yet. In the OctaForms panel, point the webhook at `/webhooks/{ $form }` on this
    server's public address.
all-refused = Requests have come, but all were refused.
only-logs = only logs
only-stored = only stored
not-configured = not configured
needs-attention = needs attention
chart = Leads per day, oldest first: { $counts }
today = today: { $count }
destinations = Destinations
destination = Destination
no-destinations = Leads are only stored. Add a destination to the configuration, and name it in a
    form's `deliver_to`.
column-delivered = Delivered
column-skipped = Skipped
column-held = Held
column-waiting = Waiting
column-failed = Failed
oldest = oldest { $span }
last-error = Last error
error-is-over = over
is-failing = failing
is-paused = paused
rejected-title = Waiting, failed and rejected
all-forms = All forms
filter = Show
show-everything = Show everything
deliveries-heading = Deliveries
no-deliveries = No delivery is waiting or has failed.
group-failed = { $destination }: { $count } failed
group-pending = { $destination }: { $count } waiting
retry-these = Retry these ({ $count })
cancel-these = Cancel these ({ $count })
held-heading = Held leads
release = Release
release-these = Release these ({ $count })
retry-now = Retry now
cancel = Cancel
give-up = Cancel
lead = Lead
attempts = Attempts
reason = Reason
actions = Actions
show-all = Show all ({ $count })
older = Older
newer = Newer
any-state = Any state
to = To
last-month = Last month
client-report = Report for a client
test-lead = test
next = Next…
search-expired = This search is no longer remembered. Search again.
erase-these = Erase these…
erase-in-all-forms = All forms were searched.
erase-only-in = Only these forms were searched: { $forms }.
erase-ambiguous = These leads are from more than one person. Tick those that are to go.
erase-unshown = Older ones that match and are not listed here: { $count }.
matched-by-field = Matched by the field
matched-by-filters = Matched by the filters
linked = These have another address or number of the same person. They stay unless you tick them.
confirm-resend = { $to } is not a destination of this lead. The forms that deliver there: { $forms }.
confirm-resend-button = Send it to { $to } all the same
refused-requests = Refused requests
refused-lede = Correct the configuration, and those that then pass every check become leads by
    themselves.
no-refused = No refused request is kept. If a secret or a URL is ever wrong, its leads wait here until
    you correct it.
request = Request
request-number = No. { $number }
from = From
expires = expires { $time }
genuine = signature genuine
unverified = unverified
cause-and-remedy = Cause and remedy
accept = Accept as a lead
accept-these = Accept the stale ones ({ $count })
remove = Remove
remove-these = Remove these ({ $count })
remove-warning = A lead among them can then no longer be recovered.
remove-open = Remove…
only-counted = Only counted
count = Count
last-at = last { $time }
search = Search
search-hint = Name, address, phone or any text
name = Name
no-name = No name
address = Address
received = Received
delivery = Delivery
no-match = No lead matches. Try a part of a word, or see whether the request was rejected.
no-leads = No leads yet. Submit your form, or run `octaforms-receiver send` for a test lead.
only-unrouted = Only the leads that every destination skipped
export-all = Export all that match
export = Export
erase-person = Erase this person…
erase-open = Erase…
erase = Erase
erase-question = Erase { leads }?
erase-requests = Refused requests that go too: { $count }.
erase-warning = This cannot be undone. It does not reach backups, other machines' spools, or the
    destinations that a lead was delivered to.
erase-for-good = Erase for good
nothing-to-erase = Nothing to erase
nothing-to-erase-text = No lead and no refused request matches. Search the leads for another spelling.
mentions = This person is also mentioned in { leads } of other people. They stay unless you tick them.
fields = Fields
no-fields = This lead has no fields.
context = Context
no-destination = Only stored: the form had no destination.
send-to = Send elsewhere
resend = Resend to { $to }
timeline = Timeline
received-and-stored = Received and stored
attempt = attempt { $number }
reply = Reply
did-not-work = That did not work
back-to-overview = Back to the overview
no-such-page = There is no such page.
no-such-lead = This lead is not stored. It was erased, or its retention has passed.
no-such-request = This request is no longer kept.
outdated-page = That link or button was for another lead or request: numbers are used again after a restore.
    Nothing was changed. Search for it again.
bad-request = The address or the form has a mistake: { $detail }
failure = Something failed: { $detail }

## What an action did

done-queued = Queued { deliveries } for { $name }. Reload in a moment to see the outcome.
done-cancelled = Cancelled { deliveries } to { $name }.
done-erased = Erased { leads }. Copies in backups and at destinations are yours to erase.
done-removed = Removed { requests } of { $name }.
done-accepted = Accepted { requests } of { $name } as leads.
done-duplicate = The form already had this lead, so the request was dropped.
done-dismissed = Dismissed: { $name }.
done-nothing = Nothing was done: this has changed since the page was loaded.
everything = all

done-cut = In the last export, values too long for a cell were cut: { $count }. CSV keeps them whole.

## Reports

summary = Summary
campaign = Campaign
day = Day
leads-per-day = Leads per day
other-sources = other
