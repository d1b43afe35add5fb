## Messages about leads

new-lead = New lead
callback = Callback request
form = Form
time = Time
page = Page
source = Source
direct = direct
other-fields = Other fields
mail-call = Call
mail-reply = Reply
open-in-panel = Open in OctaForms
alert = Alert: { $problem }
alerts = { $count } alerts from octaforms-receiver
