## Reports

summary = Podsumowanie
campaign = Kampania
day = Dzień
leads-per-day = Zgłoszenia dziennie
other-sources = inne
