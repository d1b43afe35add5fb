## Reports

summary = Podsumowanie
campaign = Kampania
day = Dzień
leads-per-day = Zgłoszenia dziennie
other-sources = inne
leads-per-month = Zgłoszenia miesięcznie
month = Miesiąc
channel = Kanał
platform = Platforma
change = Zmiana
this-period = Ten okres
previous-period = Poprzedni okres
no-campaign = bez kampanii
channel-paid = Płatne reklamy
channel-organic = Wyszukiwarki
channel-social = Media społecznościowe
channel-email = E-mail
channel-referral = Inne strony
channel-unknown = Nieznane
channel-direct = Wejścia bezpośrednie
report-title = Raport zgłoszeń
report-total = Wszystkie zgłoszenia
report-is-empty = W tym okresie nie było zgłoszeń.
report-is-early = Ten okres jeszcze trwa.
report-lacks-expired = Raport nie obejmuje zgłoszeń usuniętych po upływie czasu przechowywania.
report-client-in-doubt = nie wiadomo, czy { $name } to wcześniejszy klient, więc raport mógłby być błędny; zobacz
    `status`
report-is-first = Brak porównania, ponieważ zgłoszenia nie były tu odbierane przez cały poprzedni okres.
report-is-not-compared = Brak porównania, ponieważ starsze zgłoszenia nie są już przechowywane.
month-of-year = { $month ->
        [1] styczeń
        [2] luty
        [3] marzec
        [4] kwiecień
        [5] maj
        [6] czerwiec
        [7] lipiec
        [8] sierpień
        [9] wrzesień
        [10] październik
        [11] listopad
       *[12] grudzień
    } { $year }

## The monthly mail

report-mail-subject = { $client }: raport zgłoszeń, { $period }
report-mail-total = Liczba zgłoszeń: { $count }
report-mail-total-compared = Liczba zgłoszeń: { $count } ({ $period }: { $previous })
report-mail-leads = Liczba
report-mail-attached = Pełne podsumowanie i lista zgłoszeń są w załączonym arkuszu.
report-is-ahead = miesiąc { $month } jeszcze się nie zaczął; podaj wcześniejszy
report-clock-untrusted = zegar tej maszyny nie jest potwierdzony (ostatni pewny czas: { $at }); sprawdź go,
    uruchom serwer i zobacz, co pokazuje `status`
report-has-no-client = nie ma klienta `{ $name }`; ich listę pokazuje `check`
report-has-no-recipients = klient `{ $name }` nie ma `report_to`; dodaj ten klucz w jego pliku
report-has-no-account = klient nie ma sprawnego konta pocztowego z nadawcą; uruchom `check`
mail-some-refused = pozostali adresaci dostali wiadomość, ale serwer poczty odrzuca { $addresses }
warning-memory-reports = `report_to` nie działa w trybie pamięci, bo zgłoszenia nie są przechowywane przez miesiąc
