### Errors of the configuration and of the store

## Any setting. A problem follows the key, and an `a-…` is what a key takes.

setting = { $origin }: `{ $key }` { $problem }
setting-missing = nie ma wartości; potrzebna wartość to { $what }
setting-must-be = ma złą wartość; poprawna to { $what }
setting-not-a-table = musi być tabelą; napisz [{ $prefix }{ $key }]
setting-bad-name = nie jest poprawną nazwą; { $rule }
name-rule = użyj od 1 do 64 liter, cyfr lub znaków `-`, `_` i `.`
setting-collides = koliduje z `{ $twin }`: wielkość liter nie ma znaczenia, a `-` to to samo co `_`;
    zmień lub usuń jedną z nazw
setting-no-templates = nie przyjmuje szablonów; usuń { "{{ }}" }
setting-empty = ma pustą wartość; uzupełnij ją albo usuń klucz
setting-not-text = musi być tekstem; ujmij wartość w cudzysłów
setting-not-texts = musi być tekstem lub listą tekstów; ujmij każdy w cudzysłów
setting-zero = musi być czasem dłuższym od zera
setting-and-its-file = występuje razem z `{ $file_key }`; zostaw jedno z nich
setting-file-unreadable = wskazuje plik, którego nie można odczytać: { $error }; sprawdź ścieżkę i
    uprawnienia
setting-secret-empty = ma pustą wartość; wpisz tam sekret
setting-several-values = ma kilka wartości; zostaw jedną
setting-bad-condition = nie jest poprawnym warunkiem: { $problem }
setting-bad-template = nie jest poprawnym szablonem: { $problem }
setting-unknown = nie jest znanym kluczem; dostępne tu klucze to: { $known }
a-choice = jedna z tych: { $choices }
a-public-url = część adresu przed /webhooks/, na przykład https://forms.example.com
a-url = adres http:// lub https://
a-count = liczba całkowita większa od zera
a-duration = czas, np. "30s", "10m", "24h" lub "7d"
a-duration-or-off = czas większy od zera, np. "24h" lub "7d", albo "off"
a-time-zone = strefa czasowa, np. "Europe/Warsaw"
a-size = rozmiar do 32MiB, np. "512KiB"
a-socket = adres IP z portem, np. "127.0.0.1:8080"
a-concurrency = liczba od 1 do 1024
a-storage-url = "sqlite://ŚCIEŻKA" (bez opcji), "postgres://…" lub "memory"
a-retention = czas dłuższy od zera, np. "90d", "24 months" lub "2y"

## The file and the variables

config-unreadable = nie można odczytać { $path }: { $error }; konfiguracja musi być dostępnym
    plikiem w UTF-8
toml-invalid = { $path } nie jest poprawnym plikiem TOML
toml-invalid-at = { $path } ma błąd składni TOML w wierszu { $line }, w kolumnie { $column }
toml-bare-cr = jego wiersze kończą się samym CR; zapisz go z końcami wierszy LF lub CRLF
toml-no-break-space = ten wiersz zawiera twardą spację, jak po skopiowaniu ze strony WWW; wpisz go
    od nowa
toml-syntax = ujmij tekst w proste "cudzysłowy", zamknij każdy cudzysłów i nawias, a każdy klucz i
    tabelę podaj tylko raz
variable-not-utf8 = { $variable } musi być tekstem w UTF-8
variables-collide = { $other } i { $variable } ustawiają ten sam klucz; usuń jedną z tych zmiennych
variable-too-deep = { $variable }: `{ $key }` to pojedyncza wartość, która nie ma kluczy; popraw
    nazwę

## Forms

a-signing-secret = sekret podpisu z panelu OctaForms
setting-bad-alias = zawiera niepoprawną nazwę; { $rule }
setting-alias-taken = zawiera `{ $alias }`, a to już inna nazwa lub alias; usuń jedno z nich
setting-secret-shared = jest też sekretem formularza `{ $form }`; daj każdemu z nich własny sekret
    albo inne `form_id`
setting-no-such-destination = wskazuje `{ $wanted }`, a takiego odbiorcy nie ma;
    dodaj [destinations.{ $wanted }] albo popraw nazwę
