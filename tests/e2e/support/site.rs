//! An installation of the real binary: a folder, a configuration, a database and two ports.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Command, Output};
use std::sync::Arc;

use rustix::process::Signal;
use serde_json::Value;
use tempfile::TempDir;

use super::{
    CLIENT, Postgres, Process, SECRET, eventually, free_port, json_lines, now, post, sign,
};

#[derive(Clone, Copy, PartialEq)]
pub enum Db {
    Sqlite,
    Memory,
    Postgres,
}

pub struct Site {
    pub folder: TempDir,
    pub port: u16,
    pub admin_port: u16,
    pub postgres: Option<Arc<Postgres>>,
    pub env: Vec<(String, String)>,
}

pub struct Server(pub Process);

impl Site {
    /// The form `contact` delivers to `deliver_to`; `rest` continues its table.
    pub fn with_form(db: Db, deliver_to: &[&str], rest: &str) -> Self {
        let site = Self::new(db, "");
        site.configure_form(deliver_to, rest);
        site
    }

    pub fn new(db: Db, config: &str) -> Self {
        let site = Self::on(
            (db == Db::Postgres).then(|| Arc::new(Postgres::start(false))),
            config,
        );
        if db == Db::Memory {
            site.with("STORAGE__URL", "memory")
        } else {
            site
        }
    }

    pub fn on(postgres: Option<Arc<Postgres>>, config: &str) -> Self {
        let folder = TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let port = free_port();
        let admin_port = free_port();
        let site = Self {
            folder,
            port,
            admin_port,
            postgres: postgres.clone(),
            env: Vec::new(),
        };
        site.write("config/receiver.toml", config);
        let site = site
            .with("SERVER__LISTEN", &format!("127.0.0.1:{port}"))
            .with("ADMIN__LISTEN", &format!("127.0.0.1:{admin_port}"));
        match postgres {
            Some(postgres) => site.with("STORAGE__URL", &postgres.url()),
            None => site,
        }
    }

    /// Another installation on the same PostgreSQL.
    pub fn replica(&self) -> Self {
        Self::on(self.postgres.clone(), &self.read("config/receiver.toml"))
    }

    /// Sets `OCTAFORMS_{key}`.
    pub fn with(self, key: &str, value: &str) -> Self {
        self.with_variable(&format!("OCTAFORMS_{key}"), value)
    }

    pub fn with_variable(mut self, name: &str, value: &str) -> Self {
        self.env.push((name.into(), value.into()));
        self
    }

    /// Lets flag files spoil the server's disk; `disk.c` lists them.
    pub fn with_disk_shim(self) -> Self {
        let shim = super::disk_shim(self.folder.path());
        self.with_variable("LD_PRELOAD", shim.to_str().unwrap())
    }

    /// Lets `move_clock` set the time of day, and not the monotonic clock, under a running server.
    pub fn with_movable_clock(self) -> Self {
        self.move_clock("+0");
        let library =
            super::run(Command::new("faketime").args(["-m", "now", "printenv", "LD_PRELOAD"]));
        let file = self.path("clock");
        self.with_variable("LD_PRELOAD", library.trim())
            .with_variable("FAKETIME_TIMESTAMP_FILE", file.to_str().unwrap())
            .with_variable("FAKETIME_NO_CACHE", "1")
            .with_variable("FAKETIME_DONT_FAKE_MONOTONIC", "1")
    }

    /// `offset` is as in `+2h`.
    pub fn move_clock(&self, offset: &str) {
        self.write("clock.new", offset);
        fs::rename(self.path("clock.new"), self.path("clock")).unwrap();
    }

    pub fn with_fast_retries(self) -> Self {
        self.with("DELIVERY__RETRY_FIRST", "50ms")
            .with("DELIVERY__RETRY_MAX", "300ms")
    }

