### Backup copies: their settings, where they are kept and their format

## [backup]

a-backup-url = "s3://BUCKET/PREFIKS" lub ścieżka folderu, np. "/mnt/backups"
an-s3-endpoint = adres usługi S3 bez danych logowania, np. "https://s3.example.com"
an-s3-endpoint-or-region = { an-s3-endpoint }; dla Amazon S3 wystarczy ustawić `region`
an-s3-region = region bucketu, np. "eu-central-1"
an-s3-key-id = identyfikator klucza dostępu do bucketu
an-s3-secret = sekret klucza dostępu
an-age-key = klucz publiczny age, "age1…", który wypisuje `age-keygen`
setting-only-for-s3 = dotyczy tylko bucketu; usuń ten klucz albo zacznij `url` od s3://
setting-clear-endpoint = wysyłałby zgłoszenia otwartym tekstem; użyj https:// (http:// może
    prowadzić tylko do tej maszyny)
setting-private-key = zawiera klucz prywatny, którego nie powinno być na tym serwerze; wpisz klucz
    publiczny, "age1…", który wypisuje `age-keygen -y`
setting-backup-postgres = kopiuje tylko bazę SQLite; usuń tę tabelę, a kopie PostgreSQL rób
    programem pg_dump
setting-backup-memory = nie ma czego kopiować, gdy storage.url to "memory"; zapisuj zgłoszenia w
    SQLite albo usuń tę tabelę

## The folder or the bucket

target-cannot-list = nie można odczytać listy kopii w { $place }
target-cannot-write = nie można zapisać kopii w { $place }
target-cannot-read = nie można odczytać { $name } z { $place }
target-cannot-remove = nie można usunąć { $name } z { $place }
target-check-folder = sprawdź backup.url, wolne miejsce i prawo zapisu tego użytkownika (w systemd
    dodaj ReadWritePaths=-FOLDER)
target-check-bucket = utwórz bucket albo popraw backup.url
target-check-key = sprawdź backup.key_id, backup.secret i backup.region
target-check-rights = sprawdź backup.key_id i backup.secret oraz czy klucz może wyświetlać,
    odczytywać, zapisywać i usuwać pliki w buckecie
target-check-clock = ustaw zegar tej maszyny
target-check-endpoint = sprawdź backup.endpoint, backup.region i połączenie z siecią

## Opening a copy

restore-no-source = brak tabeli [backup], która wskazuje kopie; dodaj ją albo podaj plik
restore-no-copies = w { $place } nie ma żadnych kopii; sprawdź backup.url albo podaj plik
restore-rivals = w { $place } są kopie instalacji działających w tym samym czasie, więc żadnej nie użyto; podaj
    właściwą w `restore NAZWA`, spośród: { $copies }
restore-bad-copy = nie można przywrócić { $name } z { $place }
unpack-needs-key = plik jest zaszyfrowany; wskaż w --identity plik z kluczem prywatnym age
unpack-wrong-key = klucz z --identity nie odszyfrowuje tego pliku; użyj klucza prywatnego od
    `encrypt_to` z czasu, gdy powstała kopia
unpack-not-whole = plik jest ucięty lub uszkodzony ({ $error }); pobierz go ponownie albo użyj
    starszej kopii
unpack-no-store = to nie jest baza zgłoszeń; użyj pliku utworzonego przez `backup` lub [backup]
unpack-cannot-read = nie można odczytać pliku: { $error }
unpack-cannot-write = nie można rozpakować pliku: { $error }; zwolnij miejsce na dysku
salvage-cut-off = plik jest ucięty: brakuje jego końca; pobierz go ponownie albo użyj starszej kopii
salvage-no-store = plik ma uszkodzony spis tabel albo nie jest bazą zgłoszeń; użyj kopii zapasowej
identity-unreadable = nie można odczytać pliku z kluczem { $path }: { $error }; sprawdź --identity
identity-is-key = --identity przyjmuje ścieżkę pliku; zapisz klucz w pliku i wskaż ten plik
identity-missing = { $path } nie zawiera klucza prywatnego age; użyj pliku z `age-keygen`, z
    wierszem zaczynającym się od AGE-SECRET-KEY-
identity-invalid = klucz prywatny age w { $path } ma literówkę lub jest ucięty; skopiuj go ponownie
    w całości

## Restoring

restore-no-scratch = nie można rozpakować kopii w katalogu { $folder }; uruchom polecenie jako jego właściciel
restore-leftover = nie można usunąć z katalogu { $folder } pozostałości po przerwanym przywracaniu
restore-file-in-use = plik zmienił się w trakcie odczytu; zatrzymaj serwer, który go używa, albo przywróć
    kopię zrobioną poleceniem `backup`
restore-unscrubbed = wszystko zostało przywrócone, ale dane usuniętych zgłoszeń mogą pozostać na dysku,
    dopóki działający serwer albo kolejne `restore` nie przebuduje pliku
