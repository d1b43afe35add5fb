## Remedies for someone with no shell. The console says `console-ID` in place of `ID`.

setting-is-needed = This needs a change in the configuration: `{ $key }` in `{ $file }`.
setting-may-help = If the configuration is the cause, see `{ $key }` in `{ $file }`.
setting-is-named = This needs a change in the configuration, at the place named above.

console-store-damaged = The database is damaged ({ $detail }), so deliveries may be stuck. This cannot be
    repaired from the console. Call whoever runs the server.
console-other-store = `backup.url` has { $count } { $count ->
        [one] copy
       *[other] copies
    } of another store ({ $detail }), the newest from { $until }. If the machine or the database was
    replaced, whoever runs the server can bring its leads back from them. They are kept until then.
console-held = Form { $subject } has { leads } held, because unusually many came in an hour. Choose
    “{ show-rows }”, then release the real ones and mark the rest as junk.
console-held-too-long = Form { $subject } has { leads } held for review, the oldest for { $span }. Choose
    “{ show-rows }”, then release the real ones and mark the rest as junk.
console-paused-too-long = Form { $subject } has { leads } waiting for the paused destination { $detail }, the
    oldest for { $span }. Sending resumes when the pause is lifted. To cancel { it-or-them }, choose “{ show-rows }”.
console-failed = Destination { $subject } has { $count } failed { $count ->
        [one] delivery
       *[other] deliveries
    }; the last error was: { $detail }. The leads are kept. Choose “{ show-rows }” to retry or cancel.
console-removed = Destination { $subject } is not configured but has { deliveries } waiting. Sending resumes if
    the destination is added back. To cancel, choose “{ show-rows }”.
console-backlog = Destination { $subject } has { deliveries } waiting, the oldest for { $span }. Choose
    “{ show-rows }” to see why.
console-unrouted = Every destination skipped { leads } of form { $subject }, so nobody got { it-or-them }. Choose
    “{ show-rows }” to read { it-or-them }. Once the destinations' `when` is corrected, resend each from its page.
console-undecided-backlog = { leads } cannot be routed, the oldest for { $span }, because the form's settings
    have a mistake. Sending resumes when it is corrected.
console-form-taken = { leads } cannot be routed, because the form `{ $detail }` no longer belongs to the client
    that had it then. Have the form moved back, or choose “{ show-rows }” and send each elsewhere from its page.
console-queue-barred = the destination now belongs to another client than the lead, so nothing was sent; send it
    elsewhere from the lead's page, and cancel this delivery
console-db-holds-no-store = it holds no store ({ $error }); check `storage.url`, or have the server restarted
console-db-schema-older = its schema is older than this program; have the server restarted

console-cause-stale_but_signed = it is correctly signed, but too old or too new; accept it under
    “{ menu-decisions }”, and have the server's clock checked
console-cause-clock_ahead = it is correctly signed, but this clock is { $detail } s ahead of the sender's (or it
    is a replay); you can accept it, and have the clock checked
console-cause-clock_behind = it is correctly signed, but this clock is { $detail } s behind the sender's (or it
    is a replay); you can accept it, and have the clock checked
console-cause-other_forms_secret = the signature matches the secret of form { $title }; accept it into that form
    under “{ menu-decisions }”, and correct the URL in the OctaForms panel to /webhooks/{ $signer }, unless the
    secrets are swapped
console-cause-mistyped_name = no form has this name, but the signature matches the secret of form { $title };
    accept it into that form under “{ menu-decisions }”, and correct the URL in the OctaForms panel to
    /webhooks/{ $signer }
console-cause-mistyped_path = the URL is wrong, but the signature matches the secret of form { $title }; accept it
    into that form under “{ menu-decisions }”, and correct the URL in the OctaForms panel to /webhooks/{ $signer }
console-cause-signers_form_id = the signature matches the secret of form { $title }, but the formId is not that
    form's `form_id`; if that setting is wrong, it can be accepted once that is corrected
console-cause-signers_window = the signature matches the secret of form { $title }, but it was too old or too new
    when it arrived; unless it is a replay, it can be accepted while `server.tolerance` is raised
console-cause-invalid_payload = it is correctly signed but is no lead, or is past a limit; look for it in the
    OctaForms panel
console-cause-not_an_object = it is correctly signed, but the body is not a JSON object; look for it in the
    OctaForms panel
console-cause-no_id = it is correctly signed, but the body has no `id` of 1 to 255 bytes; look for it in the
    OctaForms panel
console-cause-too_deep = it is correctly signed, but the body nests deeper than 128 levels; look for it in the
    OctaForms panel
console-cause-broken_form = this form's settings have a mistake, so it cannot verify; “{ overview }” says where
console-no-such-form = there is no form `{ $name }`
console-id-in-several-forms = several forms have this id ({ $forms }); choose one
console-filter-is-needed = say which leads: search for them, or choose a filter
console-takes-a-time = `{ $name }` takes a date such as 2026-07-15, or a duration such as 7d
console-takes-a-month = `month` takes a month such as 2026-11, or `last`
console-report-spans-clients = this report would mix the leads of several clients: { $clients }; choose one
console-hold-match = it matches the form's rule for junk (`hold_when`)
console-hold-flood = more leads came in an hour than the form allows (`hold_above`)
