## What needs a decision

decisions-title = Co wymaga decyzji
decided-title = Spam i anulowane
decisions-nothing = Nic nie wymaga decyzji. Nie ma wstrzymanych zgłoszeń, nieudanych ani zablokowanych wysyłek, ani odrzuconych żądań.
decisions-none-here = Nic tu nie zostało.
decisions-no-match = Nic tu nie pasuje. Wpisz część słowa.
decisions-searched = Widać i policzono tylko wyniki wyszukiwania.
decisions-search-lost = Wyszukiwanie wygasło, więc widać wszystkie pozycje.
end-search = Zakończ wyszukiwanie
search-in-group = Szukaj w tej grupie
search-in-groups = Szukaj w tych grupach
search-in = Szukaj w grupie: { $group }
rows-shown = Widać { $shown } z { $count }
first-rows = Od początku
only-counted-lede = Tych żądań nie dało się zachować, więc nie ma o czym decydować.
group-held = Wstrzymane: { $count }
group-held-match = Wstrzymane jako możliwy spam: { $count }
group-held-flood = Wstrzymane podczas zalewu zgłoszeń: { $count }
group-held-repeat = Wstrzymane powtórki: { $count }
group-cancelled = { $destination }: { $count } { $count ->
        [one] anulowana
        [few] anulowane
       *[many] anulowanych
    }
group-junk = Oznaczone jako spam: { $count }
group-refused = { $form }: { $count } { $count ->
        [one] odrzucone
        [few] odrzucone
       *[many] odrzuconych
    }
advice-held = Nikt ich jeszcze nie dostał. Powód: { $why }. Zwolnij prawdziwe zgłoszenia, a resztę oznacz jako spam.
advice-repeat = Każde powtarza wcześniejsze zgłoszenie. Oznacz je jako spam, chyba że któreś ma zostać wysłane jeszcze raz.
advice-failed = Nie dotarły do tego odbiorcy. Ponów je, gdy przyczyna zniknie.
advice-pending = Zostaną wysłane same, gdy tylko będzie to możliwe.
advice-paused = Ten odbiorca ma pauzę w konfiguracji. Zostaną wysłane same, gdy zniknie z niej `paused`.
advice-removed = Tego odbiorcy nie ma już w konfiguracji. Otwórz zgłoszenie i wyślij je gdzie indziej, a potem anuluj je tutaj.
advice-cancelled = Po ponowieniu wrócą do kolejki.
advice-junk = Zwolnienie zdejmuje oznaczenie i wysyła to, czego nie doręczono.

## A group's buttons: for one row, and for all the rest

decide-release = Zwolnij
decide-retry = Ponów
decide-junk = To spam
decide-cancel = Anuluj
decide-accept = Przyjmij jako zgłoszenie
decide-remove = Usuń…
rest-at-once = Cała reszta ({ $count }):
rest-found = Wszystkie znalezione ({ $count }):
rest-release = Zwolnij resztę…
rest-retry = Ponów resztę…
rest-junk = Reszta to spam…
rest-cancel = Anuluj resztę…
rest-accept = Przyjmij resztę…
rest-remove = Usuń resztę…

## Asking first

ask-release = Zwolnić { leads }?
ask-retry = Ponowić { deliveries }?
ask-junk = Oznaczyć { leads } jako spam?
ask-cancel = Anulować { deliveries }?
ask-accept = Przyjąć { requests }?
ask-remove = Usunąć { requests }?
ask-only-found = Tylko wyniki tego wyszukiwania:
ask-no = Nie, wróć
yes-release = Tak, zwolnij ({ $count })
yes-retry = Tak, ponów ({ $count })
yes-junk = Tak, to spam ({ $count })
yes-cancel = Tak, anuluj ({ $count })
yes-accept = Tak, przyjmij ({ $count })
yes-remove = Tak, usuń ({ $count })
undo-sending = Zostaną wysłane, a wysłania nie da się cofnąć. To, co będzie jeszcze czekać w kolejce, można anulować na
    stronie „{ decisions-title }”.
undo-junk = Nic nie zostanie wysłane ani usunięte. Aby to cofnąć, otwórz „{ decided-title }” na dole strony
    „{ decisions-title }” i zwolnij je. Zostaną wtedy wysłane.
undo-cancel = Nie trafią do tego odbiorcy, ale nic nie zostanie usunięte. Aby to cofnąć, otwórz „{ decided-title }” na
    dole strony „{ decisions-title }” i ponów je.
undo-remove = Tego nie da się cofnąć. Zgłoszeń, które są wśród nich, nie da się potem odzyskać.

## A lead's page, and what a button did

lead-is-held = To zgłoszenie jest wstrzymane. „Zwolnij” wyśle je do wszystkich jego odbiorców, a „To spam” do żadnego.
done-queued-paused = Dodano do kolejki { deliveries } ({ $name }). Ten odbiorca ma pauzę, więc na razie nic nie zostanie wysłane.
done-already-queued = Nic nie zrobiono: to zgłoszenie już czeka w kolejce ({ $name }).
done-nothing-paused = Nic nie zrobiono: odbiorca { $name } ma pauzę w konfiguracji.
done-nothing-ticked = Nic nie zrobiono, bo niczego nie zaznaczono.
decision-is-not-offered = z tymi pozycjami nie da się tego zrobić; wczytaj stronę ponownie
done-group-grew = Nic nie zrobiono, bo od zadania pytania w tej grupie przybyło pozycji. Przejrzyj ją jeszcze raz.
resend-unmarks = Ponowna wysyłka zdejmuje oznaczenie spamu ({ leads }).
resend-is-skipped = Odbiorca pominie { leads } ze względu na swój warunek `when`.

## More advice

likeliest-first = Na początku są te, które wyglądają na prawdziwe: z poprawnym numerem telefonu, bez odnośników i z wiadomością,
    która się tu nie powtarza.
advice-undecided = Czekają, aż ich formularz zostanie poprawiony w konfiguracji.
advice-accept = Mają prawidłowy podpis. Przyjmij je i zleć usunięcie przyczyny, bo inaczej przyjdą kolejne.
advice-unreadable = Nie da się ich odczytać jako zgłoszeń. Jeśli opis nie wskazuje limitu do podniesienia, znajdź je w panelu
    OctaForms i dodaj ręcznie.
advice-in-steps = Same nie staną się zgłoszeniami. Po usunięciu podanej przy nich przyczyny będzie można je tu przyjąć.
