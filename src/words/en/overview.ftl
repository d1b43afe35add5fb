## The console's menu, its first page and a client's page

menu-decisions = Decisions
clients = Clients
own-forms = Forms with no client
waits-for-decision = Waiting for a decision
go-decide = Review and decide
awaiting-held = { leads } held
awaiting-failed = { deliveries } failed
awaiting-waiting = { deliveries } waiting
awaiting-refused = { requests } refused
to-decide = { $count } to decide
has-mistake = has a mistake
more-on-next-page = More on the next page
concerns-many-clients = It concerns { $count } clients.
only-reported = Only what a report counts
is-well = OK
column-state = State
column-last-lead = Last lead
column-months = This month / last
column-days = Each day, for 4 weeks
last-lead-short = Last lead
this-month-short = This month
last-month-short = last
this-month = This month
ago = { $span } ago
no-leads-so-far = No leads yet
show-leads = Show the leads
count-failed = { $count } failed
count-pending = { $count } waiting
download-report = Download
report-has-real-only = The report leaves out held, junk and test leads.
report-goes-to = Each month it is mailed to { $addresses }.
settings-are-in = Its settings are in `{ $file }`.
history-shown = The newest entries: { $count }.
open-in-console = Open in the console
problem-link = In the console: { $url }
a-console-url = the console's address, such as https://console.example.com

## Who is told, and what is watched

safeguards = { $alerts } { $backup } { $probe }
alerts-none = Alerts go to nobody (`alerts.deliver_to`).
alerts-heartbeat = Trouble stops the heartbeat.
alerts-and-heartbeat = Alerts go to { $names }, and there is a heartbeat.
alerts-by-default = Alerts go to { $names }, which gets every lead.
alerts-work = Alerts go to { $names }.
backups-on = Backups are on.
backups-off = Backups are off (`backup.url`).
backups-elsewhere = Backups are left to PostgreSQL's own tools.
reach-watched = A probe watches the public address.
reach-not-watched = No probe watches the public address (`server.public_url`).
