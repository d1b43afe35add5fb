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
yes = tak
no = nie

## Messages about leads

new-lead = Nowe zgłoszenie
callback = Prośba o oddzwonienie
form = Formularz
time = Czas
page = Strona
source = Źródło
direct = wejście bezpośrednie
other-fields = Pozostałe pola
open-in-panel = Otwórz w OctaForms
alert = Alarm: { $kind } ({ $subject })
alerts = { $count } { $count ->
        [few] alarmy
       *[many] alarmów
    } z octaforms-receiver

## Kinds of problem

kind-store_unavailable = baza niedostępna
kind-store_damaged = baza uszkodzona
kind-store_replaced = baza podmieniona
kind-receiver_was_down = przerwa w odbieraniu
kind-alerts_failing = alarmy nie dochodzą
kind-reload_failed = nie wczytano konfiguracji
kind-config_mistake = błąd w konfiguracji
kind-leads_spooled = zgłoszenia w buforze
kind-spool_damaged = bufor uszkodzony
kind-retention_shortened = skrócony czas przechowywania
kind-erasure_unfinished = niedokończone usuwanie
kind-requests_refused = odrzucone żądania
kind-rejected_full = brak miejsca na odrzucone
kind-rejected_expiring = odrzucone żądania wkrótce wygasną
kind-rejected_expired = odrzucone żądania wygasły
kind-delivery_failed = nieudana wysyłka
kind-destination_failing = odbiorca nie działa
kind-destination_removed = odbiorca usunięty
kind-destination_backlog = zaległe wysyłki
kind-lead_unrouted = zgłoszenie bez odbiorcy
kind-recipient_refused = adresat odrzucony
kind-leads_held = wstrzymane zgłoszenia
kind-secret_rotation = rotacja sekretu
kind-form_silent = brak zgłoszeń
kind-destination_recovered = odbiorca znów działa

## Problems: what happened, and what to do

store-cannot-write = Nie można zapisywać do bazy: { $detail }. Zgłoszenia czekają w buforze, a bez
    niego dostają odpowiedź 503. Sprawdź dysk lub bazę danych.
store-cannot-be-read = Nie można odczytać bazy: { $detail }. Sprawdź dysk lub bazę danych.
no-server = Od { $span } żaden serwer nie zapisał nic w bazie: nie działa albo nie może zapisywać.
store-damaged = Baza danych jest uszkodzona ({ $detail }), więc wysyłki mogą stać w miejscu. Odzyskaj
    ją według rozdziału „A damaged store” w instrukcji.
store-replaced = Plik bazy został usunięty, podmieniony lub opróżniony; zauważono to { $until }.
    Nowe zgłoszenia trafiają do pliku, który jest tam teraz. Przywróć kopię zapasową albo odszukaj
    wcześniejsze zgłoszenia w panelu OctaForms.
spool-replaced = Przed { $until } usunięto lub podmieniono katalog bufora, w którym czekały zgłoszenia.
    Odszukaj je w panelu OctaForms.
was-down = Od { $since } do { $until } żaden serwer nie odbierał zgłoszeń. Sprawdź ten okres w panelu
    OctaForms, we wszystkich formularzach.
alerts-failing = Alarmy nie dochodzą do { $subject } od { $since }: { $detail }. Popraw ustawienia tego
    odbiorcy.
reload-failed = Nie zastosowano nowej konfiguracji: { $detail }.
mistake-form_refuses = Błąd w ustawieniach formularza: { $detail }. Jeśli serwer nie ma jego
    wcześniejszych ustawień, żądania dostają odpowiedź 503 i są zachowywane do czasu poprawki.
mistake-form_waits = Błąd w ustawieniach formularza: { $detail }. Jeśli serwer nie ma jego
    wcześniejszych ustawień, zgłoszenia są zapisywane i czekają na poprawkę.
mistake-destination_waits = Błąd w ustawieniach odbiorcy: { $detail }. Jeśli serwer nie ma jego
    wcześniejszych ustawień, wysyłki czekają na poprawkę.
mistake-account_waits = Błąd w ustawieniach konta pocztowego: { $detail }. Odbiorcy, którzy z niego
    korzystają, czekają na poprawkę.
recipient-refused = Serwer odrzuca adresata { $detail } u odbiorcy { $subject }. Pominięte wiadomości
    między { $since } a { $until }: { $count }; pozostali adresaci je dostali. Popraw go albo usuń.
held = Formularz { $subject } wstrzymał { leads }, bo w ciągu godziny przyszło ich więcej, niż pozwala
    `hold_above`. Przejrzyj je, a potem zwolnij, anuluj albo usuń.