setting-defined-twice = występuje też w { $other }; nazwy są wspólne dla wszystkich plików, więc zmień
    jedną z nich albo usuń jedną tabelę
setting-names-twin = wskazuje `{ $name }`, a ta nazwa występuje i w { $file }, i w { $other }; zmień
    jedną z nich
setting-names-foreign = wskazuje tabelę `{ $name }`, która należy do klienta `{ $client }` w { $file };
    wskaż inną albo przenieś ją do pliku głównego, aby była wspólna
setting-other-is-in = drugie wystąpienie jest w { $file }
setting-account-needs-name = wymaga nazwy w pliku klienta; napisz [smtp.{ $client }]
setting-report-needs-account = wymaga konta pocztowego; wskaż je kluczem `smtp` albo dodaj [smtp] do
    pliku głównego
client-file-bad-name = nazwa pliku { $path } nie jest poprawną nazwą klienta; { $rule }
client-file-is-no-file = { $path } nie jest zwykłym plikiem; zastąp go ustawieniami klienta albo usuń
client-file-too-large = { $path } ma ponad { $size } MiB, czyli za dużo jak na ustawienia klienta; skróć go albo usuń
setting-bad-former-name = zawiera coś, co nie może być nazwą klienta; { $rule }
client-file-collides = { $path } oznacza tego samego klienta co { $other }: wielkość liter nie ma
    znaczenia, a `-` to to samo co `_`; zmień nazwę jednego pliku albo go usuń
a-colour = kolor, np. "#7a1f3d"
setup-no-forms = nie skonfigurowano żadnego formularza; ustaw OCTAFORMS_WEBHOOK_SECRET na sekret z
    panelu OctaForms albo dodaj do pliku konfiguracji [forms.NAZWA] z kluczem `secret`
no-form-verifies = żaden formularz nie może zweryfikować zgłoszenia
two-mistakes = { $first }. { $second }
setup-no-such-destination = nie ma odbiorcy `{ $name }`; wybierz jednego z tych: { $known }
setup-cannot-carry-alerts = `alerts.deliver_to` wskazuje odbiorcę `{ $name }`, który nie przyjmuje
    alertów; użyj e-maila, czatu albo odbiorcy typu http lub command

## Warnings

warning-one-way-out = alerty mają tylko jedną drogę, tę samą co zgłoszenia: gdy zawiedzie, nikt się
    o tym nie dowie; dodaj drugą do alerts.deliver_to albo ustaw alerts.heartbeat_url
warning-console-unreachable = ustawiono admin.password, ale nie admin.listen, więc konsola nie działa; ustaw
    admin.listen, np. "127.0.0.1:9090"
warning-memory = storage.url to "memory": awaria lub restart usunie kolejkę niedostarczonych
    zgłoszeń
warning-no-password = admin.password nie zawiera hasła, więc nikt nie zaloguje się do konsoli
warning-short-dedupe = storage.dedupe_ttl jest krótszy niż dwukrotność server.tolerance:
    przechwycone żądanie można by powtórzyć; zwiększ go
warning-short-retention = { $table }.retention to { $span }, czyli mniej niż doba

## Mail

a-mailbox = adres, np. "forms@example.com" lub "Formularze <forms@example.com>"
an-smtp-url = "smtp://host?tls=required", "smtps://host", "smtp://relay" lub
    "https://graph.microsoft.com"
an-smtp-url-and-login = { $url }, z danymi logowania w `user` i `password`
setting-clear-password = spowoduje wysłanie hasła otwartym tekstem; dodaj ?tls=required (STARTTLS,
    port 587) albo użyj smtps:// (TLS, port 465)
setting-clear-token = spowoduje wysłanie tokenu otwartym tekstem; użyj https://
a-graph-application = `tenant`, `client_id` i `client_secret` aplikacji, bo adres https:// oznacza
    wysyłkę przez Microsoft Graph, który nie przyjmuje haseł
