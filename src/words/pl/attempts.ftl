### What came of an attempt

## Any destination

no-answer-in-time = brak odpowiedzi w wyznaczonym czasie: { $limit }
template-failed = `{ $key }` nie działa dla tego zgłoszenia ({ $error }); popraw to i ponów
stored-lead-damaged = zapisane zgłoszenie jest uszkodzone; przywróć kopię zapasową
progress-damaged = zapis postępu wysyłki jest uszkodzony; sprawdź, co odbiorca już ma, i wyślij
    zgłoszenie ponownie
not-writable-as-json = nie można zapisać jako JSON
takes-no-alerts = odbiorca tego typu nie przyjmuje alertów
destination-has-mistake = w jego ustawieniach jest błąd
sent-earlier = wysłano we wcześniejszej próbie

## The log, files and programs

logged = zapisano w dzienniku
file-written = zapisano
file-unwritable = nie można zapisać { $path }
program-ended = kod wyjścia: { $code }
program-cannot-run = nie można uruchomić programu: { $error }; `run` to lista z programem i jego
    argumentami, bez powłoki

## HTTP

cannot-connect = nie można się połączyć
request-failed = żądanie nie powiodło się
advice-certificates = zainstaluj certyfikaty CA
reply-cut-off = odpowiedź została urwana
reply-too-large = odpowiedź jest za duża
reply-wrong-shape = ta usługa tak nie odpowiada, więc sprawdź adres
reply-unconfirmed = { $status }, ale bez `{ $key }`
advice-redirect = przekierowania nie są obsługiwane, podaj adres docelowy
advice-token = sprawdź token
advice-plan = sprawdź abonament i płatności
advice-permissions = sprawdź uprawnienia tokenu lub adresu
advice-url = sprawdź adres
token-server-failing = serwer tokenów nie działa
token-not-given = nie wydano tokenu, więc sprawdź dane logowania
daily-limit-spent = wyczerpano dzienny limit konta
url-bad-segment = dla tego zgłoszenia `url` ma segment pusty, `.` albo `..`
url-invalid-for-lead = dla tego zgłoszenia `url` nie jest poprawnym adresem
header-unwritable = nie można zapisać nagłówka
delivered-when-false = warunek `delivered_when` nie jest spełniony
delivered-when-failed = warunku `delivered_when` nie da się obliczyć dla tej odpowiedzi
apps-script-failed = skrypt zakończył się błędem, więc sprawdź jego wykonania w Apps Script
scenario-off = scenariusz jest wyłączony albo skończyły się kredyty

## Chats

discord-webhook-deleted = webhook został usunięty, więc podaj nowy adres
discord-needs-thread = dodaj ?thread_id=… do adresu forum
slack-webhook-gone = webhook lub jego kanał już nie istnieje
teams-check-flow = sprawdź adres przepływu oraz to, czy jest włączony i dostępny dla każdego
telegram-bot-blocked = bot został zablokowany albo nie ma go w czacie
telegram-check-chat = sprawdź czat, jego wątek i uprawnienia bota

## CRMs

hubspot-saved = zapisano kontakt i notatkę
hubspot-part-failed = część żądania nie powiodła się
hubspot-needs-scopes = klucz musi mieć prawo odczytu i zapisu kontaktów
crm-left-out = pominięto jako niepoprawne: { $properties }
pipedrive-saved = zapisano osobę, lead i notatkę
pipedrive-lacks-feature = konto nie ma tej funkcji
pipedrive-empty-page = lista ma pustą stronę przed swoim końcem

## Sheets

sheets-row-added = dodano wiersz
sheets-key-cannot-sign = kluczem z `credentials` nie da się podpisywać
sheets-token-unreadable = token jest nieczytelny
sheets-new-token = zostanie pobrany nowy token
sheets-check-sheet = sprawdź `sheet` oraz to, czy arkusz nie jest pełny
sheets-check-spreadsheet = sprawdź `spreadsheet`
sheets-share = włącz Sheets API i udostępnij arkusz kontu { $account }
sheets-headers-changed = wiersz nagłówków zmienił się w międzyczasie
sheets-row-may-come = wcześniejsza próba może jeszcze dodać wiersz

## Text messages

sms-error = błąd SMSAPI { $code }
sms-will-retry = wysyłka zostanie ponowiona
sms-check-to = sprawdź `to`
sms-bad-text = tekst jest pusty albo za długi
sms-no-links = konto nie może wysyłać linków
sms-unverified-sender = `from` nie jest zweryfikowanym nadawcą
sms-top-up = doładuj konto
sms-allow-address = dodaj adres tego serwera do dozwolonych na koncie
sms-not-allowed = konto nie ma do tego uprawnień

## Mail

mail-cannot-be-built = nie można zbudować wiadomości: { $error }
mail-all-refused = odrzucono wszystkich adresatów: { $addresses }
mail-no-address = zgłoszenie nie ma poprawnego adresu
mail-confirmation-limit = ten adres dostał już dziś potwierdzenie albo w tej godzinie wysłano ich
    100
graph-token-unreadable = token jest nieczytelny
graph-token-refused = token został odrzucony i zostanie pobrany nowy; jeśli to się powtarza, sprawdź
    `oauth.tenant` i licencję skrzynki
graph-not-allowed = nadaj aplikacji uprawnienie `Mail.Send` do tej skrzynki według docs/mail.md;
    nowa rola zaczyna działać do dwóch godzin później
graph-no-mailbox = sprawdź `user`: musi to być skrzynka w Exchange Online
graph-bad-recipient = odrzucono adres odbiorcy
graph-too-large = wiadomość przekracza 4 MB, które przyjmuje Microsoft Graph
smtp-error = SMTP: { $error }
smtp-no-answer = SMTP: brak odpowiedzi
smtp-connect-timed-out = SMTP: upłynął limit czasu łączenia z portem { $port }; możliwe, że blokuje go
    zapora. Niektóre hostingi blokują porty 25 i 465, ale przepuszczają 587, jak w
    "smtp://host:587?tls=required"
smtp-unreadable = SMTP: nieczytelna odpowiedź
smtp-auth-off = SMTP AUTH jest wyłączone dla skrzynki lub jej organizacji, więc wysyłaj przez
    Microsoft Graph albo włącz je według docs/mail.md
smtp-password-off = logowanie hasłem jest wyłączone, więc ustaw `oauth` według docs/mail.md
smtp-app-password = użyj hasła aplikacji według docs/mail.md
smtp-check-login = sprawdź login i hasło
smtp-may-not-send = konto nie może wysyłać jako `from`
smtp-over-limit = konto przekroczyło jeden ze swoich limitów
smtp-no-relay = serwer nie przekazuje poczty z tego konta

## Confirmations that are not sent, and finding a message at its destination

confirmation-of-added = zgłoszenie dodano ręcznie, więc jego autor nie dostaje potwierdzenia
confirmation-too-old = zgłoszenie ma ponad 3 dni, więc na potwierdzenie jest za późno
trace-accepted = Przyjęto dla: { $list }
trace-refused = Odrzucono dla: { $list }
trace-message-id = Message-ID: { $list }
trace-records = Identyfikatory rekordów: { $list }
graph-unknown-refusal = sprawdź kod z odpowiedzi na tę próbę w dokumentacji Microsoftu
token-in-clear = adres tokenu dostałby sekret otwartym tekstem; użyj https://