spooled = Bufor { $detail } przechowuje { leads } do zapisania w bazie, najstarsze od { $span }. Nie
    usuwaj tego katalogu; opróżni się sam, gdy baza je przyjmie.
spool-unreadable = Nie można odczytać bufora: { $detail }.
spool-damaged = Bufor { $detail } zawiera { $count } { $count ->
        [one] nieczytelny wpis
        [few] nieczytelne wpisy
       *[many] nieczytelnych wpisów
    } z około { $since }. Sprawdź ten czas w panelu OctaForms, a potem usuń pliki `*.damaged`.
retention-shortened = Czas przechowywania dla formularza { $subject } wynosi teraz { $detail }, więc
    { $until } serwer bezpowrotnie usunie { leads }. Jeśli to pomyłka, przywróć wcześniej poprzednią
    wartość `retention`.
erasure-unfinished = Treść usuniętych lub wygasłych zgłoszeń nadal jest w plikach bazy: { $detail }. Zwolnij
    miejsce na dysku albo zatrzymaj program, który czyta bazę. Serwer ponawia próby.
refused-kept = Formularz { $subject } ma { $count } { $count ->
        [one] odrzucone żądanie, które może być zgłoszeniem
        [few] odrzucone żądania, które mogą być zgłoszeniami
       *[many] odrzuconych żądań, które mogą być zgłoszeniami
    }: { $cause }.
refused-lost = Formularz { $subject } bezpowrotnie odrzucił { requests } między { $since } a { $until }:
    { $cause }. Sprawdź ten okres w panelu OctaForms.
missed = Formularz { $subject } odpowiedział 503 na { leads } między { $since } a { $until }, bo zapis
    się nie udał. Sprawdź ten okres w panelu OctaForms.
rejected-full = Do formularza { $subject } przyszło zbyt wiele niezweryfikowanych żądań, więc między
    { $since } a { $until } bezpowrotnie pominięto { requests }. Popraw sekret i sprawdź ten okres w
    panelu OctaForms.
expiring = Formularz { $subject } przechowuje { requests }, które zaczną wygasać { $until }. Do tego
    czasu usuń przyczynę, przyjmij je albo skasuj.
expired-genuine = Formularz { $subject } stracił przez wygaśnięcie { requests } z prawidłowym podpisem.
    Sprawdź w panelu OctaForms okres od { $since } do { $until }.
expired-unverified = Formularz { $subject } stracił przez wygaśnięcie { requests } bez weryfikacji.
    Sprawdź w panelu OctaForms okres od { $since } do { $until }.
failed = Odbiorca { $subject } ma { $count } { $count ->
        [one] nieudaną wysyłkę
        [few] nieudane wysyłki
       *[many] nieudanych wysyłek
    }; ostatni błąd: { $detail }. Zgłoszenia są zachowane. Usuń przyczynę i ponów
    (`deliveries retry`) albo anuluj (`deliveries cancel`).
failing = Odbiorca { $subject } nie działa od { $span }: { $detail }. Jego zgłoszenia czekają.
recovered = Odbiorca { $subject } znów działa.
removed = Odbiorcy { $subject } nie ma w konfiguracji, a ma { deliveries } w kolejce. Dodaj go z powrotem
    albo anuluj wysyłki (`deliveries cancel`).
backlog = Odbiorca { $subject } ma { deliveries } w kolejce; najstarsza czeka od { $span }. Sprawdź
    przyczynę (`deliveries list`), kieruj tam mniej zgłoszeń albo anuluj (`deliveries cancel`).
unrouted = Wszyscy odbiorcy pominęli { leads } z formularza { $subject }. Popraw warunek `when` i wyślij
    ponownie (`leads resend`). Jeśli tak ma być, dodaj `log` do `deliver_to` tego formularza.
rotation = W formularzu { $subject } trwa rotacja sekretu: jeden z dwóch podpisów nie pasuje do żadnego
    ustawionego sekretu. Wpisz nowy sekret, zanim stary wygaśnie.
silent = Formularz { $subject } nie dostał zgłoszenia od { $span }. Sprawdź stronę oraz webhook w panelu.
earlier = { $detail }
of-forms = { $count ->
        [one] Formularz
       *[other] Formularze
    }: { $detail }.
to-dismiss = Potem wykonaj: `{ $detail }`.
is-over = Ten problem już minął.

## Why a request was refused

cause-missing_signature = brakuje nagłówka X-OctaForms-Signature, być może usuwa go proxy; ustaw proxy
    tak, by go przekazywało
