## The console

skip-to-content = Skip to the content
pages = Pages
overview = Overview
leads-page = Leads
all-is-well = All is well
all-is-well-text = No lead is stuck, and none has been refused.
leads-are-safe = New leads are safe: they wait in the spool until the database is back.
leads-are-not-safe = New leads are not safe: there is no working spool, so they are refused until the database is back.
store-is-late = it did not answer within { $span }
counts-are-late = The database did not answer in time, so this page shows only what the server knows.
history = History
things-to-look-at = { $count } { $count ->
        [one] thing
       *[other] things
    } to look at
show-rows = Show them
dismiss = Dismiss
backup-newest = The newest backup is { $span } old ({ $at }).
backup-none = There are no backups of this store yet.
forms = Forms
no-leads-yet = No leads yet. In the OctaForms panel, point the webhook at `/webhooks/{ $form }` on this
    server's public address.
only-logs = only logs
only-stored = only stored
not-configured = not configured
needs-attention = needs attention
chart = Leads per day, oldest first: { $counts }
today = today: { $count }
destinations = Destinations
destination = Destination
no-destinations = Leads are only stored. Add a destination to `{ $file }`, and name it in a
    form's `deliver_to`.
last-error = Last error
is-failing = failing
is-paused = paused
all-forms = All forms
show-everything = Show everything
deliveries-heading = Deliveries
group-failed = { $destination }: { $count } failed
group-pending = { $destination }: { $count } waiting
release = Release
mark-junk = Junk
not-junk = Not junk
only-junk = Only junk
retry-now = Retry now
cancel = Cancel
give-up = Cancel
lead = Lead
show-all = Show all ({ $count })
older = Older
newer = Newer
any-state = Any state
to = To
last-month = Last month
test-lead = test
next = Next…
search-expired = This search is no longer remembered. Search again.
search-was-dropped = The search's text is no longer remembered, so only the other filters apply. Type it again.
leads-over = Over { leads }
leads-to-newest = There are newer leads. Go to the newest
leads-none-older = There are no older leads.
form-is-gone = not configured
row-sender = Sender
row-message = Message
row-why-listed = Why it is listed
row-skipped-by-all = skipped by all
row-only-stored = only stored
report-open = Monthly report
report-file = report
report-show = Show
report-every-form = All forms
report-leaves-out = A workbook to send to the client as it is. It leaves out test leads, held leads and junk.
report-lacks-nothing = No lead is left out.
report-download = Download the report
erase-tick = Choose: { $name }
erase-to-button = Go to the button below the list
erase-type-count = To confirm, type the number on the button
erase-miscounted = Nothing was erased
erase-miscounted-text = The number that you typed is not the number of ticked items, which is { $count }.
go-back = Go back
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
refused-lede = Correct the configuration, and those that then pass every check become leads by
    themselves.
request-number = No. { $number }
from = From
expires = expires { $time }
genuine = signature genuine
unverified = unverified
only-counted = Only counted
last-at = last { $time }
search = Search
matched-by-id = Matched by its id
previous-page = Previous
next-page = Next
too-many-to-rank = So many leads match that they are listed by time alone. Add a word or a filter.
search-hint = Name, address, phone or any text
name = Name
no-name = No name
received = Received
delivery = Delivery
no-match = No lead matches. Try a part of a word, or see whether the request was rejected.
no-leads = No leads yet. To try it, submit your form on its website.
only-unrouted = Only the leads that every destination skipped
export = Export
erase-person = Erase this person…
erase-open = Erase…
erase = Erase
erase-question = Erase { leads }?
erase-requests = Refused requests that go too: { $count }.
erase-warning = This cannot be undone. It does not reach backups, other machines' spools, or the
    destinations that a lead was delivered to.
erase-question-requests = Erase { requests }?
erase-nothing-ticked = Tick what is to be erased
erase-same-person = These have an address or number of the same person. They stay unless you tick them.
erase-others = These share an address, a number or an id, but may be someone else's. They stay unless you tick them.
erase-unfollowed = There are too many addresses and numbers to follow them all. To find one person's leads, open one of them.
refused-request = Refused request
done-erased-requests = Erased { requests }. Copies in backups are yours to erase.
done-erased-both = Erased { leads } and { $name }. Copies in backups and at destinations are yours to erase.
done-erased-but-missed = { $name } Ticked requests that were no longer kept: { $count }. They may have become leads, so look for this person again.
done-erased-in-part = { $name } But the database may lack leads, so erase this person again once it has been restored.
done-exported-in-part = The database may lack leads, so export this person again once it has been restored.
erase-for-good = Erase for good
nothing-to-erase = Nothing to erase
nothing-to-erase-text = No lead and no refused request matches. Search the leads for another spelling.
mentions = This person is also mentioned in { $count ->
        [one] 1 lead of someone else. It stays unless you tick it.
       *[other] { $count } leads of other people. They stay unless you tick them.
    }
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
outdated-page = That link or button was for another lead or request: numbers are used again after a restore.
    Nothing was changed. Search for it again.
