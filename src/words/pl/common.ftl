## Counts

hours = { $count } godz.
days = { $count } dni
leads = { $count } { $count ->
        [one] zgłoszenie
        [few] zgłoszenia
       *[many] zgłoszeń
    }
# In the accusative, as every message uses it.
deliveries = { $count } { $count ->
        [one] wysyłkę
        [few] wysyłki
       *[many] wysyłek
    }
requests = { $count } { $count ->
        [one] żądanie
        [few] żądania
       *[many] żądań
    }
it-or-them = { $count ->
       *[other] je
    }
yes = tak
no = nie

## Joining and quoting

two-sentences = { $first } { $second }
two-clauses = { $first }; { $second }
with-cause = { $what }: { $cause }
quotation = „{ $text }”

## What has no name of its own

unknown-forms = nieznane adresy
undecided = odbiorcy jeszcze niewybrani
