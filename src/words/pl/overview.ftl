## The console's menu, its first page and a client's page

menu-decisions = Do decyzji
clients = Klienci
own-forms = Formularze bez klienta
waits-for-decision = Czeka na decyzję
go-decide = Przejrzyj i zdecyduj
awaiting-held = { $count } { $count ->
        [one] wstrzymane zgłoszenie
        [few] wstrzymane zgłoszenia
       *[many] wstrzymanych zgłoszeń
    }
awaiting-failed = { $count } { $count ->
        [one] nieudana wysyłka
        [few] nieudane wysyłki
       *[many] nieudanych wysyłek
    }
awaiting-waiting = { $count } { $count ->
        [one] wysyłka
        [few] wysyłki
       *[many] wysyłek
    } w kolejce
awaiting-refused = { $count } { $count ->
        [one] odrzucone żądanie
        [few] odrzucone żądania
       *[many] odrzuconych żądań
    }
to-decide = { $count } do decyzji
has-mistake = błąd w ustawieniach
more-on-next-page = Więcej na następnej stronie
concerns-many-clients = Liczba klientów, których to dotyczy: { $count }.
only-reported = Tylko liczone w raporcie
is-well = OK
column-state = Stan
column-last-lead = Ostatnie zgłoszenie
column-months = Ten miesiąc / poprzedni
column-days = Dziennie, przez 4 tygodnie
last-lead-short = Ostatnie:
this-month-short = Ten miesiąc
last-month-short = poprz.
this-month = Ten miesiąc
ago = { $span } temu
no-leads-so-far = Brak zgłoszeń
show-leads = Pokaż zgłoszenia
count-failed = nieudane: { $count }
count-pending = w kolejce: { $count }
download-report = Pobierz
report-has-real-only = Raport pomija zgłoszenia wstrzymane, testowe i spam.
report-goes-to = Co miesiąc trafia e-mailem do: { $addresses }.
settings-are-in = Ustawienia są w pliku `{ $file }`.
history-shown = Najnowsze wpisy: { $count }.
open-in-console = Otwórz w konsoli
problem-link = W konsoli: { $url }
a-console-url = adres konsoli, na przykład https://konsola.example.com

## Who is told, and what is watched

safeguards = { $alerts } { $backup } { $probe }
alerts-none = Alarmy do nikogo nie trafiają (`alerts.deliver_to`).
alerts-heartbeat = Problem wstrzymuje sygnał życia.
alerts-and-heartbeat = Alarmy trafiają do: { $names }, a serwer wysyła sygnał życia.
alerts-by-default = Alarmy trafiają do: { $names }, tak jak wszystkie zgłoszenia.
alerts-work = Alarmy trafiają do: { $names }.
backups-on = Kopie zapasowe są włączone.
backups-off = Kopie zapasowe są wyłączone (`backup.url`).
backups-elsewhere = Za kopie zapasowe odpowiadają narzędzia bazy PostgreSQL.
reach-watched = Sonda sprawdza adres publiczny.
reach-not-watched = Adresu publicznego nie sprawdza żadna sonda (`server.public_url`).
