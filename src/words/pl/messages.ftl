## Messages about leads

new-lead = Nowe zgłoszenie
callback = Prośba o oddzwonienie
form = Formularz
time = Czas
page = Strona
source = Źródło
unknown = nieznane
direct = wejście bezpośrednie
other-fields = Pozostałe pola
mail-call = Zadzwoń
mail-reply = Odpisz
open-in-panel = Otwórz w OctaForms
alert = Alarm: { $problem }
alerts = { $count } { $count ->
        [few] alarmy
       *[many] alarmów
    } z octaforms-receiver
added-lead = Dodane ręcznie

## An alert for whoever gets the leads

plain-title = To nie zgłoszenie: informacja o formularzach na stronie
plain-in-short = W skrócie
plain-alert = { $what } { $leads } Przekaż tę wiadomość osobie, która opiekuje się serwerem formularzy.
    Szczegóły poniżej są dla niej.
plain-over = Był problem ze zgłoszeniami ze strony, ale już minął. Przekaż tę wiadomość osobie, która opiekuje się
    serwerem formularzy, aby sprawdziła szczegóły poniżej.
plain-store = Serwer, który przekazuje zgłoszenia ze strony, ma kłopot z bazą danych.
plain-address = Adres, pod który formularze wysyłają zgłoszenia, nie działa albo wkrótce przestanie.
plain-was-down = Serwer, który przekazuje zgłoszenia ze strony, przez pewien czas ich nie odbierał.
plain-settings = Trzeba sprawdzić ustawienia serwera, który przekazuje zgłoszenia ze strony.
plain-retention = Po zmianie ustawień starsze zgłoszenia zostaną wkrótce usunięte.
plain-backup = Jest kłopot z kopiami zapasowymi zgłoszeń.
plain-messages = Nie udało się wysłać raportu albo powiadomienia takiego jak to.
plain-refused = Serwer odrzucił coś, co przyszło jako zgłoszenie ze strony. Przyczyną bywa błędne ustawienie.
plain-delivery = Część zgłoszeń nie dotarła do wszystkich, którzy powinni je dostać.
plain-review = Część zgłoszeń czeka, aż ktoś zdecyduje o ich wysłaniu.
plain-rotation = Trwa zmiana tajnego kodu jednego z formularzy, a serwer nie zna jeszcze nowego.
plain-silent = Z jednego z formularzy wyjątkowo długo nie przyszło żadne zgłoszenie.
plain-missed = Część zgłoszeń mogła nie dotrzeć. Można je znaleźć w panelu OctaForms.
plain-at-risk = Dopóki to nie zostanie naprawione, zgłoszenia mogą być zagrożone.
plain-kept-for-now = Na razie jest to zachowane i dotrze do Ciebie, jeśli przyczyna zostanie szybko usunięta.
plain-waiting = Odebrane zgłoszenia są bezpieczne, ale część może czekać.
plain-safe = Zgłoszenia są bezpieczne i docierają jak zwykle.
