### Backup copies: their settings, where they are kept and their format

## [backup]

a-backup-url = "s3://BUCKET/PREFIX" or a folder's path, such as "/mnt/backups"
an-s3-endpoint = the storage service's address with no login, such as "https://s3.example.com"
an-s3-endpoint-or-region = { an-s3-endpoint }; for Amazon S3, set `region` instead
an-s3-region = the bucket's region, such as "eu-central-1"
an-s3-key-id = the id of an access key to the bucket
an-s3-secret = the access key's secret
an-age-key = an age public key, "age1…", as `age-keygen` prints it
setting-only-for-s3 = is only for a bucket; remove it, or begin `url` with s3://
setting-clear-endpoint = would send the leads in clear text; use https:// (http:// is only for this
    machine)
setting-private-key = holds a private key, which must stay off this server; use its public key,
    "age1…", which `age-keygen -y` prints
setting-backup-postgres = copies only SQLite; remove the table, and back PostgreSQL up with pg_dump
setting-backup-memory = has nothing to copy while storage.url is "memory"; store leads in SQLite, or
    remove the table

## The folder or the bucket

target-cannot-list = cannot list the copies at { $place }
target-cannot-write = cannot write a copy to { $place }
target-cannot-read = cannot read { $name } at { $place }
target-cannot-remove = cannot remove { $name } from { $place }
target-check-folder = check backup.url, the free space there, and that this user may write to it
    (under systemd, add ReadWritePaths=-FOLDER)
target-check-bucket = create the bucket, or correct backup.url
target-check-key = check backup.key_id, backup.secret and backup.region
target-check-rights = check backup.key_id and backup.secret, and let the key list, read, write and
    delete in the bucket
target-check-clock = set this machine's clock
target-check-endpoint = check backup.endpoint, backup.region and the network

## Opening a copy

restore-no-source = there is no [backup] table to find the copies by; add it, or name a file
restore-no-copies = there are no copies at { $place }; check backup.url, or name a file
restore-rivals = { $place } has the copies of installations that ran at the same time, so none was taken; name
    this one's in `restore NAME`, from: { $copies }
restore-bad-copy = cannot restore { $name } from { $place }
unpack-needs-key = it is encrypted; name the file with its age private key in --identity
unpack-wrong-key = the key in --identity cannot decrypt it; use the private key of the `encrypt_to`
    that was set when the copy was made
unpack-not-whole = it is cut off or damaged ({ $error }); fetch it again, or use an older copy
unpack-no-store = it is not a store; use a file that `backup` or [backup] made
unpack-cannot-read = it cannot be read: { $error }
unpack-cannot-write = it cannot be unpacked: { $error }; free some disk space
salvage-cut-off = it is cut off: its end is missing; fetch it again, or use an older copy
salvage-no-store = it is damaged where it lists its tables, or is not a store; use a backup
identity-unreadable = cannot read the key file { $path }: { $error }; check --identity
identity-is-key = --identity takes a file's path; save the key in a file, and name that
identity-missing = { $path } holds no age private key; use the file that `age-keygen` wrote, with a
    line that begins AGE-SECRET-KEY-
identity-invalid = the age private key in { $path } is mistyped or cut off; copy it again, whole

## Restoring

restore-no-scratch = it cannot be unpacked in { $folder }; run this as the user who owns that folder
restore-leftover = cannot remove what an interrupted restore left in { $folder }
restore-file-in-use = it changed while it was being read; stop the server that uses it, or restore a
    file that `backup` made of it
restore-unscrubbed = all is restored, but the bytes of erased leads may remain on disk until a running
    server, or another `restore`, can rebuild the file
