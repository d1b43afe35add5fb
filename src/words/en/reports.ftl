## Reports

summary = Summary
campaign = Campaign
day = Day
leads-per-day = Leads per day
other-sources = other
leads-per-month = Leads per month
month = Month
channel = Channel
platform = Platform
change = Change
this-period = This period
previous-period = Previous period
no-campaign = no campaign
channel-paid = Paid ads
channel-organic = Organic search
channel-social = Social media
channel-email = Email
channel-referral = Referral
channel-unknown = Unknown
channel-direct = Direct
report-title = Lead report
report-total = All leads
report-is-empty = No leads came in this period.
report-is-early = This period is not over yet.
report-lacks-expired = Leads that are past their retention have been deleted, and are not counted.
report-client-in-doubt = it is not known whether { $name } is an earlier client, so its report could be wrong; see
    `status`
report-is-first = There is no comparison, because leads were not yet received here for all of the earlier period.
report-is-not-compared = There is no comparison, because leads are not kept that far back.
month-of-year = { $month ->
        [1] January
        [2] February
        [3] March
        [4] April
        [5] May
        [6] June
        [7] July
        [8] August
        [9] September
        [10] October
        [11] November
       *[12] December
    } { $year }

## The monthly mail

report-mail-subject = { $client }: lead report, { $period }
report-mail-total = Leads: { $count }
report-mail-total-compared = Leads: { $count } ({ $period }: { $previous })
report-mail-leads = Leads
report-mail-attached = The attached workbook has the full summary and the list of leads.
report-is-ahead = { $month } has not begun yet; give an earlier month
report-clock-untrusted = this machine's clock is not trusted, and last was at { $at }; check it, start the
    server and see `status`
report-has-no-client = there is no client `{ $name }`; `check` lists them
report-has-no-recipients = the client `{ $name }` has no `report_to`; add it to the client's file
report-has-no-account = the client has no usable mail account and sender; run `check`
mail-some-refused = the others got it, but the mail server refuses { $addresses }
warning-memory-reports = `report_to` does nothing in memory mode, because leads are not kept for a month