preview-is-forgotten = That preview is too old, or the server has restarted. Nothing was changed. Open it again.
bad-request = The address or the form has a mistake: { $detail }
failure = Something failed: { $detail }

## What an action did

done-queued = Queued { deliveries } for { $name }. Reload in a moment to see the outcome.
done-junk = Marked { leads } as junk, and cancelled what was unsent.
done-released = Released { leads }. What was never delivered is queued.
done-cancelled = Cancelled { deliveries } to { $name }.
done-erased = Erased { leads }. Copies in backups and at destinations are yours to erase.
done-removed = Removed { requests } of { $name }.
done-dismissed = Dismissed: { $name }.
done-nothing = Nothing was done: it was done already, or no longer applies.

done-cut = In the last export, values too long for a cell were cut: { $count }. CSV keeps them whole.

## Signing in

sign-in = Sign in
sign-out = Sign out
password = Password
wrong-password = That is not the password.
signed-out-meanwhile = Your session has ended, so nothing was done. Sign in and try again.
too-many-passwords = Too many wrong passwords. Try again shortly.
console-is-off = The console is off. Set admin.password_file to turn it on.
from-another-site = This request came from another site.

## Mistakes in what was asked for

not-a-number = this is not the number of a lead or a request
number-is-outdated = this number now belongs to something else, as it may after a restore
no-such-form = there is no form `{ $name }`; `status` lists them
id-in-several-forms = several forms have this id ({ $forms }); choose one with --form
filter-is-empty = the filter `{ $name }` is empty; give it a value, or leave it out
filter-is-needed = say which leads, with --person, --id, --form or another filter
person-is-not-whole = give a whole e-mail address or phone number
wrong-value = `{ $name }` has a value that it does not take
takes-a-time = --{ $name } takes a date such as 2026-07-15, or a duration such as 7d
takes-a-month = --month takes a month such as 2026-11, or `last`
is-true-or-false = `{ $name }` is true or false
no-such-filter = `{ $name }` is no filter; correct it or leave it out
malformed-request = The address or the form is not one that the console gave. Go back, and load that page again.
store-hangs = The database does not answer. The overview says whether new leads are safe.
format-is-missing = `format` is missing
report-is-a-table = a report is xlsx or csv
## Adding a lead

added-tag = added by hand
add-title = Add a missed lead
add-lede = Copy it from the OctaForms panel. It is delivered and reported like any other, but its visitor gets no confirmation.
add-other-name = Another field's name
add-other-value = That field's value
add-time = When it was sent (empty for now)
add-id = Its id in the panel (optional)
add-only-store = Only store it, and send it to nobody
add-button = Add the lead
add-queued = Added the lead { $id }, and queued it for delivery.
add-stored = Added the lead { $id }. It is only stored.
add-undecided = Added the lead { $id }. It waits, because its form has a mistake.
add-duplicate = Nothing was added: the form has already had a lead with the id { $id }.
add-past-retention = It is older than its form's retention, so it will soon be removed.
add-may-repeat = The store may lack leads, so a restore could bring this one a second time.
add-restore-first = the store may lack leads, and a backup may have this one; restore first, or dismiss the problem if there is no backup
add-is-kept = refused request { $number } has this id; recover that request, since it is the lead itself, or remove it first
add-in-future = { $at } is in the future; give the time when the lead was sent
add-too-early = that time is before the year 2000; write the year with four digits
add-wrong-id = an id has 1 to 255 bytes; leave it out to get a new one
add-no-fields = the lead has no fields; give at least one a value
add-nameless-field = a value has no field's name; give it one
add-too-large = the lead is over `server.max_body`; shorten it
## One person

person-title = One person's data
person-open = All from this person
person-lede = For someone who asks to see their data, or to have it erased.
person-contact = Their e-mail address or phone number
person-theirs = Sent by this person
person-may-lack-leads = The database may lack leads, so look this person up again once it has been restored.
person-has-none = Nothing here was sent from this address or number.
person-ambiguous = These came under more than one name. Tick those that are this person's.
person-linked = From another address or number of theirs. Tick those to export.
person-others = From the same address or number, but perhaps someone else's. Tick those to export.
person-mentions = Other people's leads that mention this person. They are not exported.
person-tick-some = tick from 1 to { $most } leads or requests to export
person-file = person
search-is-no-person = A search may find several people. To answer one person's request, open their lead and choose “{ person-open }”.
nothing-to-erase-here = Nothing matches there, but something may elsewhere.
look-everywhere = Look in all forms
