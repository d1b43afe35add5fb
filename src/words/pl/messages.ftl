## Messages about leads

new-lead = Nowe zgłoszenie
callback = Prośba o oddzwonienie
form = Formularz
time = Czas
page = Strona
source = Źródło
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
