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
