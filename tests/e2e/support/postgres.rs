//! A throw-away PostgreSQL cluster.

use std::fs;
use std::os::unix::fs::chown;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;

use super::{Process, free_port, make_certificates, port_opens, run};

pub struct Postgres {
    folder: TempDir,
    pub port: u16,
    /// PostgreSQL refuses to run as root.
    user: Option<u32>,
    options: String,
}

impl Postgres {
    /// Not `durable` skips syncs, which no test of a live machine can tell.
    pub fn start(durable: bool) -> Self {
        let is_root = rustix::process::getuid().is_root();
        let user = is_root.then(|| {
            run(Command::new("id").args(["-u", "postgres"]))
                .trim()
                .parse()
                .unwrap()
        });
        let folder = TempDir::new().unwrap();
        let port = free_port();
        make_certificates(folder.path());
        for name in [".", "key.pem"] {
            chown(folder.path().join(name), user, None).unwrap();
        }
        let options = format!(
            "-p {port} -h 127.0.0.1 -k '' -c fsync={durable} -c ssl=on -c \
             ssl_cert_file=../cert.pem -c ssl_key_file=../key.pem"
        );
        let cluster = Self {
            folder,
            port,
            user,
            options,
        };
        run(cluster.tool("initdb").args([
            "-U",
            "test",
            "-A",
            "trust",
            "-E",
            "UTF8",
            "--no-locale",
            "--no-sync",
        ]));
        cluster.resume();
        cluster
    }

    pub fn url(&self) -> String {
        format!(
            "postgres://test@127.0.0.1:{}/postgres?sslmode=disable",
            self.port
        )
    }

    pub fn tls_url(&self) -> String {
        let root = self.folder.path().join("ca.pem");
        self.url().replace(
            "disable",
            &format!("verify-full&sslrootcert={}", root.display()),
        )
    }

    /// Starts PgBouncer in front, in this mode and otherwise as it comes. Returns its URL too.
    pub async fn pgbouncer(&self, mode: &str) -> (Process, String) {
        let port = free_port();
        let settings = format!(
            "[databases]\npostgres = host=127.0.0.1 port={}\n\
             [pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n\
             pool_mode = {mode}\nauth_type = scram-sha-256\nauth_file = users\n",
            self.port
        );
        fs::write(self.folder.path().join("pgbouncer.ini"), settings).unwrap();
        fs::write(self.folder.path().join("users"), "\"test\" \"sesame\"\n").unwrap();
        let mut command = self.tool("pgbouncer");
        let process = Process::spawn(command.args(["--quiet", "pgbouncer.ini"]), Signal::KILL);
        port_opens(port).await;
        let url = format!("postgres://test:sesame@127.0.0.1:{port}/postgres");
        (process, url)
    }

    /// Stops with no checkpoint, so the next start has to recover.
    pub fn crash(&self) {
        run(self.tool("pg_ctl").args(["stop", "-m", "immediate"]));
    }

    pub fn resume(&self) {
        run(self
            .tool("pg_ctl")
            .args(["start", "-w", "-l", "log", "-o", &self.options]));
    }

    /// Makes a standby that gets nothing more.
    pub fn copy_to_standby(&self) {
        let options = [
            "--checkpoint=fast",
            "--no-sync",
            "--pgdata=standby",
            "--dbname",
        ];
        run(self.tool("pg_basebackup").args(options).arg(self.url()));
    }

    /// That standby takes over, at the same address.
    pub fn fail_over(&self) {
        self.crash();
        let data = self.folder.path().join("data");
        fs::remove_dir_all(&data).unwrap();
        fs::rename(self.folder.path().join("standby"), data).unwrap();
        self.resume();
    }

    /// To the postmaster, and then to each process that it started.
    pub fn signal(&self, signal: Signal) {
        let pid_file = fs::read_to_string(self.folder.path().join("data/postmaster.pid")).unwrap();
        let postmaster = pid_file.lines().next().unwrap();
        let send = |pid: &str| kill_process(Pid::from_raw(pid.parse().unwrap()).unwrap(), signal);
        send(postmaster).unwrap();
        let children = Command::new("pgrep")
            .args(["--parent", postmaster])
            .output()
            .unwrap();
        for child in String::from_utf8(children.stdout).unwrap().lines() {
            // It may have ended meanwhile.
            let _ = send(child);
        }
    }

    /// Every row, with bytes written as text.
    pub fn dump(&self) -> String {
        run(self
            .tool("pg_dump")
            .arg(self.url())
            .env("PGOPTIONS", "-c bytea_output=escape"))
    }

    fn tool(&self, name: &str) -> Command {
        // Debian keeps the server's programs off the PATH.
        let versions = Path::new("/usr/lib/postgresql")
            .read_dir()
            .into_iter()
            .flatten()
            .flatten();
        let debian = versions
            .map(|version| version.path().join("bin").join(name))
            .filter(|path| path.exists())
            .max();
        let mut command = Command::new(debian.unwrap_or_else(|| PathBuf::from(name)));
        command
            .current_dir(self.folder.path())
            .env("PGDATA", self.folder.path().join("data"));
        if let Some(user) = self.user {
            command.uid(user);
        }
        command
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        // The test may have stopped it already.
        let _ = self
            .tool("pg_ctl")
            .args(["stop", "-m", "immediate"])
            .output();
    }
}
