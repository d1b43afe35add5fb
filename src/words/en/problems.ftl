## Kinds of problem

kind-store_unavailable = store unavailable
kind-store_damaged = store damaged
kind-store_replaced = store replaced
kind-unreachable = unreachable
kind-certificate_expiring = certificate expiring
kind-receiver_was_down = receiver was down
kind-alerts_failing = alerts failing
kind-reload_failed = reload failed
kind-config_mistake = configuration mistake
kind-leads_spooled = leads spooled
kind-spool_damaged = spool damaged
kind-retention_shortened = retention shortened
kind-erasure_unfinished = erasure unfinished
kind-clock_untrusted = clock not confirmed
kind-backup_failing = backup failing
kind-backup_shared = backup place shared
kind-client_changed = client changed
kind-report_failing = report failing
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
kind-review_due = review due
kind-secret_rotation = secret rotation
kind-form_silent = form silent
kind-destination_recovered = destination recovered

## The history

history-sentence = { $text }.
history-erased = Erased { leads }
history-erased-with-requests = Erased { leads } and { $kept } kept { $kept ->
        [one] request
       *[other] requests
    }
history-restored = Restored { leads } from the copy of { $since }
history-restored-with-requests = Restored { leads } and { $kept } kept { $kept ->
        [one] request
       *[other] requests
    } from the copy of { $since }
history-erased-in-part = An erasure was made while the database may have lacked leads, and must be repeated after a restore
history-expired = Retention removed { leads } of { $subject } that day
history-report-sent = The report of { $subject } for { $month } was sent, with { leads }
history-form = form { $title }
history-unknown-form = an address without a form
history-client = client { $title }
history-destination = destination { $name }
history-span = from { $since } to { $until }
incident-store_unavailable = The database was away { history-span }
incident-store_damaged = The database was known to be damaged { history-span }
incident-store_replaced = Stored data was replaced, and lacked the time { history-span }
history-other-store = `backup.url` was found to have copies of another store, made { history-span }
incident-unreachable = The public address could not be reached { history-span }
incident-certificate_expiring = The certificate was close to its end { history-span }
incident-receiver_was_down = No server was receiving { history-span }
incident-alerts_failing = Destination { $subject } did not take alerts { history-span }
incident-reload_failed = A changed configuration could not be applied { history-span }
incident-config_mistake = The settings of { $subject } had a mistake { history-span }
incident-leads_spooled = Leads waited on the disk for the database { history-span }
incident-spool_damaged = The spool, where leads wait for the database, was damaged { history-span }
incident-retention_shortened = A shorter retention for { $subject } waited to take effect { history-span }
incident-erasure_unfinished = Erased text stayed in the database's files { history-span }
incident-clock_untrusted = The clock was not trusted, so removals and reports waited { history-span }
incident-backup_failing = Backups failed { history-span }
incident-backup_shared = Another installation was known to use the place for backups { history-span }
incident-client_changed = It was not known whether { $subject } is an earlier client { history-span }
incident-report_failing = The report of { $subject } could not be sent { history-span }
incident-requests_refused = There were refused requests at { $subject } { history-span }
incident-rejected_full = There was no room for the refused requests at { $subject } { history-span }
incident-rejected_expiring = Refused requests at { $subject } were about to expire { history-span }
incident-rejected_expired = Refused requests that came to { $subject } { history-span } have expired
incident-delivery_failed = Destination { $subject } had failed deliveries { history-span }
incident-destination_failing = Destination { $subject } was failing { history-span }
incident-destination_removed = Destination { $subject } had waiting leads but no settings { history-span }
incident-destination_backlog = Destination { $subject } was behind with its leads { history-span }
history-undecided = Leads could not be routed { history-span }
incident-recipient_refused = A recipient of destination { $subject } was being refused { history-span }
incident-lead_unrouted = Every destination skipped leads of { $subject } { history-span }
incident-leads_held = A flood of leads at { $subject } was held { history-span }
incident-review_due = Leads of { $subject } waited for a decision { history-span }
incident-secret_rotation = The secret of { $subject } was being changed { history-span }
incident-form_silent = No lead came to { $subject } { history-span }
history-waited = { leads } waited and { $count ->
        [one] was
       *[other] were
    } stored
