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
wait-undecided = Nie wybrano jeszcze odbiorców; jeśli to trwa, formularz ma błąd.
wait-form-gone = Żaden formularz nie ma nazwy `{ $form }`. Dopisz ją do `aliases` właściwego formularza.
wait-asked = Odbiorca poprosił o przerwę.
wait-failing = Odbiorca nie działa: { $detail }.
wait-error = { $detail }.
next-try = Następna próba: { $time }.
next-try-soon = Następna próba, gdy tylko odbiorca będzie wolny.
no-next-try = Sama nie zostanie ponowiona.

## Why a lead is held

hold-match = spełniony jest warunek `hold_when`
hold-repeat = to powtórka wcześniejszego zgłoszenia
hold-flood = przyszło więcej zgłoszeń, niż pozwala `hold_above`
hold-sibling = przywrócono je z kopii innej instalacji
hold-damage = zapis jego wysyłek przepadł w uszkodzonej bazie

## Verdicts, and the leads that wait for a person

verdict-held = wstrzymane
verdict-junk = spam
left-out = Pominięto: { $what }.
left-out-held = wstrzymane zgłoszenia ({ $count })
left-out-tests = próbne: { leads }
left-out-junk = spam ({ $count })
waiting-none = Żadne zgłoszenie nie jest wstrzymane ani nie czeka na wznowienie wysyłki.
waiting-held = Wstrzymano do przejrzenia { leads }.
waiting-held-repeats = Wstrzymano { leads }, w tym powtórki, których nie trzeba przeglądać: { $repeats }.
waiting-paused = Zgłoszenia czekające na wznowienie wysyłki ({ $names }): { $count }.

## What the queue says of an attempt

queue-unwanted = warunek `when` nie jest spełniony
queue-interrupted = przerwano przy zatrzymywaniu serwera
queue-cut-off = próba została przerwana: jej serwer zatrzymał się lub zawiesił
queue-outcome-unknown = wynik jest nieznany: wiadomość mogła dotrzeć, więc nie zostanie wysłana ponownie
queue-spared = tak samo zawiodło kilka zgłoszeń, więc pozostałe czekają
queue-given-up = odbiorca nie działał aż do `give_up_after`
queue-lead-erased = zgłoszenie zostało w międzyczasie usunięte
queue-cannot-read = nie można odczytać zgłoszenia
queue-cannot-save = nie można zapisać postępu
queue-taken-over = wysyłka została w międzyczasie usunięta lub przejęta
queue-panicked = próbę przerwał błąd programu; prosimy go zgłosić

## Rozdzielenie klientów

no-client = brak klienta
two-clients = { $first }, { $second }
all-clients = Wszyscy klienci
client-filter = Klient
client-is-unknown = nie ma klienta `{ $name }`; nazwą klienta jest nazwa jego pliku w `clients/`, bez `.toml`
forms-taken = Formularze: { $forms }.
forms-taken-of-client = Formularze klienta { $client }: { $forms }.
erase-only-of-clients = Przeszukano tylko zgłoszenia tych klientów: { $clients }.
report-spans-clients = ten raport łączyłby zgłoszenia kilku klientów: { $clients }; wybierz jednego albo wskaż każdego z nich
resend-to-another-client = odbiorca `{ $destination }` należy do klienta { $owner }, a zgłoszenie z formularza `{ $form }` nie (jego klient: { $client }), więc niczego nie wysłano; wybierz innego odbiorcę
request-of-another-client = przyszło do klienta { $client }, a formularz `{ $form }` do niego nie należy
queue-barred = odbiorca należy teraz do innego klienta niż zgłoszenie, więc niczego nie wysłano; wyślij zgłoszenie do innego odbiorcy i anuluj tę wysyłkę
wait-form-taken = Formularz `{ $form }` nie należy już do klienta tego zgłoszenia. Wyślij je do innego odbiorcy i anuluj tę wysyłkę.