cause-stale_timestamp = znacznik czasu jest poza tolerancją i nie pasuje żaden sekret; sprawdź zegar
    serwera i sekret
cause-stale_but_signed = podpis jest prawidłowy, ale czas się nie zgadza; ustaw zegar, a potem przyjmij
    żądanie (`rejected accept`)
cause-clock_ahead = podpis jest prawidłowy, ale zegar serwera spieszy się o { $detail } s (albo to
    powtórka); ustaw zegar, a potem przyjmij żądanie
cause-clock_behind = podpis jest prawidłowy, ale zegar serwera spóźnia się o { $detail } s (albo to
    powtórka); ustaw zegar, a potem przyjmij żądanie
cause-invalid_signature = nie pasuje żaden sekret; skopiuj aktualny z panelu OctaForms
cause-other_forms_secret = podpis pasuje do sekretu formularza `{ $detail }`; popraw adres w panelu albo
    sekrety obu formularzy
cause-mistyped_url = nie ma formularza o tej nazwie, ale podpis pasuje do sekretu formularza
    `{ $detail }`; dodaj tę nazwę do jego `aliases`
cause-invalid_payload = podpis jest prawidłowy, ale to nie jest zgłoszenie albo przekracza ono limit;
    obejrzyj je poleceniem `rejected show`
cause-not_an_object = podpis jest prawidłowy, ale treść nie jest obiektem JSON; obejrzyj ją poleceniem
    `rejected show`
cause-no_id = podpis jest prawidłowy, ale w treści brakuje `id` o długości od 1 do 255 bajtów; obejrzyj
    ją poleceniem `rejected show`
cause-too_deep = podpis jest prawidłowy, ale treść ma ponad 128 poziomów zagnieżdżenia; obejrzyj ją
    poleceniem `rejected show`
cause-too_many_values = podpis jest prawidłowy, ale treść ma więcej wartości, niż pozwala
    `server.max_values`; zwiększ ten limit, jeśli to zgłoszenie
cause-wrong_form = podpis jest prawidłowy, ale formId różni się od `form_id` tego formularza; popraw to
    ustawienie albo adres w panelu
cause-unknown_form = nie ma formularza o tej nazwie; dodaj go, dopisz nazwę do `aliases` innego albo
    popraw adres w panelu na /webhooks/NAZWA
cause-broken_form = w ustawieniach formularza jest błąd, więc nie może on sprawdzać podpisów; uruchom
    `check`
cause-body_too_slow = treść nie dotarła w całości w ciągu 10 s; sprawdź proxy i sieć
cause-body_too_large = treść przekracza `server.max_body`; zwiększ ten limit, jeśli to było zgłoszenie
cause-unavailable = zapis nie udał się na czas; sprawdź dysk lub bazę danych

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

## The console

skip-to-content = Przejdź do treści
pages = Strony
overview = Przegląd
leads-page = Zgłoszenia
rejected-page = Odrzucone
all-is-well = Wszystko w porządku
all-is-well-text = Żadne zgłoszenie nie utknęło ani nie zostało odrzucone.
things-to-look-at = { $count } { $count ->
        [one] sprawa
        [few] sprawy
       *[many] spraw
    } do sprawdzenia
show-rows = Pokaż
dismiss = Zamknij sprawę
alerts-none = Alarmy są wyłączone. Aby dowiadywać się o problemach, ustaw `alerts.deliver_to`.
alerts-work = Alarmy trafiają do: { $names }.
alerts-fail = Alarmy mają trafiać do: { $names }, ale nie dochodzą.
forms = Formularze
last-lead = Ostatnie zgłoszenie { $span } temu
no-leads-yet = Nie ma jeszcze zgłoszeń. W panelu OctaForms skieruj webhook na `/webhooks/{ $form }` pod
    publicznym adresem tego serwera.
all-refused = Żądania przychodziły, ale wszystkie zostały odrzucone.
only-logs = tylko dziennik
only-stored = tylko zapis
not-configured = poza konfiguracją
needs-attention = wymaga uwagi
chart = Zgłoszenia dziennie, od najstarszych: { $counts }
today = dziś: { $count }
destinations = Odbiorcy
destination = Odbiorca
no-destinations = Zgłoszenia są tylko zapisywane. Dodaj odbiorcę w konfiguracji i wpisz go w
    `deliver_to` formularza.