history-may-be-missing = Leads of that time may be only in the OctaForms panel
history-requests = It concerned { requests }
history-requests-lost = It concerned { requests }, which may be only in the OctaForms panel
history-deliveries = It concerned { deliveries }
history-leads = It concerned { leads }
outcome-fixed = It was put right
outcome-recovered = Then it recovered
outcome-queued-again = They were queued again
outcome-sent-on = They were released
outcome-requests-recovered = They were recovered as leads
outcome-requests-deleted = Requests were deleted, and never became leads
outcome-requests-expired = Requests expired, and never became leads
outcome-paused = Then it was paused, and is not known to work
outcome-dismissed = Somebody dismissed it
outcome-gave-up = Deliveries were given up, and did not arrive
outcome-leads-removed = Leads were erased or marked as junk, and not delivered
outcome-destination-or-leads-removed = Then it or its waiting leads were removed, and it is not known to work
outcome-files-deleted = The damaged files were deleted
outcome-unconfigured = It ended because the setting was changed or removed
outcome-retention-applied = Then it took effect

## Problems: what happened, and what to do

store-cannot-write = The store cannot write: { $detail }. Leads wait in the spool, or without one
    get 503. Check the disk or the database.
store-cannot-be-read = The store cannot be read: { $detail }. Check the disk or the database.
no-server = No server has written to the store for { $span }: none is running, or it cannot write.
store-damaged = The database is damaged ({ $detail }), so deliveries may be stuck. With SQLite, stop
    the server, move the database's file and its `-wal` file to another folder, and start the server.
    Then `restore FILE` takes what can still be read from the moved file, and `restore` adds what
    your backups have.
store-replaced = The database file was deleted, replaced or emptied; this was noticed at { $until }.
    Receiving goes on in the file that is there now. Restore a backup, or look up the earlier leads
    in the OctaForms panel.
spool-replaced = The spool's folder was deleted or replaced while it held leads, before { $until }.
    Look them up in the OctaForms panel.
store-went-back = The database has gone back in time, or is another one: it lacks what was stored from
    { $since } to { $until }. Restore a newer backup, or look up that time in the OctaForms panel, for
    all forms.
was-down = No server was receiving from { $since } to { $until }{ $count ->
        [0] {""}
        [1] {""}
       *[other] , with breaks: it stopped { $count } times, and its log says why
    }. Leads may have been missed. Look up that time in the OctaForms panel, for all forms.
after-copy = The restored copy may lack leads that came from { $since } to { $until }. Look up that
    time in the OctaForms panel, for all forms.
was-unreachable = { $detail } could not be reached from { $since } to { $until }, so leads may have been
    missed. Look up that time in the OctaForms panel, for all forms.
unreachable = Leads may not be arriving since { $since }. { $detail }. Check the domain, the certificate
    and the proxy.
never-reached = { $detail }. This address has not worked yet. Check the domain, the certificate and the
    proxy. If this machine cannot reach its own address, remove `server.public_url`.
certificate-expiring = The certificate of { $detail } expires at { $until }, and no lead will arrive after
    that. Find out why the proxy has not renewed it.
