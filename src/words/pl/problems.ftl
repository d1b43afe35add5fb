## Kinds of problem

kind-store_unavailable = baza niedostępna
kind-store_damaged = baza uszkodzona
kind-store_replaced = baza podmieniona
kind-unreachable = serwer nieosiągalny
kind-certificate_expiring = certyfikat wkrótce wygaśnie
kind-receiver_was_down = przerwa w odbieraniu
kind-alerts_failing = alarmy nie dochodzą
kind-reload_failed = nie wczytano konfiguracji
kind-config_mistake = błąd w konfiguracji
kind-leads_spooled = zgłoszenia w buforze
kind-spool_damaged = bufor uszkodzony
kind-retention_shortened = skrócony czas przechowywania
kind-erasure_unfinished = niedokończone usuwanie
kind-clock_untrusted = niepotwierdzony zegar
kind-backup_failing = kopie zapasowe nie działają
kind-backup_shared = Wspólne miejsce kopii
kind-client_changed = Zmiana klienta
kind-report_failing = nie wysłano raportu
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
kind-review_due = zgłoszenia do przejrzenia
kind-secret_rotation = rotacja sekretu
kind-form_silent = brak zgłoszeń
kind-destination_recovered = odbiorca znów działa

## The history

history-sentence = { $text }.
history-erased = Usunięto { leads }
history-erased-with-requests = Usunięto { leads } i { $kept } { $kept ->
        [one] zachowane żądanie
        [few] zachowane żądania
       *[many] zachowanych żądań
    }
history-restored = Przywrócono { leads } z kopii z { $since }
history-restored-with-requests = Przywrócono { leads } i { $kept } { $kept ->
        [one] zachowane żądanie
        [few] zachowane żądania
       *[many] zachowanych żądań
    } z kopii z { $since }
history-erased-in-part = Usuwano dane, gdy w bazie mogło brakować zgłoszeń, więc po przywróceniu kopii trzeba to powtórzyć
history-expired = Tego dnia usunięto { leads } z { $subject } po upływie okresu przechowywania
history-report-sent = Wysłano raport klienta { $subject } za { $month }, obejmujący { leads }
history-form = formularza { $title }
history-unknown-form = adresu bez formularza
history-client = klienta { $title }
history-destination = odbiorcy { $name }
history-span = od { $since } do { $until }
incident-store_unavailable = Baza danych była niedostępna { history-span }
incident-store_damaged = Baza danych była uszkodzona { history-span }
incident-store_replaced = Zapisane dane podmieniono i brakowało w nich czasu { history-span }
history-other-store = Pod adresem `backup.url` znaleziono kopie innej bazy, wykonane { history-span }
incident-unreachable = Publiczny adres był nieosiągalny { history-span }
incident-certificate_expiring = Certyfikat był bliski wygaśnięcia { history-span }
incident-receiver_was_down = Żaden serwer nie przyjmował zgłoszeń { history-span }
incident-alerts_failing = Odbiorca { $subject } nie przyjmował alertów { history-span }
incident-reload_failed = Zmienionej konfiguracji nie dało się wczytać { history-span }
incident-config_mistake = Ustawienia { $subject } miały błąd { history-span }
incident-leads_spooled = Zgłoszenia czekały na dysku na bazę danych { history-span }
incident-spool_damaged = Bufor, w którym zgłoszenia czekają na bazę, był uszkodzony { history-span }
incident-retention_shortened = Krótszy okres przechowywania dla { $subject } czekał na wejście w życie { history-span }
incident-erasure_unfinished = Usunięty tekst pozostawał w plikach bazy { history-span }
incident-clock_untrusted = Zegar był niewiarygodny, więc usuwanie danych i raporty czekały { history-span }
incident-backup_failing = Nie udawało się wykonać kopii zapasowej { history-span }
incident-backup_shared = Z miejsca na kopie korzystała inna instalacja { history-span }
incident-client_changed = Nie było wiadomo, czy { $subject } to wcześniejszy klient, { history-span }
incident-report_failing = Nie udawało się wysłać raportu klienta { $subject } { history-span }
incident-requests_refused = Problem z odrzuconymi żądaniami do { $subject } trwał { history-span }
incident-rejected_full = Brakowało miejsca na odrzucone żądania do { $subject } { history-span }
incident-rejected_expiring = Odrzucone żądania do { $subject } były bliskie wygaśnięcia { history-span }
incident-rejected_expired = Wygasły odrzucone żądania do { $subject }, które przyszły { history-span }
incident-delivery_failed = Odbiorca { $subject } miał nieudane wysyłki { history-span }
incident-destination_failing = Odbiorca { $subject } nie działał { history-span }
incident-destination_removed = Odbiorca { $subject } miał zgłoszenia w kolejce, ale nie miał ustawień { history-span }
incident-destination_backlog = Odbiorca { $subject } miał zaległości { history-span }
history-undecided = Nie można było wybrać odbiorców zgłoszeń { history-span }
incident-recipient_refused = Jeden z adresatów odbiorcy { $subject } był odrzucany { history-span }
incident-lead_unrouted = Wszyscy odbiorcy pomijali zgłoszenia z { $subject } { history-span }
incident-leads_held = Zalew zgłoszeń z { $subject } był wstrzymany { history-span }
incident-review_due = Zgłoszenia z { $subject } czekały na decyzję { history-span }
incident-secret_rotation = Zmiana sekretu { $subject } trwała { history-span }
incident-form_silent = Nie było zgłoszeń z { $subject } { history-span }
history-waited = { leads } { $count ->
        [one] czekało i zostało zapisane
        [few] czekały i zostały zapisane
       *[many] czekało i zostało zapisanych
    }
