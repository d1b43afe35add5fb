//! The build script: it gives `--version` the commit, from `BUILD_COMMIT` or else from git.

use std::env;
use std::path::Path;
use std::process::Command;

fn main() {
    println!("cargo::rerun-if-env-changed=BUILD_COMMIT");
    let given = env::var("BUILD_COMMIT")
        .ok()
        .filter(|commit| !commit.is_empty());
    let version = env!("CARGO_PKG_VERSION");
    match given.or_else(checked_out_commit) {
        Some(commit) => println!("cargo::rustc-env=VERSION_AND_COMMIT={version} ({commit})"),
        None => println!("cargo::rustc-env=VERSION_AND_COMMIT={version}"),
    }
}

fn checked_out_commit() -> Option<String> {
    // An unpacked crate may lie inside some other project's repository.
    if !Path::new(".git").exists() {
        return None;
    }
    let history = git(&["rev-parse", "--git-path", "logs/HEAD"])?;
    println!("cargo::rerun-if-changed={history}");
    println!("cargo::rerun-if-changed=src");
    git(&["describe", "--always", "--dirty", "--exclude=*"])
}

fn git(arguments: &[&str]) -> Option<String> {
    let output = Command::new("git").args(arguments).output().ok()?;
    let printed = String::from_utf8(output.stdout).ok()?;
    output.status.success().then(|| printed.trim().to_owned())
}
