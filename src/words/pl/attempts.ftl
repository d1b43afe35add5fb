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
logged = zapisano w dzienniku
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