history-may-be-missing = Zgłoszenia z tego czasu mogą być tylko w panelu OctaForms
history-requests = Liczba żądań: { $count }
history-requests-lost = Liczba żądań, które mogą być tylko w panelu OctaForms: { $count }
history-deliveries = Liczba wysyłek: { $count }
history-leads = Liczba zgłoszeń: { $count }
outcome-fixed = Problem naprawiono
outcome-recovered = Potem wszystko wróciło do normy
outcome-queued-again = Wróciły do kolejki
outcome-sent-on = Zwolniono je do wysyłki
outcome-requests-recovered = Odzyskano je jako zgłoszenia
outcome-requests-deleted = Żądania usunięto i nie stały się zgłoszeniami
outcome-requests-expired = Żądania wygasły i nie stały się zgłoszeniami
outcome-paused = Potem go wstrzymano i nie wiadomo, czy działa
outcome-dismissed = Ktoś zamknął ten problem
outcome-gave-up = Z wysyłek zrezygnowano, więc nie dotarły
outcome-leads-removed = Zgłoszenia usunięto albo oznaczono jako spam, więc nie dotarły
outcome-destination-or-leads-removed = Potem usunięto go albo jego zgłoszenia i nie wiadomo, czy działa
outcome-files-deleted = Uszkodzone pliki usunięto
outcome-unconfigured = Problem minął, bo zmieniono albo usunięto to ustawienie
outcome-retention-applied = Potem wszedł w życie

## Problems: what happened, and what to do

store-cannot-write = Nie można zapisywać do bazy: { $detail }. Zgłoszenia czekają w buforze, a bez
    niego dostają odpowiedź 503. Sprawdź dysk lub bazę danych.
store-cannot-be-read = Nie można odczytać bazy: { $detail }. Sprawdź dysk lub bazę danych.
no-server = Od { $span } żaden serwer nie zapisał nic w bazie: nie działa albo nie może zapisywać.
store-damaged = Baza danych jest uszkodzona ({ $detail }), więc wysyłki mogą stać w miejscu. Jeśli to
    SQLite, zatrzymaj serwer, przenieś plik bazy i jego plik `-wal` do innego folderu i uruchom serwer
    ponownie. Potem `restore PLIK` odzyska z przeniesionego pliku to, co da się odczytać, a `restore`
    doda to, co jest w kopiach zapasowych.
store-replaced = Plik bazy został usunięty, podmieniony lub opróżniony; zauważono to { $until }.
    Nowe zgłoszenia trafiają do pliku, który jest tam teraz. Przywróć kopię zapasową albo odszukaj
    wcześniejsze zgłoszenia w panelu OctaForms.
spool-replaced = Przed { $until } usunięto lub podmieniono katalog bufora, w którym czekały zgłoszenia.
    Odszukaj je w panelu OctaForms.
store-went-back = Baza cofnęła się w czasie albo została zastąpiona inną: brakuje w niej tego, co zapisano
    od { $since } do { $until }. Przywróć nowszą kopię zapasową albo sprawdź ten okres w panelu
    OctaForms, we wszystkich formularzach.
