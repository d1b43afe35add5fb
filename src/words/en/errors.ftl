### Errors of the configuration and of the store

## Any setting. A problem follows the key, and an `a-…` is what a key takes.

setting = { $origin }: `{ $key }` { $problem }
setting-missing = is missing; set it to { $what }
setting-must-be = must be { $what }
setting-not-a-table = must be a table; write [{ $prefix }{ $key }]
setting-bad-name = is not a valid name; { $rule }
name-rule = use 1 to 64 letters, digits, `-`, `_` or `.`
setting-collides = collides with `{ $twin }`: letter case is ignored and `-` equals `_`; rename or
    remove one
setting-no-templates = takes no templates; remove the { "{{ }}" }
setting-empty = is empty; give it a value or remove it
setting-not-text = must be text; put it in quotes
setting-not-texts = must be text or a list of texts; put each in quotes
setting-zero = must be longer than zero
setting-and-its-file = is set together with `{ $file_key }`; keep one of them
setting-file-unreadable = names a file that cannot be read: { $error }; check the path and its
    permissions
setting-secret-empty = is empty; put the secret in it
setting-several-values = has several values; keep one
setting-bad-condition = is not a valid condition: { $problem }
setting-bad-template = is not a valid template: { $problem }
setting-unknown = is not a known key; the keys here are: { $known }
a-choice = one of { $choices }
a-public-url = the part of the address before /webhooks/, such as https://forms.example.com
a-url = an http:// or https:// URL
a-count = a whole number above zero
a-duration = a duration such as "30s", "10m", "24h" or "7d"
a-duration-or-off = a duration above zero, such as "24h" or "7d", or "off"
a-time-zone = a time zone such as "Europe/Warsaw"
a-size = a size up to 32MiB, such as "512KiB"
a-socket = an IP address and a port, such as "127.0.0.1:8080"
a-concurrency = a number from 1 to 1024
a-storage-url = "sqlite://PATH" (with no options), "postgres://…" or "memory"
a-retention = longer than zero, such as "90d", "24 months" or "2y"

## The file and the variables

config-unreadable = cannot read { $path }: { $error }; the configuration must be a readable UTF-8
    file
toml-invalid = { $path } is not valid TOML
toml-invalid-at = { $path } is not valid TOML at line { $line }, column { $column }
toml-bare-cr = its lines end in a bare CR; save it with LF or CRLF line ends
toml-no-break-space = that line has a no-break space, as copied from a web page; retype it
toml-syntax = put text in straight "quotes", close each quote and bracket, and give each key and
    table once
variable-not-utf8 = { $variable } must be UTF-8 text
variables-collide = { $other } and { $variable } set the same key; unset one of them
variable-too-deep = { $variable }: `{ $key }` is a single value and has no keys; correct the name

## Forms

a-signing-secret = the signing secret from the OctaForms panel
setting-bad-alias = has an invalid name; { $rule }
setting-alias-taken = has `{ $alias }`, which is also another name or alias; remove one
setting-secret-shared = is also a secret of form `{ $form }`; give each of the two its own secret,
    or a different `form_id`
setting-no-such-destination = names `{ $wanted }`, which is no destination;
    add [destinations.{ $wanted }] or correct the name
setting-defined-twice = is also defined in { $other }; all files share one set of names, so rename or
    remove one
setting-names-twin = names `{ $name }`, which is defined both in { $file } and in { $other }; rename
    one
setting-names-foreign = names `{ $name }`, which belongs to the client `{ $client }` in { $file };
    name another, or move that table to the main file to share it
setting-other-is-in = the other is in { $file }
setting-account-needs-name = needs a name in a client's file; write [smtp.{ $client }]
setting-report-needs-account = needs a mail account; name one with `smtp`, or add [smtp] to the main
    file
client-file-bad-name = { $path } does not have a valid client's name; { $rule }
client-file-is-no-file = { $path } is not an ordinary file; replace it with the client's settings, or remove it
client-file-too-large = { $path } is over { $size } MiB, which is too large for a client's settings; shorten or
    remove it
