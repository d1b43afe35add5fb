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
cause-other_forms_secret = the signature matches the secret of form `{ $signer }`; correct the URL in the
    panel and use `rejected accept NUMBER --into { $signer }`, or correct the secrets if they are swapped
cause-mistyped_name = no form has this name, but the signature matches the secret of form `{ $signer }`;
    add the name to that form's `aliases`, or correct the URL in the panel and use
    `rejected accept NUMBER --into { $signer }`
cause-mistyped_path = the URL is wrong, but the signature matches the secret of form `{ $signer }`; correct
    the URL in the panel to /webhooks/{ $signer } and use `rejected accept NUMBER --into { $signer }`
cause-signers_form_id = the signature matches the secret of form `{ $signer }`, but the formId is not that
    form's `form_id`; if that setting is wrong, correct it and use
    `rejected accept NUMBER --into { $signer }`
cause-signers_window = the signature matches the secret of form `{ $signer }`, but it was too old or too new
    when it arrived; unless it is a replay, set the clock, raise `server.tolerance` for a moment and use
    `rejected accept NUMBER --into { $signer }`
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
cause-unknown_form = no form has this name; add the form, correct any mistake in its file, or
    correct the URL in the panel to /webhooks/NAME
cause-broken_form = this form's settings have a mistake, so it cannot verify; run `check`
cause-body_too_slow = the body did not arrive whole within 10 s; check the proxy and the network
cause-body_too_large = the body is over `server.max_body`; raise that if it was a lead
cause-unavailable = it could not be stored in time; check the disk or the database
cause-mended = it passes every check now, and becomes a lead when the server next reads its configuration

## Why a kept request cannot be accepted

request-is-not-listed = request { $number } is not in this preview, so nothing is erased; to erase it, give `--request { $number }` with no filter
request-is-not-kept = no request { $number } is kept; see `rejected list`
cannot-become-a-lead = request { $number } cannot become a lead
signing-secret-is-gone = the secret that signed it is no longer configured; add it back for a moment, as
    a second secret
not-signed-for-form = no secret of form `{ $form }` signed it
signed-for-another-form = no secret of form `{ $form }` signed it, but that of form `{ $signer }` did

## What became of the requests that were to be accepted

accepted-leads = Accepted { requests } as { $count ->
        [one] a lead
       *[other] leads
    } (no. { $numbers }).
accepted-held = Accepted and held: { requests } (no. { $numbers }).
accepted-undecided = Accepted, and waiting because the form has a mistake: { requests } (no. { $numbers }).
accepted-form-taken = Accepted, and waiting because the form has gone to someone else: { requests } (no. { $numbers }).
accepted-duplicates = Dropped { requests } as { $count ->
        [one] a duplicate
       *[other] duplicates
    } (no. { $numbers }): the form already had the lead.
accepted-not = Refused { requests } (no. { $numbers }): { $cause }.