was-down = Od { $since } do { $until } żaden serwer nie odbierał zgłoszeń{ $count ->
        [0] {""}
        [1] {""}
       *[other] , z przerwami: zatrzymywał się { $count } razy, a przyczynę podaje jego dziennik
    }. Część zgłoszeń mogła nie dotrzeć. Sprawdź ten okres w panelu OctaForms, we wszystkich formularzach.
after-copy = W przywróconej kopii może brakować zgłoszeń, które nadeszły od { $since } do { $until }.
    Sprawdź ten okres w panelu OctaForms, we wszystkich formularzach.
was-unreachable = Od { $since } do { $until } adres { $detail } był nieosiągalny, więc część zgłoszeń mogła
    nie dotrzeć. Sprawdź ten okres w panelu OctaForms, we wszystkich formularzach.
unreachable = Od { $since } zgłoszenia mogą nie docierać. { $detail }. Sprawdź domenę, certyfikat i proxy.
never-reached = { $detail }. Ten adres jeszcze ani razu nie zadziałał. Sprawdź domenę, certyfikat i proxy.
    Jeśli ta maszyna nie może połączyć się z własnym adresem, usuń `server.public_url`.
certificate-expiring = Certyfikat adresu { $detail } wygasa { $until }. Potem zgłoszenia przestaną docierać.
    Sprawdź, dlaczego proxy go nie odnowiło.
probe-failed = Żądanie próbne wysłane na { $url } nie dotarło do tego serwera: { $step }
probe-not-sent = nie udało się go wysłać
probe-dns = nie znaleziono nazwy w DNS
probe-connect = nie udało się połączyć
probe-tls = błąd TLS
probe-timeout = minął czas na odpowiedź ({ $span })
probe-cut-off = odpowiedź została przerwana
probe-status = proxy lub inny serwer odpowiada kodem HTTP { $status }
probe-refused = nic nie nasłuchuje na tym porcie
probe-no-route = brak trasy do tego adresu
probe-closed = druga strona zamknęła połączenie
probe-expired = certyfikat wygasł
probe-not-valid-yet = certyfikat nie jest jeszcze ważny
probe-other-name = certyfikat wystawiono na inną nazwę
probe-unknown-issuer = wystawca certyfikatu nie jest zaufany
probe-not-tls = ten port nie obsługuje TLS
probe-no-certificate = proxy odmawia, jak wtedy, gdy nie ma certyfikatu dla tej nazwy
probe-other-server = odpowiedział inny serwer
alerts-failing = Alarmy nie dochodzą do { $subject } od { $since }: { $detail }. Popraw ustawienia tego
    odbiorcy.
reload-failed = Nie zastosowano nowej konfiguracji: { $detail }.
mistake-form_refuses = Błąd w ustawieniach formularza: { $detail }. Jeśli serwer nie ma jego
    wcześniejszych ustawień, żądania dostają odpowiedź 503 i są zachowywane do czasu poprawki.
mistake-form_waits = Błąd w ustawieniach formularza: { $detail }. Jeśli serwer nie ma jego
    wcześniejszych ustawień, zgłoszenia są zapisywane i czekają na poprawkę.
mistake-destination_waits = Błąd w ustawieniach odbiorcy: { $detail }. Jeśli serwer nie ma jego
    wcześniejszych ustawień, wysyłki czekają na poprawkę.
mistake-backups_wait = Błąd w ustawieniach kopii zapasowych: { $detail }. Do czasu poprawki kopie nie
    powstają, chyba że serwer ma jeszcze poprzednie ustawienia.
mistake-retention_waits = Błąd w czasie przechowywania: { $detail }. Do czasu poprawki zgłoszenia nie są
    usuwane, a wszystko inne działa.
mistake-client_waits = Błąd w pliku klienta: { $detail }. Jeśli serwer nie ma jego wcześniejszych
    ustawień, zgłoszenia są zachowywane i czekają na poprawkę.
mistake-account_waits = Błąd w ustawieniach konta pocztowego: { $detail }. Odbiorcy, którzy z niego
    korzystają, czekają na poprawkę.
recipient-refused = Serwer odrzuca adresata { $detail } u odbiorcy { $subject }. Pominięte wiadomości
    między { $since } a { $until }: { $count }; pozostali adresaci je dostali. Popraw go albo usuń.