setting-bad-former-name = has something that cannot be a client's name; { $rule }
client-file-collides = { $path } names the same client as { $other }: letter case is ignored and `-`
    equals `_`; rename or remove one
a-colour = a colour such as "#7a1f3d"
setup-no-forms = no forms are configured; set OCTAFORMS_WEBHOOK_SECRET to the secret from the
    OctaForms panel, or add [forms.NAME] with a `secret` to the configuration file
no-form-verifies = no form can verify a lead
two-mistakes = { $first }. { $second }
setup-no-such-destination = there is no destination `{ $name }`; choose one of { $known }
setup-cannot-carry-alerts = `alerts.deliver_to` names `{ $name }`, which cannot carry alerts; use an
    email, chat, http or command destination

## Warnings

warning-one-way-out = alerts have only one way out, and leads share it: when it fails, nobody gets
    an alert; add another to alerts.deliver_to, or set alerts.heartbeat_url
warning-console-unreachable = admin.password is set but admin.listen is not, so there is no console; set
    admin.listen, such as "127.0.0.1:9090"
warning-memory = storage.url is "memory": a crash or restart loses the queue of undelivered leads
warning-no-password = admin.password has no password, so nobody can sign in to the console
warning-short-dedupe = storage.dedupe_ttl is under twice server.tolerance: a captured request could
    be replayed; raise it
warning-short-retention = { $table }.retention is { $span }, which is under a day

## Mail

a-mailbox = an address such as "forms@example.com" or "Forms <forms@example.com>"
an-smtp-url = "smtp://host?tls=required", "smtps://host", "smtp://relay" or
    "https://graph.microsoft.com"
an-smtp-url-and-login = { $url }, with the login in `user` and `password`
setting-clear-password = would send its password in clear text; add ?tls=required (STARTTLS, port 587)
    or use smtps:// (TLS, port 465)
setting-clear-token = would send its token in clear text; use https://
a-graph-application = the `tenant`, `client_id` and `client_secret` of an application, since an
    https:// address sends through Microsoft Graph, which takes no password
setting-two-logins = has a login too; remove it there
setting-oauth-and-password = is set together with a password; keep one
a-password = the user's password, or set `oauth`
a-mail-user = the mailbox's address
a-tenant = the directory's id
a-client-id = the application's id
a-client-secret = the secret's value
setting-no-such-account = names no usable account; add or correct [smtp.{ $name }]
setting-needs-mail-server = is "email", which needs a mail server; set `smtp.url`
a-sender = your own address, here or in the account's table
a-fixed-subject = the confirmation's fixed subject
a-fixed-text = the confirmation's fixed text
setting-not-mailboxes = must be a list, each item { $mailbox }
setting-route-empty = is empty; give it an address or remove it
setting-route-repeats = equals another route, since case, diacritics and spaces are ignored
a-list-of-addresses = a list of addresses
a-table-of-routes = a table of values and their addresses
a-routing-field = the field that picks a route, such as "fields.miasto"

## Other destinations

a-command = a list: the program, then its arguments
a-file = the file to append to
a-chat = a chat's number, or "@channel"
a-bot-token = the bot's token from @BotFather
a-hubspot-key = a HubSpot service key
a-pipedrive-token = a Pipedrive API token
an-smsapi-token = an SMSAPI token
a-list-of-phones = a list of phone numbers, such as ["+48 500 600 700"]
a-google-key = a service account's JSON key
a-spreadsheet = a spreadsheet's id or URL
a-table-of-templates = a table, such as { "{" } name = "{ "{" }{ "{" } fields.name { "}" }{ "}" }"
    { "}" }
setting-control-character = has a line break or another control character; remove it
setting-templated-host = takes templates in its path and query, but not in its host
setting-two-bodies = is set together with `urlencoded`; keep one of them
setting-bad-signing-key = must be `whsec_` and base64; make one with: echo whsec_$(openssl rand
    -base64 32)
setting-bad-header = is not a header's name; use letters, digits and `-`

## Templates

