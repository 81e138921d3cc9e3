//! Crates of a user's, which the tests build with Cargo.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::repository;

/// A crate that stays between runs, so that Cargo rebuilds only what changed.
pub(super) struct Crate(pub(super) PathBuf);

impl Crate {
    /// It shares this repository's lock file, profiles and target folder, and so its dependencies.
    pub(super) fn new(name: &str) -> Self {
        let this = Self(Path::new(env!("CARGO_TARGET_TMPDIR")).join(name));
        let mut config: toml::Table = read(&repository("Cargo.toml")).parse().unwrap();
        config.retain(|key, _| key == "profile");
        this.write(".cargo/config.toml", config.to_string());
        this.write("Cargo.lock", read(&repository("Cargo.lock")));
        this
    }

    /// Leaves a file that has this content untouched.
    pub(super) fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.0.join(path);
        if !fs::read(&path).is_ok_and(|old| old == content.as_ref()) {
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, content).unwrap();
        }
    }

    pub(super) fn copy(&self, from: &Path, to: &str) {
        let walk = walkdir::WalkDir::new(from).into_iter();
        let entries = walk.filter_entry(|entry| entry.file_name() != "target").map(Result::unwrap);
        for file in entries.filter(|entry| entry.file_type().is_file()) {
            self.write(
                Path::new(to).join(file.path().strip_prefix(from).unwrap()),
                fs::read(file.path()).unwrap(),
            );
        }
    }

    /// Whether the command worked, and all that it printed.
    pub(super) fn try_cargo(&self, args: &[&str]) -> (bool, String) {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["--offline", "--color=never"]).args(args).current_dir(&self.0);
        let output = cargo
            .env("CARGO_NET_OFFLINE", "true")
            .env("CARGO_TARGET_DIR", target())
            .output()
            .unwrap();
        (
            output.status.success(),
            String::from_utf8_lossy(&[output.stderr, output.stdout].concat()).into_owned(),
        )
    }

    #[track_caller]
    pub(super) fn cargo(&self, args: &[&str]) -> String {
        let (is_success, printed) = self.try_cargo(args);
        assert!(is_success, "{printed}");
        printed
    }
}

pub(super) fn target() -> &'static Path {
    Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap()
}

pub(super) fn read(path: &Path) -> String {
    fs::read_to_string(path).unwrap_or_else(|why| panic!("{}: {why}", path.display()))
}
