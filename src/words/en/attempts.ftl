### What came of an attempt

## Any destination

no-answer-in-time = no answer within the timeout: { $limit }
template-failed = `{ $key }` failed on this lead ({ $error }); correct it and retry
stored-lead-damaged = a stored lead is damaged; restore a backup
progress-damaged = the delivery's saved progress is damaged; see what the destination already has,
    then resend the lead
not-writable-as-json = cannot be written as JSON
takes-no-alerts = this type of destination takes no alerts
destination-has-mistake = its settings have a mistake
sent-earlier = sent by an earlier attempt

## The log, files and programs

logged = logged
file-written = written
file-unwritable = cannot write { $path }
program-ended = exit status: { $code }
program-cannot-run = cannot run the program: { $error }; `run` is a list of the program and its
    arguments, with no shell

## HTTP

cannot-connect = cannot connect
request-failed = the request failed
advice-certificates = install the CA certificates
reply-cut-off = the reply was cut off
reply-too-large = the reply is too large
reply-wrong-shape = the reply is not what this service sends, so check the URL
reply-unconfirmed = { $status }, but without `{ $key }`
advice-redirect = redirects are not followed, so set the final URL
advice-token = check the token
advice-plan = check the account's plan and payments
advice-permissions = check what this token or address is allowed
advice-url = check the URL
token-server-failing = the token server is failing
token-not-given = no token was given, so check the credentials
daily-limit-spent = the account's daily limit is spent
url-bad-segment = `url` has a segment that is empty, `.` or `..` for this lead
url-invalid-for-lead = `url` is no URL for this lead
header-unwritable = a header cannot be written
delivered-when-false = `delivered_when` is false
delivered-when-failed = `delivered_when` failed on it
apps-script-failed = the script failed, so see its executions in Apps Script
scenario-off = the scenario is off or out of credits

## Chats

discord-webhook-deleted = the webhook was deleted, so set a new URL
discord-needs-thread = add ?thread_id=… to a forum's URL
slack-webhook-gone = the webhook or its channel is gone
teams-check-flow = check that the flow is on and open to anyone, and its URL
telegram-bot-blocked = the bot was blocked, or is not in the chat
telegram-check-chat = check the chat, its topic and the bot's rights

## CRMs

hubspot-saved = contact and note saved
hubspot-part-failed = a part of the request failed
hubspot-needs-scopes = the key must be allowed to read and write contacts
crm-left-out = left out as invalid: { $properties }
pipedrive-saved = person, lead and note saved
pipedrive-lacks-feature = the account lacks this feature
pipedrive-empty-page = a list has an empty page before its end

## Sheets

sheets-row-added = row added
sheets-key-cannot-sign = the key in `credentials` cannot sign
sheets-token-unreadable = the token is unreadable
sheets-new-token = a new token will be fetched
sheets-check-sheet = check `sheet`, and that the spreadsheet is not full
sheets-check-spreadsheet = check `spreadsheet`
sheets-share = turn on the Sheets API, and share the spreadsheet with { $account }
sheets-headers-changed = the header row changed meanwhile
sheets-row-may-come = an earlier attempt may still add the row

## Text messages

sms-error = SMSAPI error { $code }
sms-will-retry = it will be retried
sms-check-to = check `to`
sms-bad-text = the text is empty or too long
sms-no-links = the account may not send links
sms-unverified-sender = `from` is not a verified sender
sms-top-up = top the account up
sms-allow-address = allow this server's address in the account
sms-not-allowed = the account may not do this

## Mail

mail-cannot-be-built = the message cannot be built: { $error }
mail-all-refused = every recipient was refused: { $addresses }
mail-no-address = the lead has no valid address
mail-confirmation-limit = the address has had its confirmation today, or 100 went out this hour
graph-token-unreadable = the token is unreadable
graph-token-refused = the token was refused and a new one will be fetched; if this repeats, check
    `oauth.tenant` and the mailbox's licence
graph-not-allowed = give the application `Mail.Send` for this mailbox, as docs/mail.md describes;
    a new role takes up to two hours
graph-no-mailbox = check `user`, which must be a mailbox in Exchange Online
graph-bad-recipient = a recipient's address was refused
graph-too-large = the message is over the 4 MB that Microsoft Graph takes
smtp-error = SMTP: { $error }
smtp-no-answer = SMTP: no answer
smtp-connect-timed-out = SMTP: no answer within the timeout while connecting to port { $port }; a
    firewall may be blocking it. Some hosts block ports 25 and 465 but allow 587, as in
    "smtp://host:587?tls=required"
smtp-unreadable = SMTP: an unreadable reply
smtp-auth-off = SMTP AUTH is off for the mailbox or its tenant, so send through Microsoft Graph or
    turn it on, as docs/mail.md describes
smtp-password-off = password login is off, so set `oauth` as docs/mail.md describes
smtp-app-password = use an app password, as docs/mail.md describes
smtp-check-login = check the login
smtp-may-not-send = the account may not send as `from`
smtp-over-limit = the account is over one of its limits
smtp-no-relay = the server does not relay for this account

## Confirmations that are not sent, and finding a message at its destination

confirmation-of-added = the lead was added by hand, so its visitor gets no confirmation
confirmation-too-old = the lead is over 3 days old, which is too late for a confirmation
trace-accepted = Taken for: { $list }
trace-refused = Refused for: { $list }
trace-message-id = Message-ID: { $list }
trace-records = Ids of its records: { $list }
graph-unknown-refusal = look up the code in this attempt's reply in Microsoft's documentation
token-in-clear = the token's address would get its secret in clear text; use https://