template-not-one-expression = write one expression, such as `fields.zgoda`
template-minus = `-` is a minus here; write `{ $spelling }`
template-unknown-field = `{ $name }` is unknown; write `fields.{ $name }`, or one of { $all }
template-unknown-name = `{ $name }` is unknown; write one of { $all }
template-no-methods = values have no methods; in place of `.{ $name }()` use a filter, as in `|
    upper`
template-unknown-filter = unknown filter `{ $name }`; check its spelling
template-unknown-test = unknown test `{ $name }`; check its spelling

## The store

location-memory = memory
location-sqlite = SQLite at { $path }
location-postgres = PostgreSQL at { $host }
db-damaged = the database is damaged ({ $cause })
db-replaced = the database was deleted, emptied or replaced
db-locked = the database is locked by another program, or by an erasure
db-cannot-open = cannot open storage.url, { $location }
db-in-memory = storage.url is "memory", which only the running server can see; use its console, or
    store leads in SQLite
db-absent = there is no store at { $path }; check storage.url and the working directory, or run
    `serve` first
db-unwritable = user { $user } cannot write { $path } in the data folder { $folder }: { $error };
    { $remedy }
db-change-owner = give it to this user with `chown -R { $user }:{ $group } { $folder }` (for a
    container, run that on the host, on the folder mounted there)
db-change-folder = point storage.url at a folder that can be written
db-opening = it is still being opened or migrated
db-disk-hangs = the disk hangs: a write has not finished for seconds
db-silent = the database does not answer
db-too-slow = the database did not answer in time
db-not-open = the store is not open
db-abandoned = the connection was abandoned
db-holds-no-store = it holds no store ({ $error }); check storage.url, or run `serve` to create one
db-schema-older = its schema is older than this program; run `serve` to migrate it
db-cannot-migrate = cannot bring the store up to this version's format
db-schema-newer = its schema (version { $version }) is newer than this program's ({ $ours }) and was
    left untouched; upgrade octaforms-receiver, or restore a backup from before the upgrade
db-no-answer = the database gave no answer to a query; please report this
db-lead-damaged = a stored lead is damaged; restore a backup
db-lost-id = the store has lost its id
db-memory-full = the { $size } MiB of memory for leads are full; fix a failing destination, shorten
    storage.dedupe_ttl, or use SQLite
spool-is-off = the spool is off
spool-unusable = cannot use the spool at { $path }
spool-not-emptied = cannot empty the spool at { $path } first
spool-still-has = it has { leads }
export-too-wide = these leads have more fields than a sheet has columns; use jsonl or a filter
export-no-temporary-file = cannot create a temporary file; set TMPDIR to a writable folder
db-no-column = a query gave no column `{ $column }`; please report this
db-several-columns = a query gave several columns for one; please report this
db-unexpected-type = the store has a value of an unexpected type in `{ $column }`; restore a backup

## Rebuilding the file after an erasure

scrub-cannot-rebuild = cannot rebuild the database file
scrub-left-bytes = the leads are erased, but their bytes may remain on disk until a running server, or
    another erasure, can rebuild the file
scrub-needs-space = it needs { $size } MB of free space
scrub-log-in-use = the database is being read or copied, so its log cannot be emptied
backup-cannot-copy = cannot copy the database
backup-cannot-create = cannot create { $path }; check that its folder exists and can be written to
backup-cannot-pack = cannot compress the copy in the database's folder
backup-copy-damaged = the copy did not pass SQLite's check ({ $error }); check the disk
backup-store-changed = the database was replaced while it was being copied
backup-not-listed = { $name } was written, but is not among the files at `backup.url`
copy-under-way = another program is still copying or rebuilding the database file
copy-cannot-remove = cannot remove { $path }

## Settings that could lose leads

setting-bare-m = has `m`, which could mean minutes or months; write `min` or `months`, as in "24 months"
setting-empty-variable = is empty; name a destination, write [] for none, or remove the variable
template-misused-filter = calls the filter `{ $name }` wrongly: { $error }
db-pooler = use PgBouncer 1.24 or later, or its session mode
db-no-right-to-create = make this user the database's owner, with `ALTER DATABASE name OWNER TO user`
setting-clear-token-url = has an `oauth.token_url` that would get its secret in clear text; use https://
