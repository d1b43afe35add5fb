## Counts

hours = { $count } h
days = { $count } days
leads = { $count } { $count ->
        [one] lead
       *[other] leads
    }
deliveries = { $count } { $count ->
        [one] delivery
       *[other] deliveries
    }
requests = { $count } { $count ->
        [one] request
       *[other] requests
    }
it-or-them = { $count ->
        [one] it
       *[other] them
    }
yes = yes
no = no

## Joining and quoting

two-sentences = { $first } { $second }
two-clauses = { $first }; { $second }
with-cause = { $what }: { $cause }
quotation = { $text }

## What has no name of its own

unknown-forms = unknown addresses
undecided = destinations not chosen yet
