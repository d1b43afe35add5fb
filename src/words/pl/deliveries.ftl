## Deliveries

state-pending = czeka
state-delivered = dostarczono
state-skipped = pominięto
state-failed = nie udało się
state-held = wstrzymano
state-cancelled = anulowano
outcome-retry = do ponowienia
wait-running = Wysyłka właśnie trwa.
wait-queued = Czeka na swoją kolej.
wait-paused = Odbiorca ma ustawione `paused = true`.
wait-removed = Odbiorcy nie ma w konfiguracji.
wait-broken = W ustawieniach odbiorcy jest błąd.
wait-undecided = Nie wybrano jeszcze odbiorców; jeśli to trwa, formularz ma błąd albo został usunięty.
wait-asked = Odbiorca poprosił o przerwę.
wait-failing = Odbiorca nie działa: { $detail }.
wait-error = { $detail }.
next-try = Następna próba: { $time }.
next-try-soon = Następna próba, gdy tylko odbiorca będzie wolny.
no-next-try = Sama nie zostanie ponowiona.
