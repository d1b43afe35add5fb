## Remedies for someone with no shell. The console says `console-ID` in place of `ID`.

setting-is-needed = Potrzebna jest zmiana w konfiguracji: `{ $key }` w pliku `{ $file }`.
setting-may-help = Jeśli przyczyną jest konfiguracja, zobacz `{ $key }` w pliku `{ $file }`.
setting-is-named = Potrzebna jest zmiana w konfiguracji, w miejscu podanym wyżej.

console-store-damaged = Baza danych jest uszkodzona ({ $detail }), więc wysyłki mogą stać w miejscu. Nie da się
    tego naprawić w konsoli. Zadzwoń do osoby, która opiekuje się serwerem.
console-other-store = Pod adresem `backup.url` znaleziono { $count } { $count ->
        [one] kopię
        [few] kopie
       *[many] kopii
    } innej bazy ({ $detail }); najnowsza pochodzi z { $until }. Jeśli wymieniono maszynę lub bazę, opiekun
    serwera może odzyskać z nich zgłoszenia. Do tego czasu kopie są zachowane.
console-held = Formularz { $subject } wstrzymał { leads }, bo w ciągu godziny przyszło ich wyjątkowo dużo.
    Wybierz „{ show-rows }”, zwolnij prawdziwe, a resztę oznacz jako spam.
console-held-too-long = Formularz { $subject } wstrzymał do przejrzenia { leads }; najstarsze czeka od { $span }.
    Wybierz „{ show-rows }”, zwolnij prawdziwe, a resztę oznacz jako spam.
console-paused-too-long = Formularz { $subject } ma { leads } w kolejce do wstrzymanego odbiorcy { $detail };
    najstarsze czeka od { $span }. Wysyłka ruszy po zdjęciu pauzy. Aby ją anulować, wybierz „{ show-rows }”.
console-failed = Odbiorca { $subject } ma { $count } { $count ->
        [one] nieudaną wysyłkę
        [few] nieudane wysyłki
       *[many] nieudanych wysyłek
    }; ostatni błąd: { $detail }. Zgłoszenia są zachowane. Wybierz „{ show-rows }”, aby ponowić albo anulować.
console-removed = Odbiorcy { $subject } nie ma w konfiguracji, a ma { deliveries } w kolejce. Wysyłka ruszy, gdy
    odbiorca wróci. Aby ją anulować, wybierz „{ show-rows }”.
console-backlog = Odbiorca { $subject } ma { deliveries } w kolejce; najstarsza czeka od { $span }. Wybierz
    „{ show-rows }”, aby poznać przyczynę.
console-unrouted = Wszyscy odbiorcy pominęli { leads } z formularza { $subject }. Wybierz „{ show-rows }”, aby je
    przeczytać. Po poprawieniu warunku `when` u odbiorców wyślij je ponownie ze strony zgłoszenia.
console-undecided-backlog = Nie można wybrać odbiorców ({ leads }, najstarsze od { $span }), bo w ustawieniach
    formularza jest błąd. Wysyłka ruszy po poprawce.
console-form-taken = Formularz `{ $detail }` nie należy już do klienta, do którego przyszły czekające zgłoszenia
    ({ $count }), więc nie można ich rozesłać. Poproś o przeniesienie formularza z powrotem albo wybierz
    „{ show-rows }” i wyślij je do innego odbiorcy ze strony zgłoszenia.
console-queue-barred = odbiorca należy teraz do innego klienta niż zgłoszenie, więc niczego nie wysłano; wyślij je
    do innego odbiorcy ze strony zgłoszenia, a tę wysyłkę anuluj
console-db-holds-no-store = nie ma w niej danych programu ({ $error }); sprawdź `storage.url` albo poproś o restart
    serwera
console-db-schema-older = jej schemat jest starszy niż ten program; poproś o restart serwera

console-cause-stale_but_signed = podpis jest prawidłowy, ale czas się nie zgadza; przyjmij żądanie na stronie
    „{ menu-decisions }” i poproś o sprawdzenie zegara serwera
console-cause-clock_ahead = podpis jest prawidłowy, ale zegar serwera spieszy się o { $detail } s (albo to
    powtórka); możesz przyjąć żądanie i poprosić o sprawdzenie zegara
console-cause-clock_behind = podpis jest prawidłowy, ale zegar serwera spóźnia się o { $detail } s (albo to
    powtórka); możesz przyjąć żądanie i poprosić o sprawdzenie zegara
console-cause-other_forms_secret = podpis pasuje do sekretu formularza { $title }; przyjmij żądanie do tego
    formularza na stronie „{ menu-decisions }” i popraw adres w panelu OctaForms na /webhooks/{ $signer }, chyba
    że zamieniono sekrety
console-cause-mistyped_name = nie ma formularza o tej nazwie, ale podpis pasuje do sekretu formularza { $title };
    przyjmij żądanie do tego formularza na stronie „{ menu-decisions }” i popraw adres w panelu OctaForms na
    /webhooks/{ $signer }
console-cause-mistyped_path = adres jest błędny, ale podpis pasuje do sekretu formularza { $title }; przyjmij
    żądanie do tego formularza na stronie „{ menu-decisions }” i popraw adres w panelu OctaForms na
    /webhooks/{ $signer }
console-cause-signers_form_id = podpis pasuje do sekretu formularza { $title }, ale formId różni się od jego
    `form_id`; jeśli to ustawienie jest błędne, żądanie będzie można przyjąć po poprawce
console-cause-signers_window = podpis pasuje do sekretu formularza { $title }, ale w chwili nadejścia czas się nie
    zgadzał; jeśli to nie powtórka, żądanie będzie można przyjąć po zwiększeniu `server.tolerance`
console-cause-invalid_payload = podpis jest prawidłowy, ale to nie jest zgłoszenie albo przekracza ono limit;
    poszukaj go w panelu OctaForms
console-cause-not_an_object = podpis jest prawidłowy, ale treść nie jest obiektem JSON; poszukaj zgłoszenia w
    panelu OctaForms
console-cause-no_id = podpis jest prawidłowy, ale w treści brakuje `id` o długości od 1 do 255 bajtów; poszukaj
    zgłoszenia w panelu OctaForms
console-cause-too_deep = podpis jest prawidłowy, ale treść ma ponad 128 poziomów zagnieżdżenia; poszukaj
    zgłoszenia w panelu OctaForms
console-cause-broken_form = w ustawieniach formularza jest błąd, więc nie może on sprawdzać podpisów; miejsce błędu
    podaje strona „{ overview }”
console-no-such-form = nie ma formularza `{ $name }`
console-id-in-several-forms = { id-in-several-forms }
console-filter-is-needed = wskaż zgłoszenia: wyszukaj je albo wybierz filtr
console-takes-a-time = { takes-a-time }
console-takes-a-month = { takes-a-month }
console-report-spans-clients = ten raport łączyłby zgłoszenia kilku klientów: { $clients }; wybierz jednego
console-hold-match = pasuje do reguły spamu tego formularza (`hold_when`)
console-hold-flood = w godzinę przyszło więcej zgłoszeń, niż pozwala formularz (`hold_above`)