column-delivered = Dostarczone
column-skipped = Pominięte
column-held = Wstrzymane
column-waiting = W kolejce
column-failed = Nieudane
oldest = najstarsza { $span }
last-error = Ostatni błąd
error-is-over = minął
is-failing = nie działa
is-paused = pauza
rejected-title = Oczekujące, nieudane i odrzucone
all-forms = Wszystkie formularze
filter = Pokaż
show-everything = Pokaż wszystko
deliveries-heading = Wysyłki
no-deliveries = Nie ma oczekujących ani nieudanych wysyłek.
group-failed = { $destination }: { $count } { $count ->
        [one] nieudana
        [few] nieudane
       *[many] nieudanych
    }
group-pending = { $destination }: { $count } w kolejce
retry-these = Ponów te ({ $count })
cancel-these = Anuluj te ({ $count })
held-heading = Wstrzymane zgłoszenia
release = Zwolnij
release-these = Zwolnij te ({ $count })
retry-now = Ponów teraz
cancel = Wróć
give-up = Anuluj
lead = Zgłoszenie
attempts = Próby
reason = Powód
actions = Działania
show-all = Pokaż wszystkie ({ $count })
older = Starsze
newer = Nowsze
any-state = Dowolny stan
to = Do
last-month = Poprzedni miesiąc
client-report = Raport dla klienta
test-lead = próbne
next = Dalej…
search-expired = To wyszukiwanie wygasło. Wyszukaj ponownie.
erase-these = Usuń te zgłoszenia…
erase-in-all-forms = Przeszukano wszystkie formularze.
erase-only-in = Przeszukano tylko te formularze: { $forms }.
erase-ambiguous = Te zgłoszenia pochodzą od różnych osób. Zaznacz te, które mają zostać usunięte.
erase-unshown = Starsze pasujące zgłoszenia, których tu nie pokazano: { $count }.
matched-by-field = Pasuje pole
matched-by-filters = Pasuje do filtrów
linked = Te zgłoszenia mają inny adres lub numer tej samej osoby. Zostaną, jeśli ich nie zaznaczysz.
confirm-resend = { $to } nie jest odbiorcą tego zgłoszenia. Formularze, które tam wysyłają: { $forms }.
confirm-resend-button = Mimo to wyślij do { $to }
refused-requests = Odrzucone żądania
refused-lede = Popraw konfigurację, a żądania, które przejdą wtedy wszystkie kontrole, same staną się
    zgłoszeniami.
no-refused = Nie ma odrzuconych żądań. Jeśli sekret lub adres okaże się błędny, zgłoszenia poczekają
    tutaj na poprawkę.
request = Żądanie
request-number = Nr { $number }
from = Od
expires = wygasa { $time }
genuine = podpis prawidłowy
unverified = bez weryfikacji
cause-and-remedy = Przyczyna i rozwiązanie
accept = Przyjmij jako zgłoszenie
accept-these = Przyjmij spóźnione ({ $count })
remove = Usuń
remove-these = Usuń te ({ $count })
remove-warning = Zgłoszeń, które są wśród nich, nie da się potem odzyskać.
remove-open = Usuń…
only-counted = Tylko policzone
count = Liczba
last-at = ostatnio { $time }
search = Szukaj
search-hint = Nazwisko, adres, telefon lub dowolny tekst
name = Imię i nazwisko
no-name = Bez nazwiska
address = Kontakt
received = Odebrano
delivery = Wysyłka
no-match = Nic nie pasuje. Wpisz część słowa albo sprawdź, czy żądanie nie zostało odrzucone.
no-leads = Nie ma jeszcze zgłoszeń. Wyślij formularz albo uruchom `octaforms-receiver send`, aby dostać
    zgłoszenie próbne.
only-unrouted = Tylko zgłoszenia pominięte przez wszystkich odbiorców.
export-all = Eksportuj wszystkie pasujące
export = Eksportuj
erase-person = Usuń dane tej osoby…
erase-open = Usuń…
erase = Usuwanie
erase-question = Usunąć { leads }?
erase-requests = Odrzucone żądania, które też znikną: { $count }.
erase-warning = Tego nie da się cofnąć. Usunięcie nie obejmuje kopii zapasowych, buforów na innych
    maszynach ani odbiorców, do których zgłoszenie już trafiło.