probe-failed = A test request to { $url } did not reach this receiver: { $step }
probe-not-sent = it could not be sent
probe-dns = the name was not found in DNS
probe-connect = no connection could be made
probe-tls = TLS failed
probe-timeout = no answer came within { $span }
probe-cut-off = the answer was cut off
probe-status = the proxy or another server answered HTTP { $status }
probe-refused = nothing listens on that port
probe-no-route = there is no route to that address
probe-closed = the other side closed the connection
probe-expired = the certificate has expired
probe-not-valid-yet = the certificate is not valid yet
probe-other-name = the certificate is for another name
probe-unknown-issuer = the certificate's issuer is not trusted
probe-not-tls = that port does not speak TLS
probe-no-certificate = the proxy refused it, as it does when it has no certificate for that name
probe-other-server = another server answered
alerts-failing = Alerts to { $subject } have been failing since { $since }: { $detail }. Fix that
    destination.
reload-failed = The new configuration was not applied: { $detail }.
mistake-form_refuses = { $detail }. Unless the server still has this form's earlier settings, its
    requests get 503, and are kept until it is corrected.
mistake-form_waits = { $detail }. Unless the server still has this form's earlier settings, its leads
    are stored and wait until it is corrected.
mistake-destination_waits = { $detail }. Unless the server still has this destination's earlier
    settings, its deliveries wait until it is corrected.
mistake-backups_wait = { $detail }. Unless the server still has the earlier settings, no backups are
    made until it is corrected.
mistake-retention_waits = { $detail }. Its leads are kept until it is corrected, and all else goes on.
mistake-client_waits = { $detail }. Unless the server still has this client's earlier settings, its
    leads are kept and wait until the file is corrected.
mistake-account_waits = { $detail }. Destinations that use this account wait until it is corrected.
recipient-refused = { $detail } was refused as a recipient of { $subject }, and missed { $count }
    { $count ->
        [one] message
       *[other] messages
    } between { $since } and { $until }; the others got them. Correct or remove it.
held = Form { $subject } has { leads } held, because more came in an hour than `hold_above`. Look at
    them with `leads list --form { $name } --state held`, then use `leads release --form { $name } --state held` or `leads junk --form { $name } --state held`.
held-too-long = Form { $subject } has { leads } held for review, the oldest for { $span }. Look with
    `leads list --form { $name } --state held`, then use `leads release --form { $name } --state held` or `leads junk --form { $name } --state held`.
paused-too-long = Form { $subject } has { leads } waiting for the paused destination { $detail }, the
    oldest for { $span }. Remove its `paused`, or give up with `deliveries cancel --form { $name } --destination { $detail } --state pending`.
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
clock-unconfirmed = The server's clock has jumped, or the server was stopped for days: the last trusted time
    is { $detail }. Leads are received and delivered, but nothing is removed by age and no report is mailed.
    If the clock is right, this ends with the next real lead, or in a day. If not, have it set.
clock-contradicted = The server's clock disagrees with the time at which OctaForms signed a request. Nothing is
    removed by age and no report is mailed. Have the clock set, best by NTP. The next real lead confirms it.
backup-failed = The last backup failed: { $detail }. The server keeps trying.
name-reused = Client { $subject } is taken for a new client with the name of an earlier one, and gets none of
    that one's leads. Its reports wait. If they are the same, add `formerly = ["{ $detail }"]` to its file. If
    they are two, dismiss this.
seems-renamed = Client { $subject } has forms of the client `{ $detail }`, whose file is gone. Its reports wait.
    If it was renamed, add `formerly = ["{ $detail }"]` to its file. If they are two, dismiss this.
formerly-lives = { $detail }.
formerly-has-a-file = { $path }: `formerly` names { $other }, which still has a file; remove that file or the name.
    Until then nothing is joined, and this client's reports wait
report-failed = The monthly report could not be sent for { $detail }. The server keeps trying.
    Check the client's `report_to` and its mail account.
backup-overdue = No backup has been made for { $span }, which is over twice `backup.every`. Check that the
    server is running, and read its log.
copies-not-listed = The copies at `backup.url` have not been listed yet, so it is not known whether any
    should be restored. A running server usually does that within seconds. If this stays, read its log.
sibling = Another installation writes to `backup.url`, as the store { $detail }. Give each installation a place of
    its own. Its copies are neither removed nor restored here.
