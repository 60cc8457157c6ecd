//! A server in a process of its own, and what it has used.

use std::{
    fs,
    process::{Child, Command},
    time::Duration,
};

use tempfile::{NamedTempFile, TempDir};
use tonic::transport::{Channel, Endpoint};

pub const ENGINE: &str = env!("CARGO_BIN_EXE_croupier");

/// The program of an earlier release, to compare with.
pub fn baseline() -> Option<String> {
    std::env::var("CROUPIER_BASELINE").ok()
}

pub struct Process {
    child: Child,
    log: NamedTempFile,
    pub endpoint: Endpoint,
    pub channel: Channel,
}

impl Process {
    pub async fn engine(flags: &[&str]) -> Self {
        Self::program(ENGINE, flags).await
    }

    pub async fn program(path: &str, flags: &[&str]) -> Self {
        Self::start(Command::new(path).args(["--listen", "127.0.0.1:0"]).args(flags)).await
    }

    /// Waits for the line in which the server gives its address.
    pub async fn start(command: &mut Command) -> Self {
        let log = NamedTempFile::new().expect("a temporary file");
        let mut child = command.stderr(log.reopen().expect("the log")).spawn().expect("a server");
        let address = loop {
            let text = fs::read_to_string(&log).expect("the log");
            if let Some((address, _)) = text.split_once("address=").and_then(|(_, rest)| rest.split_once('\n')) {
                break address.to_owned();
            }
            assert!(child.try_wait().is_ok_and(|exit| exit.is_none()), "the server exited: {text}");
            tokio::time::sleep(Duration::from_millis(2)).await;
        };
        let endpoint = Endpoint::from_shared(format!("http://{address}")).expect("an address");
        let channel = endpoint.connect().await.expect("a connection");
        Self { child, log, endpoint, channel }
    }

    pub fn log(&self) -> String {
        fs::read_to_string(&self.log).expect("the log")
    }

    /// The time that its threads have spent on a core, in user and kernel code.
    pub fn cpu(&self) -> Duration {
        let threads = fs::read_dir(format!("/proc/{}/task", self.child.id())).expect("/proc").flatten();
        let stats = threads.filter_map(|thread| fs::read_to_string(thread.path().join("schedstat")).ok());
        Duration::from_nanos(stats.filter_map(|stat| stat.split(' ').next()?.parse::<u64>().ok()).sum())
    }

    pub fn resident_bytes(&self) -> f64 {
        self.status("VmRSS:")
    }

    pub fn peak_bytes(&self) -> f64 {
        self.status("VmHWM:")
    }

    fn status(&self, key: &str) -> f64 {
        status(&self.child, key).expect("a live process")
    }
}

/// In bytes.
fn status(child: &Child, key: &str) -> Option<f64> {
    let status = fs::read_to_string(format!("/proc/{}/status", child.id())).ok()?;
    let kib = status.lines().find_map(|line| line.strip_prefix(key)?.trim_end_matches("kB").trim().parse::<f64>().ok());
    Some(1_024.0 * kib?)
}

/// Runs the program to its end, and returns the most bytes that it was seen to have resident.
pub async fn run(arguments: &[&str]) -> f64 {
    let (mut child, mut peak) =
        (Command::new(ENGINE).args(arguments).env("RUST_LOG", "warn").spawn().expect("the program"), 0.0);
    while child.try_wait().expect("its status").is_none() {
        peak = status(&child, "VmHWM:").unwrap_or(peak);
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    assert!(child.wait().expect("its status").success());
    peak
}

impl Drop for Process {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).ok();
    }
}

/// A folder on the build's disk, since the system's temporary one may be in memory.
pub fn folder() -> TempDir {
    TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).expect("a folder")
}

/// Each store's name and `--store`. PostgreSQL is among them under `.ci/postgres run`.
pub async fn stores(folder: &TempDir) -> Vec<(&'static str, String)> {
    static NOTICE: std::sync::Once = std::sync::Once::new();
    let mut stores = vec![("memory", "memory".into()), ("folder", folder.path().display().to_string())];
    match std::env::var("CROUPIER_TEST_POSTGRES") {
        Ok(server) => {
            let connected = tokio_postgres::connect(&format!("{server}/postgres"), tokio_postgres::NoTls).await;
            let ((client, connection), name) =
                (connected.expect("PostgreSQL"), format!("bench_{:x}", rand::random::<u64>()));
            tokio::spawn(connection);
            client.batch_execute(&format!("CREATE DATABASE {name}")).await.expect("a database");
            stores.push(("postgres", format!("{server}/{name}?sslmode=disable")));
        }
        Err(_) => NOTICE.call_once(|| println!("To measure PostgreSQL too, put `.ci/postgres run` before the command")),
    }
    stores
}