erase-for-good = Usuń bezpowrotnie
nothing-to-erase = Nie ma czego usuwać
nothing-to-erase-text = Nie pasuje żadne zgłoszenie ani odrzucone żądanie. Poszukaj innej pisowni.
mentions = Tę osobę wymieniają też zgłoszenia innych osób ({ $count }). Zostaną, jeśli ich nie zaznaczysz.
fields = Pola
no-fields = To zgłoszenie nie ma pól.
context = Kontekst
no-destination = Tylko zapisane: formularz nie miał odbiorców.
send-to = Wyślij gdzie indziej
resend = Wyślij ponownie do { $to }
timeline = Historia
received-and-stored = Odebrano i zapisano
attempt = próba { $number }
reply = Odpowiedź
did-not-work = To się nie udało
back-to-overview = Wróć do przeglądu
no-such-page = Nie ma takiej strony.
no-such-lead = Tego zgłoszenia nie ma w bazie. Zostało usunięte albo minął czas jego przechowywania.
no-such-request = Tego żądania już nie ma.
outdated-page = Ten odnośnik lub przycisk dotyczył innego zgłoszenia albo żądania: po przywróceniu kopii numery
    są nadawane ponownie. Nic nie zmieniono. Wyszukaj je jeszcze raz.
bad-request = W adresie lub formularzu jest błąd: { $detail }
failure = Wystąpił błąd: { $detail }

## What an action did

done-queued = Dodano do kolejki { deliveries } ({ $name }). Odśwież stronę za chwilę, aby zobaczyć wynik.
done-cancelled = Anulowano { deliveries } ({ $name }).
done-erased = Usunięto { leads }. Dane w kopiach zapasowych i u odbiorców trzeba usunąć osobno.
done-removed = Usunięto { requests } ({ $name }).
done-accepted = Przyjęto { requests } ({ $name }).
done-duplicate = Formularz miał już to zgłoszenie, więc żądanie usunięto.
done-dismissed = Zamknięto sprawę: { $name }.
done-nothing = Nic nie zrobiono: stan zmienił się od wczytania strony.
everything = wszystkie
done-cut = W ostatnim eksporcie skrócono wartości zbyt długie na komórkę: { $count }. CSV zachowuje je w
    całości.

## Reports

summary = Podsumowanie
campaign = Kampania
day = Dzień
leads-per-day = Zgłoszenia dziennie
other-sources = inne

## The fixed phrases of attempts' summaries, by their English words

said-check-the-token = sprawdź token
said-check-the-url = sprawdź adres
said-cannot-connect = nie można się połączyć
said-the-request-failed = żądanie nie powiodło się
said-no-answer-within-the-timeout = brak odpowiedzi w wyznaczonym czasie
said-redirects-are-not-followed-so-set-the-final-url = przekierowania nie są obsługiwane, podaj adres
    docelowy
said-when-is-false = warunek `when` nie jest spełniony
said-interrupted-by-a-shutdown = przerwano przy zatrzymywaniu serwera
said-the-attempt-was-cut-off = próba została przerwana
said-its-server-stopped-or-stalled = jej serwer zatrzymał się lub zawiesił
said-the-destination-was-down-until-give-up-after = odbiorca nie działał aż do `give_up_after`
said-its-settings-have-a-mistake = w jego ustawieniach jest błąd
said-the-webhook-or-its-channel-is-gone = webhook lub jego kanał już nie istnieje
said-the-disk-hangs = dysk nie odpowiada
said-a-write-has-not-finished-for-seconds = zapis trwa od wielu sekund
said-the-database-does-not-answer = baza danych nie odpowiada
said-the-database-is-locked-by-another-program-or-by-an-erasure = bazę blokuje inny program albo
    trwające usuwanie danych
said-logged = zapisano w dzienniku
said-written = zapisano

said-check-the-login = sprawdź login i hasło
said-check-the-account-s-plan-and-payments = sprawdź abonament i płatności
said-check-what-this-token-or-address-is-allowed = sprawdź uprawnienia tokenu lub adresu
said-the-account-s-daily-limit-is-spent = wyczerpano dzienny limit konta
said-every-recipient-was-refused = odrzucono wszystkich adresatów
said-several-leads-have-failed-like-this-so-the-rest-wait = tak samo zawiodło kilka zgłoszeń, więc
    pozostałe czekają
said-correct-it-and-retry = popraw to i ponów
said-top-the-account-up = doładuj konto
said-hold-when-is-true = spełniony jest warunek `hold_when`
said-it-repeats-an-earlier-lead = to powtórka wcześniejszego zgłoszenia
said-more-leads-came-than-hold-above = przyszło więcej zgłoszeń, niż pozwala `hold_above`
said-the-lead-has-no-valid-address = zgłoszenie nie ma poprawnego adresu
said-sent-by-an-earlier-attempt = wysłano we wcześniejszej próbie
said-row-added = dodano wiersz