other-store = `backup.url` has { $count } { $count ->
        [one] copy
       *[other] copies
    } of another store ({ $detail }), the newest from { $until }. None is removed until it has been
    restored. If the machine or the database was replaced, run `restore` to bring its leads back. If the
    store is another installation's, give each its own `backup.url`.
refused-kept = { $form } has { $count } refused { $count ->
        [one] request
       *[other] requests
    } kept, and each may be a lead: { $detail }.
refused-lost = { $form } refused { requests } for good between { $since } and { $until }:
    { $detail }. Look up that time in the OctaForms panel.
missed = Form { $subject } could not store { leads } between { $since } and { $until }, and answered
    503. Look up that time in the OctaForms panel.
rejected-full = { $form } got too many unverified requests, so { $count } { $count ->
        [one] was
       *[other] were
    } dropped
    between { $since } and { $until }, and cannot be recovered. Correct the secret, and look up that
    time in the OctaForms panel.
expiring = { $form } has { requests } kept that will start to expire at { $until }. Fix the
    cause before then, or accept or remove { it-or-them }.
expired-genuine = { $form } has lost { requests } with a genuine signature to expiry. Look up
    { $since } to { $until } in the OctaForms panel.
expired-unverified = { $form } has lost { requests }, unverified, to expiry. Look up { $since }
    to { $until } in the OctaForms panel.
failed = Destination { $subject } has { $count } failed { $count ->
        [one] delivery
       *[other] deliveries
    }; the last error was: { $detail }. The leads are kept. Fix the cause and run
    `deliveries retry --destination { $name }`, or give up with `deliveries cancel --destination { $name } --state failed`.
failing = Destination { $subject } has been failing for { $span }: { $detail }. Its leads are waiting.
recovered = Destination { $subject } works again.
removed = Destination { $subject } is not configured but has { $count } pending { $count ->
        [one] delivery
       *[other] deliveries
    }. Add it back to deliver them, or run `deliveries cancel --destination { $name } --state pending`.
backlog = Destination { $subject } has { deliveries } waiting, the oldest for { $span }. See why with
    `deliveries list --destination { $name }`, send fewer leads there, or run `deliveries cancel --destination { $name } --state pending`.
unrouted = Every destination skipped { leads } of form { $subject }, so nobody got { it-or-them }. Correct `when`
    and run `leads resend --form { $name } --id ID --to DESTINATION`. Adding `log` to the form's `deliver_to` declares this intended.
rotation = A secret rotation is under way for form { $subject }: one of two signatures matches no
    configured secret. The new secret must be in place before the old one lapses.
silent = Form { $subject } has had no lead for { $span }. Check the site and the webhook in the panel.
earlier = { $detail }
of-forms = { $count ->
        [one] Form
       *[other] Forms
    }: { $forms }.
to-add = Enter any lead that is missing with `leads add`.
to-dismiss = When that is done: `{ $command }`.
is-over = This is over now.
undecided-backlog = { leads } cannot be routed, the oldest for { $span }: the form has a mistake. Run `check`.
form-gone = { leads } cannot be routed, because no form answers to the name `{ $detail }`. Add that name
    to the `aliases` of the form that should get { it-or-them }, or add `[forms.{ $detail }]` back.
form-taken = { leads } cannot be routed, because the form `{ $detail }` no longer belongs to the client that
    had it then. Move the form back, or send { it-or-them } with `leads resend --form { $detail } --state pending --client CLIENT --to DESTINATION` and then run
    `deliveries cancel --form { $detail } --client CLIENT --destination '(undecided)'`.
of-clients = { $count ->
        [one] Client
       *[other] Clients
    }: { $clients }.
subject-of-client = { $client }: { $subject }
on-replica = { $error } (on { $replica })
named-form = Form { $name }
unknown-address = An address without a form
problem-heading = { $kind } ({ $subject })
