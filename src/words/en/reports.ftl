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
no-campaign = no campaign
channel-paid = Paid ads
channel-organic = Organic search
channel-social = Social media
channel-email = Email
channel-referral = Referral
channel-direct = Direct
report-title = Lead report
report-total = All leads
report-is-empty = No leads came in this period.
report-is-early = This period is not over yet.
report-lacks-expired = Leads that are past their retention have been deleted, and are not counted.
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