setting-two-logins = też zawiera dane logowania; usuń je stamtąd
setting-oauth-and-password = występuje razem z hasłem; zostaw jedno z nich
a-password = hasło użytkownika, chyba że ustawisz `oauth`
a-mail-user = adres skrzynki
a-tenant = identyfikator katalogu
a-client-id = identyfikator aplikacji
a-client-secret = wartość sekretu
setting-no-such-account = nie wskazuje sprawnego konta; dodaj lub popraw [smtp.{ $name }]
setting-needs-mail-server = to "email", a ten typ wymaga serwera poczty; ustaw `smtp.url`
a-sender = Twój własny adres, podany tutaj lub w tabeli konta
a-fixed-subject = stały temat potwierdzenia
a-fixed-text = stała treść potwierdzenia
setting-not-mailboxes = musi być listą, której każdy element to { $mailbox }
setting-route-empty = ma pustą wartość; podaj adres albo usuń klucz
setting-route-repeats = powtarza inną trasę, bo wielkość liter, znaki diakrytyczne i spacje nie mają
    znaczenia
a-list-of-addresses = lista adresów
a-table-of-routes = tabela wartości i ich adresów
a-routing-field = pole, które wybiera trasę, np. "fields.miasto"

## Other destinations

a-command = lista: program, a po nim jego argumenty
a-file = plik, do którego dopisywać zgłoszenia
a-chat = numer czatu lub "@kanał"
a-bot-token = token bota od @BotFather
a-hubspot-key = klucz usługi HubSpot
a-pipedrive-token = token API Pipedrive
an-smsapi-token = token SMSAPI
a-list-of-phones = lista numerów telefonów, np. ["+48 500 600 700"]
a-google-key = klucz JSON konta usługi
a-spreadsheet = identyfikator lub adres arkusza
a-table-of-templates = tabela, np. { "{" } name = "{ "{" }{ "{" } fields.name { "}" }{ "}" }"
    { "}" }
setting-control-character = zawiera koniec wiersza lub inny znak sterujący; usuń go
setting-templated-host = przyjmuje szablony w ścieżce i parametrach, ale nie w nazwie hosta
setting-two-bodies = występuje razem z `urlencoded`; zostaw jedno z nich
setting-bad-signing-key = musi składać się z `whsec_` i base64; utwórz taki sekret poleceniem: echo
    whsec_$(openssl rand -base64 32)
setting-bad-header = nie jest nazwą nagłówka; użyj liter, cyfr i `-`

## Templates

template-not-one-expression = napisz jedno wyrażenie, np. `fields.zgoda`
template-minus = `-` oznacza tu minus; napisz `{ $spelling }`
template-unknown-field = nazwa `{ $name }` jest nieznana; napisz `fields.{ $name }` albo jedną z
    tych: { $all }
template-unknown-name = nazwa `{ $name }` jest nieznana; napisz jedną z tych: { $all }
template-no-methods = wartości nie mają metod; zamiast `.{ $name }()` użyj filtra, np. `| upper`
template-unknown-filter = nieznany filtr `{ $name }`; sprawdź pisownię
template-unknown-test = nieznany test `{ $name }`; sprawdź pisownię

## The store

location-memory = pamięć
location-sqlite = SQLite w { $path }
location-postgres = PostgreSQL na { $host }
db-damaged = baza danych jest uszkodzona ({ $cause })
db-replaced = baza została usunięta, opróżniona lub podmieniona
db-locked = bazę blokuje inny program albo trwające usuwanie danych
db-cannot-open = nie można otworzyć storage.url, { $location }
db-in-memory = storage.url to "memory", a taką bazę widzi tylko działający serwer; użyj jego konsoli
    albo zapisuj zgłoszenia w SQLite
db-absent = w { $path } nie ma bazy; sprawdź storage.url i katalog roboczy albo najpierw uruchom
    `serve`
db-unwritable = użytkownik { $user } nie może zapisać { $path } w katalogu danych { $folder }:
    { $error }; { $remedy }
db-change-owner = przekaż katalog temu użytkownikowi poleceniem `chown -R { $user }:{ $group }
    { $folder }` (w przypadku kontenera wykonaj je na hoście, na zamontowanym katalogu)
