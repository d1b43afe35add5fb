## The console

skip-to-content = Przejdź do treści
pages = Strony
overview = Przegląd
leads-page = Zgłoszenia
all-is-well = Wszystko w porządku
all-is-well-text = Żadne zgłoszenie nie utknęło ani nie zostało odrzucone.
leads-are-safe = Nowe zgłoszenia są bezpieczne: czekają w buforze, aż baza danych znów zacznie działać.
leads-are-not-safe = Nowe zgłoszenia są zagrożone: nie ma działającego bufora, więc będą odrzucane, dopóki baza danych nie zacznie działać.
store-is-late = brak odpowiedzi (limit: { $span })
counts-are-late = Baza danych nie odpowiedziała na czas, więc strona pokazuje tylko to, co wie serwer.
history = Historia
things-to-look-at = { $count } { $count ->
        [one] sprawa
        [few] sprawy
       *[many] spraw
    } do sprawdzenia
show-rows = Pokaż
dismiss = Zamknij sprawę
backup-newest = Najnowsza kopia zapasowa powstała { $span } temu ({ $at }).
backup-none = Ta baza nie ma jeszcze żadnej kopii zapasowej.
forms = Formularze
no-leads-yet = Nie ma jeszcze zgłoszeń. W panelu OctaForms skieruj webhook na `/webhooks/{ $form }` pod
    publicznym adresem tego serwera.
only-logs = tylko dziennik
only-stored = tylko zapis
not-configured = poza konfiguracją
needs-attention = wymaga uwagi
chart = Zgłoszenia dziennie, od najstarszych: { $counts }
today = dziś: { $count }
destinations = Odbiorcy
destination = Odbiorca
no-destinations = Zgłoszenia są tylko zapisywane. Dodaj odbiorcę w pliku `{ $file }` i wpisz go w
    `deliver_to` formularza.
last-error = Ostatni błąd
is-failing = nie działa
is-paused = pauza
all-forms = Wszystkie formularze
show-everything = Pokaż wszystko
deliveries-heading = Wysyłki
group-failed = { $destination }: { $count } { $count ->
        [one] nieudana
        [few] nieudane
       *[many] nieudanych
    }
group-pending = { $destination }: { $count } w kolejce
release = Zwolnij
mark-junk = To spam
not-junk = To nie spam
only-junk = Tylko spam
retry-now = Ponów teraz
cancel = Wróć
give-up = Anuluj
lead = Zgłoszenie
show-all = Pokaż wszystkie ({ $count })
older = Starsze
newer = Nowsze
any-state = Dowolny stan
to = Do
last-month = Poprzedni miesiąc
test-lead = próbne
next = Dalej…
search-expired = To wyszukiwanie wygasło. Wyszukaj ponownie.
search-was-dropped = Szukany tekst wygasł, więc działają tylko pozostałe filtry. Wpisz go ponownie.
leads-over = Ponad { leads }
leads-to-newest = Są nowsze zgłoszenia. Przejdź do najnowszych
leads-none-older = Nie ma starszych zgłoszeń.
form-is-gone = poza konfiguracją
row-sender = Nadawca
row-message = Wiadomość
row-why-listed = Dlaczego jest na liście
row-skipped-by-all = wszyscy pominęli
row-only-stored = tylko zapisano
report-open = Raport miesięczny
report-file = raport
report-show = Pokaż
report-every-form = Wszystkie formularze
report-leaves-out = Arkusz gotowy do wysłania klientowi. Nie obejmuje zgłoszeń próbnych, wstrzymanych ani spamu.
report-lacks-nothing = Nie pominięto żadnego zgłoszenia.
report-download = Pobierz raport
erase-tick = Wybierz: { $name }
erase-to-button = Przejdź do przycisku pod listą
erase-type-count = Aby potwierdzić, wpisz liczbę z przycisku
erase-miscounted = Niczego nie usunięto
erase-miscounted-text = Wpisana liczba różni się od liczby zaznaczonych pozycji ({ $count }).
go-back = Wróć
erase-these = Usuń te zgłoszenia…
erase-in-all-forms = Przeszukano wszystkie formularze.
erase-only-in = Przeszukano tylko te formularze: { $forms }.
erase-ambiguous = Te zgłoszenia pochodzą od różnych osób. Zaznacz te, które mają zostać usunięte.
erase-unshown = Starsze pasujące pozycje, których tu nie pokazano: { $count }.
matched-by-field = Pasuje pole
matched-by-filters = Pasuje do filtrów
linked = Te zgłoszenia mają inny adres lub numer tej samej osoby. Zostaną, jeśli ich nie zaznaczysz.
confirm-resend = { $to } nie jest odbiorcą tego zgłoszenia. Formularze, które tam wysyłają: { $forms }.
confirm-resend-button = Mimo to wyślij do { $to }
refused-lede = Popraw konfigurację, a żądania, które przejdą wtedy wszystkie kontrole, same staną się
    zgłoszeniami.
