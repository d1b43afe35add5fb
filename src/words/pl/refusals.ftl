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
cause-other_forms_secret = podpis pasuje do sekretu formularza `{ $signer }`; popraw adres w panelu i użyj
    `rejected accept NUMER --into { $signer }` albo popraw sekrety, jeśli zostały zamienione
cause-mistyped_name = nie ma formularza o tej nazwie, ale podpis pasuje do sekretu formularza
    `{ $signer }`; dodaj tę nazwę do jego `aliases` albo popraw adres w panelu i użyj
    `rejected accept NUMER --into { $signer }`
cause-mistyped_path = adres jest błędny, ale podpis pasuje do sekretu formularza `{ $signer }`; popraw adres
    w panelu na /webhooks/{ $signer } i użyj `rejected accept NUMER --into { $signer }`
cause-signers_form_id = podpis pasuje do sekretu formularza `{ $signer }`, ale formId różni się od jego
    `form_id`; jeśli to ustawienie jest błędne, popraw je i użyj `rejected accept NUMER --into { $signer }`
cause-signers_window = podpis pasuje do sekretu formularza `{ $signer }`, ale w chwili nadejścia czas się
    nie zgadzał; jeśli to nie powtórka, ustaw zegar, zwiększ na chwilę `server.tolerance` i użyj
    `rejected accept NUMER --into { $signer }`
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
cause-unknown_form = nie ma formularza o tej nazwie; dodaj go, usuń błąd z jego pliku, albo
    popraw adres w panelu na /webhooks/NAZWA
cause-broken_form = w ustawieniach formularza jest błąd, więc nie może on sprawdzać podpisów; uruchom
    `check`
cause-body_too_slow = treść nie dotarła w całości w ciągu 10 s; sprawdź proxy i sieć
cause-body_too_large = treść przekracza `server.max_body`; zwiększ ten limit, jeśli to było zgłoszenie
cause-unavailable = zapis nie udał się na czas; sprawdź dysk lub bazę danych
cause-mended = przechodzi już wszystkie kontrole i stanie się zgłoszeniem, gdy serwer wczyta konfigurację

## Why a kept request cannot be accepted

request-is-not-listed = żądania nr { $number } nie ma w tym podglądzie, więc niczego nie usunięto; aby je usunąć, podaj `--request { $number }` bez filtrów
request-is-not-kept = nie ma żądania nr { $number }; zobacz `rejected list`
cannot-become-a-lead = żądanie nr { $number } nie może stać się zgłoszeniem
signing-secret-is-gone = sekretu, którym je podpisano, nie ma już w konfiguracji; dodaj go na chwilę jako
    drugi sekret
not-signed-for-form = podpis nie pasuje do żadnego sekretu formularza `{ $form }`
signed-for-another-form = podpis nie pasuje do sekretu formularza `{ $form }`, lecz formularza `{ $signer }`

## What became of the requests that were to be accepted

accepted-leads = Przyjęto { requests } jako { $count ->
        [one] zgłoszenie
       *[other] zgłoszenia
    } (nr { $numbers }).
accepted-held = Przyjęto i wstrzymano { requests } (nr { $numbers }).
accepted-undecided = Przyjęto { requests } (nr { $numbers }), ale wysyłka czeka, bo formularz ma błąd.
accepted-form-taken = Przyjęto { requests } (nr { $numbers }), ale wysyłka czeka, bo formularz należy już do kogoś innego.
accepted-duplicates = Usunięto { requests } jako { $count ->
        [one] duplikat
       *[other] duplikaty
    } (nr { $numbers }).
accepted-not = Odrzucono { requests } (nr { $numbers }): { $cause }.