held = Formularz { $subject } wstrzymał { leads }, bo w ciągu godziny przyszło ich więcej, niż pozwala
    `hold_above`. Przejrzyj je (`leads list --form { $name } --state held`), a potem zwolnij
    (`leads release --form { $name } --state held`) albo oznacz jako spam (`leads junk --form { $name } --state held`).
held-too-long = Formularz { $subject } wstrzymał do przejrzenia { leads }; najstarsze czeka od { $span }.
    Zobacz je (`leads list --form { $name } --state held`), a potem zwolnij (`leads release --form { $name } --state held`) albo oznacz jako spam (`leads junk --form { $name } --state held`).
paused-too-long = Formularz { $subject } ma { leads } w kolejce do wstrzymanego odbiorcy { $detail };
    najstarsze czeka od { $span }. Usuń jego ustawienie `paused` albo anuluj wysyłki
    (`deliveries cancel --form { $name } --destination { $detail } --state pending`).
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
clock-unconfirmed = Zegar serwera został przestawiony albo serwer nie działał przez kilka dni: ostatni pewny czas
    to { $detail }. Zgłoszenia są przyjmowane i dostarczane, ale usuwanie starych danych i wysyłka raportów
    czekają. Jeśli zegar chodzi dobrze, potwierdzi go następne prawdziwe zgłoszenie albo doba pracy. Jeśli
    nie, trzeba go ustawić.
clock-contradicted = Zegar serwera nie zgadza się z czasem, w którym OctaForms podpisał żądanie. Usuwanie starych
    danych i wysyłka raportów czekają. Trzeba ustawić zegar, najlepiej przez NTP. Potwierdzi go następne
    prawdziwe zgłoszenie.
backup-failed = Nie udało się wykonać ostatniej kopii zapasowej: { $detail }. Serwer ponawia próby.
name-reused = Klient { $subject } jest uznawany za nowego klienta o nazwie wcześniejszego i nie dostaje jego
    zgłoszeń. Jego raporty czekają. Jeśli to ten sam klient, dodaj do jego pliku `formerly = ["{ $detail }"]`.
    Jeśli inny, zamknij tę sprawę.
seems-renamed = Klient { $subject } ma formularze klienta `{ $detail }`, którego pliku już nie ma. Jego raporty
    czekają. Jeśli tylko zmienił nazwę, dodaj do jego pliku `formerly = ["{ $detail }"]`. Jeśli to inny klient,
    zamknij tę sprawę.
formerly-lives = { $detail }.
formerly-has-a-file = { $path }: `formerly` wymienia klienta { $other }, który wciąż ma plik; usuń ten plik albo tę
    nazwę. Do tego czasu nic nie zostanie połączone, a raporty tego klienta czekają
report-failed = Nie udało się wysłać raportu miesięcznego za { $detail }. Serwer ponawia próby.
    Sprawdź `report_to` i konto pocztowe tego klienta.
backup-overdue = Od { $span } nie powstała żadna kopia zapasowa, czyli ponad dwa razy dłużej, niż wynosi
    `backup.every`. Sprawdź, czy serwer działa, i przejrzyj jego dziennik.
copies-not-listed = Nie odczytano jeszcze listy kopii pod adresem `backup.url`, więc nie wiadomo, czy którąś
    trzeba przywrócić. Działający serwer zwykle robi to w kilka sekund. Jeśli to potrwa, przejrzyj jego dziennik.
sibling = Inna instalacja zapisuje kopie pod adresem `backup.url`, jako baza { $detail }. Daj każdej instalacji
    osobne miejsce. Jej kopie nie są tu ani usuwane, ani przywracane.
other-store = Pod adresem `backup.url` znaleziono { $count } { $count ->
        [one] kopię
        [few] kopie
       *[many] kopii
    } innej bazy ({ $detail }); najnowsza pochodzi z { $until }. Serwer nie usunie żadnej, dopóki ta baza
    nie zostanie przywrócona. Jeśli wymieniono maszynę lub bazę, odzyskaj zgłoszenia poleceniem `restore`.
    Jeśli to baza innej instalacji, ustaw każdej osobny `backup.url`.
refused-kept = { $form } ma { $count } { $count ->
        [one] odrzucone żądanie, które może być zgłoszeniem
        [few] odrzucone żądania, które mogą być zgłoszeniami
       *[many] odrzuconych żądań, które mogą być zgłoszeniami
    }: { $detail }.
