## Reports

summary = Summary
campaign = Campaign
day = Day
leads-per-day = Leads per day
other-sources = other