request-number = Nr { $number }
from = Od
expires = wygasa { $time }
genuine = podpis prawidłowy
unverified = bez weryfikacji
only-counted = Tylko policzone
last-at = ostatnio { $time }
search = Szukaj
matched-by-id = Pasuje identyfikator
previous-page = Poprzednie
next-page = Następne
too-many-to-rank = Pasuje tak wiele zgłoszeń, że są ułożone tylko według czasu. Dodaj słowo lub filtr.
search-hint = Nazwisko, adres, telefon lub dowolny tekst
name = Imię i nazwisko
no-name = Bez nazwiska
received = Odebrano
delivery = Wysyłka
no-match = Nic nie pasuje. Wpisz część słowa albo sprawdź, czy żądanie nie zostało odrzucone.
no-leads = Nie ma jeszcze zgłoszeń. Na próbę wyślij formularz ze swojej strony.
only-unrouted = Tylko zgłoszenia pominięte przez wszystkich odbiorców
export = Eksportuj
erase-person = Usuń dane tej osoby…
erase-open = Usuń…
erase = Usuwanie
erase-question = Usunąć { leads }?
erase-requests = Odrzucone żądania, które też znikną: { $count }.
erase-warning = Tego nie da się cofnąć. Usunięcie nie obejmuje kopii zapasowych, buforów na innych
    maszynach ani odbiorców, do których zgłoszenie już trafiło.
erase-question-requests = Usunąć { requests }?
erase-nothing-ticked = Zaznacz, co ma zostać usunięte
erase-same-person = Te zgłoszenia mają adres lub numer tej samej osoby. Zostaną, jeśli ich nie zaznaczysz.
erase-others = Te zgłoszenia mają ten sam adres, numer lub identyfikator, ale mogą pochodzić od kogoś innego. Zostaną, jeśli ich nie zaznaczysz.
erase-unfollowed = Adresów i numerów jest zbyt wiele, by sprawdzić wszystkie. Aby znaleźć zgłoszenia jednej osoby, otwórz jedno z nich.
refused-request = Odrzucone żądanie
done-erased-requests = Usunięto { requests }. Dane w kopiach zapasowych trzeba usunąć osobno.
done-erased-both = Usunięto { leads } i { $name }. Dane w kopiach zapasowych i u odbiorców trzeba usunąć osobno.
done-erased-but-missed = { $name } Zaznaczone żądania, których już nie było: { $count }. Mogły stać się zgłoszeniami, więc wyszukaj tę osobę ponownie.
done-erased-in-part = { $name } W bazie może jednak brakować zgłoszeń, więc po przywróceniu kopii usuń tę osobę ponownie.
done-exported-in-part = W bazie może brakować zgłoszeń, więc po przywróceniu kopii wyeksportuj dane tej osoby ponownie.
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
outdated-page = Ten odnośnik lub przycisk dotyczył innego zgłoszenia albo żądania: po przywróceniu kopii numery
    są nadawane ponownie. Nic nie zmieniono. Wyszukaj je jeszcze raz.
preview-is-forgotten = Ten podgląd jest za stary albo serwer uruchomiono ponownie. Nic nie zmieniono. Otwórz go jeszcze raz.
bad-request = W adresie lub formularzu jest błąd: { $detail }
failure = Wystąpił błąd: { $detail }

## What an action did

done-queued = Dodano do kolejki { deliveries } ({ $name }). Odśwież stronę za chwilę, aby zobaczyć wynik.
done-junk = Oznaczono { leads } jako spam i anulowano to, czego jeszcze nie wysłano.
done-released = Zwolniono { leads }. To, czego nie doręczono, trafiło do kolejki.
done-cancelled = Anulowano { deliveries } ({ $name }).
done-erased = Usunięto { leads }. Dane w kopiach zapasowych i u odbiorców trzeba usunąć osobno.
done-removed = Usunięto { requests } ({ $name }).
done-dismissed = Zamknięto sprawę: { $name }.
done-nothing = Nic nie zrobiono: to już się stało albo jest nieaktualne.
done-cut = W ostatnim eksporcie skrócono wartości zbyt długie na komórkę: { $count }. CSV zachowuje je w
    całości.

## Signing in

sign-in = Zaloguj się
sign-out = Wyloguj
password = Hasło
wrong-password = To nie jest właściwe hasło.
signed-out-meanwhile = Sesja się zakończyła, więc nic nie zrobiono. Zaloguj się i spróbuj jeszcze raz.
too-many-passwords = Zbyt wiele błędnych haseł. Spróbuj ponownie za chwilę.
console-is-off = Konsola jest wyłączona. Aby ją włączyć, ustaw admin.password_file.
from-another-site = To żądanie przyszło z innej witryny.

## Mistakes in what was asked for