db-change-folder = wskaż w storage.url katalog, w którym można zapisywać
db-opening = wciąż trwa jej otwieranie lub migracja
db-disk-hangs = dysk nie odpowiada: zapis trwa od wielu sekund
db-silent = baza danych nie odpowiada
db-too-slow = baza danych nie odpowiedziała na czas
db-not-open = baza nie jest otwarta
db-abandoned = połączenie zostało porzucone
db-holds-no-store = nie ma w niej tabel tego programu ({ $error }); sprawdź storage.url albo uruchom
    `serve`, aby je utworzyć
db-schema-older = jej schemat jest starszy niż ten program; uruchom `serve`, aby go zaktualizować
db-cannot-migrate = nie można przenieść bazy do formatu tej wersji
db-schema-newer = jej schemat (wersja { $version }) jest nowszy niż schemat tego programu
    ({ $ours }) i pozostał nietknięty; zaktualizuj octaforms-receiver albo przywróć kopię zapasową
    sprzed aktualizacji
db-no-answer = baza nie zwróciła wyniku zapytania; prosimy o zgłoszenie tego błędu
db-lead-damaged = zapisane zgłoszenie jest uszkodzone; przywróć kopię zapasową
db-lost-id = w bazie brakuje jej identyfikatora
db-memory-full = pamięć na zgłoszenia ({ $size } MiB) jest pełna; napraw niedziałającego odbiorcę, skróć
    storage.dedupe_ttl albo użyj SQLite
spool-is-off = bufor jest wyłączony
spool-unusable = nie można użyć bufora { $path }
spool-not-emptied = nie udało się najpierw opróżnić bufora { $path }
spool-still-has = zawiera jeszcze { leads }
export-too-wide = te zgłoszenia mają więcej pól, niż arkusz ma kolumn; wybierz JSONL albo zawęź filtry
export-no-temporary-file = nie można utworzyć pliku tymczasowego; wskaż w TMPDIR katalog z prawem zapisu
db-no-column = zapytanie nie zwróciło kolumny `{ $column }`; zgłoś ten błąd
db-several-columns = zapytanie zwróciło kilka kolumn zamiast jednej; zgłoś ten błąd
db-unexpected-type = baza ma w `{ $column }` wartość nieoczekiwanego typu; przywróć kopię zapasową

## Rebuilding the file after an erasure

scrub-cannot-rebuild = nie można przebudować pliku bazy
scrub-left-bytes = zgłoszenia usunięto, ale ich treść może pozostać na dysku, dopóki działający serwer
    albo kolejne usuwanie nie przebuduje pliku
scrub-needs-space = potrzeba { $size } MB wolnego miejsca
scrub-log-in-use = baza jest odczytywana lub kopiowana, więc nie można opróżnić jej dziennika
backup-cannot-copy = nie można skopiować bazy
backup-cannot-create = nie można utworzyć { $path }; sprawdź, czy katalog istnieje i można w nim zapisywać
backup-cannot-pack = nie można skompresować kopii w katalogu bazy
backup-copy-damaged = kopia nie przeszła kontroli SQLite ({ $error }); sprawdź dysk
backup-store-changed = baza została podmieniona w trakcie kopiowania
backup-not-listed = zapisano { $name }, ale tego pliku nie ma pod adresem `backup.url`
copy-under-way = inny program wciąż kopiuje lub przebudowuje plik bazy
copy-cannot-remove = nie można usunąć { $path }

## Settings that could lose leads

setting-bare-m = zawiera `m`, co może oznaczać minuty albo miesiące; napisz `min` lub `months`, np. "24 months"
setting-empty-variable = ma pustą wartość; wpisz odbiorcę, podaj [] (żadnego) albo usuń tę zmienną
template-misused-filter = błędnie wywołuje filtr `{ $name }`: { $error }
db-pooler = użyj PgBouncera 1.24 lub nowszego albo jego trybu sesji
db-no-right-to-create = uczyń tego użytkownika właścicielem bazy poleceniem `ALTER DATABASE name OWNER TO user`
setting-clear-token-url = ma `oauth.token_url`, który dostałby sekret otwartym tekstem; użyj https://