    pub fn configure_form(&self, deliver_to: &[&str], rest: &str) {
        self.write(
            "config/receiver.toml",
            format!("[forms.contact]\nsecret = '{SECRET}'\ndeliver_to = {deliver_to:?}\n{rest}"),
        );
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.path(name)).unwrap_or_default()).into_owned()
    }

    pub fn remove(&self, name: &str) {
        fs::remove_file(self.path(name)).unwrap();
    }

    /// The files in the spool whose names end so, oldest first.
    pub fn spool_files(&self, ending: &str) -> Vec<PathBuf> {
        let listing = fs::read_dir(self.path("data/spool"))
            .into_iter()
            .flatten()
            .flatten();
        let mut files: Vec<PathBuf> = listing.map(|file| file.path()).collect();
        files.retain(|path| path.is_file() && path.to_str().unwrap().ends_with(ending));
        files.sort();
        files
    }

    pub fn log(&self) -> String {
        self.read("log")
    }

    pub async fn logs(&self, text: &str) {
        eventually(&format!("the log has {text:?}"), async || {
            self.log().contains(text)
        })
        .await;
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.folder.path())
            .env_clear()
            .env("PATH", env!("PATH"))
            .envs(self.env.clone());
        command
    }

    pub fn binary(&self) -> Command {
        self.command(env!("CARGO_BIN_EXE_octaforms-receiver"))
    }

    pub fn spawn(&self, command: &mut Command) -> Server {
        let log = File::options()
            .append(true)
            .create(true)
            .open(self.path("log"))
            .unwrap();
        Server(Process::spawn(command.stderr(log), Signal::KILL))
    }

    pub async fn start(&self) -> Server {
        self.ready(self.spawn(&mut self.binary())).await
    }

    pub async fn ready(&self, mut server: Server) -> Server {
        eventually("the server is ready", async || {
            assert!(
                server.0.child.try_wait().unwrap().is_none(),
                "the server exited:\n{}",
                self.log()
            );
            self.is_ready().await
        })
        .await;
        server
    }

    pub async fn is_ready(&self) -> bool {
        CLIENT
            .get(self.url("/readyz"))
            .send()
            .await
            .is_ok_and(|response| response.status() == 200)
    }

    /// The message of a problem, once `status` has one of this kind.
    pub async fn problem(&self, kind: &str) -> String {
        let mut message = None;
        eventually(&format!("status has {kind}"), async || {
            let lines = self.json("status").await;
            let problem = lines.iter().find(|line| line["kind"] == kind);
            message = problem.map(|problem| problem["message"].as_str().unwrap().to_owned());
            message.is_some()
        })
        .await;
        message.unwrap()
    }

    pub async fn is_well(&self) -> bool {
        self.output(&["status", "--check"]).await.status.success()
    }

    pub async fn becomes_well(&self) {
        eventually("all is well", async || self.is_well().await).await;
    }

    pub async fn metrics(&self) -> String {
        let response = super::send_as_admin(CLIENT.get(self.admin_url("/metrics"))).await;
        response.text().await.unwrap()
    }

    pub async fn reload(&self, server: &Server) {
        let reloads = || self.log().matches("configuration reloaded").count();
        let before = reloads();
        server.0.signal(Signal::HUP);
        eventually("the configuration is reloaded", async || reloads() > before).await;
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}{path}", self.port)
    }

    pub fn admin_url(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}{path}", self.admin_port)
    }

    pub async fn post_as(&self, form: &str, secret: &str, at: i64, body: &str) -> (u16, Value) {
        post(
            &self.url(&format!("/webhooks/{form}")),
            Some(sign(secret, at, body)),
            body,
        )
        .await
        .unwrap()
    }

    pub async fn post(&self, body: &str) -> (u16, Value) {
        self.post_as("contact", SECRET, now(), body).await
    }

    pub async fn accept(&self, body: &str) {
        let (status, answer) = self.post(body).await;
        assert_eq!(
            (status, &answer["status"]),
            (200, &"accepted".into()),
            "{answer}"
        );
    }

    pub async fn output(&self, arguments: &[&str]) -> Output {
        tokio::process::Command::from(self.binary())
            .args(arguments)
            .kill_on_drop(true)
            .output()
            .await
            .unwrap()
    }

    /// The standard output of a command that must succeed.
    pub async fn cli_with(&self, arguments: &[&str]) -> String {
        let output = self.output(arguments).await;
        assert!(
            output.status.success(),
            "{arguments:?}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    }

    pub async fn cli(&self, arguments: &str) -> String {
        self.cli_with(&arguments.split(' ').collect::<Vec<_>>())
            .await
    }

    pub async fn json(&self, arguments: &str) -> Vec<Value> {
        json_lines(&self.cli(&format!("{arguments} --json")).await)
    }

    /// The standard error of a command that must fail.
    pub async fn cli_error(&self, arguments: &str) -> String {
        let output = self.output(&arguments.split(' ').collect::<Vec<_>>()).await;
        assert!(!output.status.success(), "{arguments:?} succeeded");
        String::from_utf8(output.stderr).unwrap()
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let log = self.log();
            eprintln!(
                "the end of the server's log:\n{}",
                &log[log.floor_char_boundary(log.len().saturating_sub(3000))..]
            );
        }
    }
}

impl Server {
    pub async fn stop(mut self) {
        self.0.signal(Signal::TERM);
        assert_eq!(self.0.exit_code().await, Some(0));
    }
}