refused-lost = { $form } bezpowrotnie odrzucił { requests } między { $since } a { $until }:
    { $detail }. Sprawdź ten okres w panelu OctaForms.
missed = Formularz { $subject } odpowiedział 503 na { leads } między { $since } a { $until }, bo zapis
    się nie udał. Sprawdź ten okres w panelu OctaForms.
rejected-full = { $form } dostał zbyt wiele niezweryfikowanych żądań, więc między
    { $since } a { $until } bezpowrotnie pominięto { requests }. Popraw sekret i sprawdź ten okres w
    panelu OctaForms.
expiring = { $form } przechowuje { requests }, które zaczną wygasać { $until }. Do tego
    czasu usuń przyczynę, przyjmij je albo skasuj.
expired-genuine = { $form } stracił przez wygaśnięcie { requests } z prawidłowym podpisem.
    Sprawdź w panelu OctaForms okres od { $since } do { $until }.
expired-unverified = { $form } stracił przez wygaśnięcie { requests } bez weryfikacji.
    Sprawdź w panelu OctaForms okres od { $since } do { $until }.
failed = Odbiorca { $subject } ma { $count } { $count ->
        [one] nieudaną wysyłkę
        [few] nieudane wysyłki
       *[many] nieudanych wysyłek
    }; ostatni błąd: { $detail }. Zgłoszenia są zachowane. Usuń przyczynę i ponów
    (`deliveries retry --destination { $name }`) albo anuluj (`deliveries cancel --destination { $name } --state failed`).
failing = Odbiorca { $subject } nie działa od { $span }: { $detail }. Jego zgłoszenia czekają.
recovered = Odbiorca { $subject } znów działa.
removed = Odbiorcy { $subject } nie ma w konfiguracji, a ma { deliveries } w kolejce. Dodaj go z powrotem
    albo anuluj wysyłki (`deliveries cancel --destination { $name } --state pending`).
backlog = Odbiorca { $subject } ma { deliveries } w kolejce; najstarsza czeka od { $span }. Sprawdź
    przyczynę (`deliveries list --destination { $name }`), kieruj tam mniej zgłoszeń albo anuluj (`deliveries cancel --destination { $name } --state pending`).
unrouted = Wszyscy odbiorcy pominęli { leads } z formularza { $subject }. Popraw warunek `when` i wyślij
    ponownie (`leads resend --form { $name } --id ID --to DESTINATION`). Jeśli tak ma być, dodaj `log` do `deliver_to` tego formularza.
rotation = W formularzu { $subject } trwa rotacja sekretu: jeden z dwóch podpisów nie pasuje do żadnego
    ustawionego sekretu. Wpisz nowy sekret, zanim stary wygaśnie.
silent = Formularz { $subject } nie dostał zgłoszenia od { $span }. Sprawdź stronę oraz webhook w panelu.
earlier = { $detail }
of-forms = { $count ->
        [one] Formularz
       *[other] Formularze
    }: { $forms }.
to-add = Brakujące zgłoszenia wprowadź poleceniem `leads add`.
to-dismiss = Potem wykonaj: `{ $command }`.
is-over = Ten problem już minął.
undecided-backlog = Na wybór odbiorców czeka { leads }, najstarsze od { $span }: formularz ma błąd.
    Uruchom `check`.
form-gone = Żaden formularz nie ma nazwy `{ $detail }`, więc nie można wybrać odbiorców ({ leads }).
    Dopisz tę nazwę do `aliases` właściwego formularza albo przywróć `[forms.{ $detail }]`.
form-taken = Formularz `{ $detail }` nie należy już do klienta, do którego przyszły czekające zgłoszenia
    ({ $count }), więc nie można ich rozesłać. Przenieś formularz z powrotem albo wyślij je przez
    `leads resend --form { $detail } --state pending --client CLIENT --to DESTINATION`, a potem uruchom `deliveries cancel --form { $detail } --client CLIENT --destination '(undecided)'`.
of-clients = { $count ->
        [one] Klient
       *[other] Klienci
    }: { $clients }.
subject-of-client = { $client }: { $subject }
on-replica = { $error } (na { $replica })
named-form = Formularz { $name }
unknown-address = Adres bez formularza
problem-heading = { $kind } ({ $subject })
