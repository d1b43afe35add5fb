## Messages about leads

new-lead = New lead
callback = Callback request
form = Form
time = Time
page = Page
source = Source
unknown = unknown
direct = direct
other-fields = Other fields
mail-call = Call
mail-reply = Reply
open-in-panel = Open in OctaForms
alert = Alert: { $problem }
alerts = { $count } alerts from octaforms-receiver
added-lead = Added by hand

## An alert for whoever gets the leads

plain-title = This is not a lead: a notice about your website's forms
plain-in-short = In short
plain-alert = { $what } { $leads } Please pass this message to whoever runs the server for your website's
    forms. The details below are for them.
plain-over = There was a problem with the leads from your website, and it is over. Please pass this message to
    whoever runs the server for your website's forms, so that they can check the details below.
plain-store = The server that passes your website's leads on has trouble with its database.
plain-address = The address that your website's forms send leads to is not working, or soon will not be.
plain-was-down = For a while, the server that passes your website's leads on was not receiving them.
plain-settings = A setting of the server that passes your website's leads on needs a look.
plain-retention = Older leads are about to be deleted, because a setting was changed.
plain-backup = There is trouble with the backups of your leads.
plain-messages = A report or a notice like this one could not be sent.
plain-refused = Something sent as a lead from your website was turned away. A wrong setting can cause that.
plain-delivery = Some leads have not reached everyone who should get them.
plain-review = Some leads wait for a person to let them through.
plain-rotation = The secret code of one of your forms is being changed, and the server does not have the new one.
plain-silent = One of your forms has had no lead for unusually long.
plain-missed = Some leads may not have arrived. They can be found in the OctaForms panel.
plain-at-risk = Leads may be at risk until this is put right.
plain-kept-for-now = It is kept for now, and will reach you if the cause is put right soon.
plain-waiting = The leads that have come are safe, but some may be waiting.
plain-safe = Leads are safe, and arrive as usual.