not-a-number = to nie jest numer zgłoszenia ani żądania
number-is-outdated = ten numer oznacza już coś innego, co zdarza się po przywróceniu kopii
no-such-form = nie ma formularza `{ $name }`; ich listę pokazuje `status`
id-in-several-forms = ten identyfikator występuje w kilku formularzach ({ $forms }); wskaż jeden z nich
filter-is-empty = filtr `{ $name }` jest pusty; podaj jego wartość albo go pomiń
filter-is-needed = wskaż zgłoszenia: podaj osobę, identyfikator, formularz lub inny filtr
person-is-not-whole = podaj pełny adres e-mail lub numer telefonu
wrong-value = parametr `{ $name }` ma niedozwoloną wartość
takes-a-time = w `{ $name }` podaj datę, np. 2026-07-15, albo okres, np. 7d
takes-a-month = w `month` podaj miesiąc, np. 2026-11, albo `last`
is-true-or-false = `{ $name }` przyjmuje wartość true albo false
no-such-filter = `{ $name }` nie jest filtrem; popraw ten parametr lub go pomiń
malformed-request = Ten adres lub formularz nie pochodzi z konsoli. Wróć i wczytaj stronę ponownie.
store-hangs = Baza danych nie odpowiada. Przegląd pokazuje, czy nowe zgłoszenia są bezpieczne.
format-is-missing = brakuje parametru `format`
report-is-a-table = raport może mieć format xlsx albo csv
## Adding a lead

added-tag = dodane ręcznie
add-title = Dodaj brakujące zgłoszenie
add-lede = Przepisz je z panelu OctaForms. Trafi do odbiorców i do raportu jak każde inne, ale nadawca nie dostanie potwierdzenia.
add-other-name = Nazwa innego pola
add-other-value = Wartość tego pola
add-time = Kiedy je wysłano (puste oznacza teraz)
add-id = Identyfikator z panelu (opcjonalnie)
add-only-store = Tylko zapisz, nikomu nie wysyłaj
add-button = Dodaj zgłoszenie
add-queued = Dodano zgłoszenie { $id }. Czeka w kolejce do wysłania.
add-stored = Dodano zgłoszenie { $id }. Zostało tylko zapisane.
add-undecided = Dodano zgłoszenie { $id }. Czeka, bo w ustawieniach formularza jest błąd.
add-duplicate = Niczego nie dodano: ten formularz miał już zgłoszenie o identyfikatorze { $id }.
add-past-retention = Jest starsze niż czas przechowywania tego formularza, więc wkrótce zostanie usunięte.
add-may-repeat = W bazie może brakować zgłoszeń, więc po przywróceniu kopii to może pojawić się drugi raz.
add-restore-first = w bazie może brakować zgłoszeń, a to może być w kopii zapasowej; najpierw przywróć kopię, a jeśli jej nie ma, zamknij tę sprawę
add-is-kept = ten identyfikator ma odrzucone żądanie nr { $number }; odzyskaj je, bo to właśnie to zgłoszenie, albo najpierw je usuń
add-in-future = { $at } jest w przyszłości; podaj czas wysłania zgłoszenia
add-too-early = ta data jest sprzed roku 2000; zapisz rok czterema cyframi
add-wrong-id = identyfikator ma od 1 do 255 bajtów; pomiń go, aby nadać nowy
add-no-fields = zgłoszenie nie ma pól; wypełnij co najmniej jedno
add-nameless-field = przy jednej z wartości brakuje nazwy pola; wpisz ją
add-too-large = zgłoszenie przekracza `server.max_body`; skróć je
## One person

person-title = Dane jednej osoby
person-open = Wszystko od tej osoby
person-lede = Dla kogoś, kto prosi o dostęp do swoich danych albo o ich usunięcie.
person-contact = Adres e-mail lub numer telefonu
person-theirs = Wysłane przez tę osobę
person-may-lack-leads = W bazie może brakować zgłoszeń, więc po przywróceniu kopii wyszukaj tę osobę ponownie.
person-has-none = Nic tu nie przyszło z tego adresu ani numeru.
person-ambiguous = Te zgłoszenia podpisano różnymi nazwiskami. Zaznacz te, które należą do tej osoby.
person-linked = Z innego adresu lub numeru tej osoby. Zaznacz te, które mają trafić do pliku.
person-others = Z tego samego adresu lub numeru, ale być może od kogoś innego. Zaznacz te, które mają trafić do pliku.
person-mentions = Zgłoszenia innych osób, które ją wymieniają. Nie trafią do pliku.
person-tick-some = zaznacz od 1 do { $most } zgłoszeń lub żądań do eksportu
person-file = osoba
search-is-no-person = Wyniki mogą dotyczyć kilku osób. Aby odpowiedzieć na wniosek jednej z nich, otwórz jej zgłoszenie i wybierz „{ person-open }”.
nothing-to-erase-here = Tam nic nie pasuje, ale może pasować gdzie indziej.
look-everywhere = Szukaj we wszystkich formularzach
