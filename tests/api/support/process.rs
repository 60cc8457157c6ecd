//! The real program, as a child of the test.

use std::{
    net::SocketAddr,
    process::{ExitStatus, Stdio},
    sync::{Arc, Mutex},
    time::Duration,
};

use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::{Child, Command},
    task::JoinHandle,
};

use super::*;

/// Only a test that has already failed waits this long.
pub const PATIENCE: Duration = Duration::from_secs(60);

pub fn program(flags: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_croupier"));
    command.env_clear().env("CROUPIER_LISTEN", "127.0.0.1:0").args(flags);
    // The allocator otherwise keeps freed pages for a while, and `resident_bytes` would wander by tens of megabytes.
    command.env("MIMALLOC_PURGE_DELAY", "0");
    command
}

/// The one line with which `command` refuses to start.
pub async fn refusal(command: &mut Command) -> String {
    let output =
        tokio::time::timeout(PATIENCE, command.kill_on_drop(true).output()).await.expect("it started").unwrap();
    let text = String::from_utf8(output.stderr).unwrap();
    assert!(!output.status.success() && text.lines().count() == 1, "{}: {text}", output.status);
    text
}

pub struct Process {
    child: Child,
    log: Arc<Mutex<String>>,
    reader: JoinHandle<()>,
    pub address: SocketAddr,
    pub client: Client,
}

impl Process {
    pub async fn start(command: &mut Command) -> Self {
        let mut child = command.stderr(Stdio::piped()).kill_on_drop(true).spawn().unwrap();
        let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
        let mut log = String::new();
        let address = loop {
            let line = lines.next_line().await.unwrap().unwrap_or_else(|| panic!("it exited: {log}"));
            log += &(line.clone() + "\n");
            if let Some((_, after)) = line.rsplit_once("address").filter(|_| line.contains("listening")) {
                let digits = after.trim_start_matches(['=', '"', ':']).split(['"', ' ']).next().unwrap();
                break SocketAddr::from(([127, 0, 0, 1], digits.parse::<SocketAddr>().unwrap().port()));
            }
        };
        let log = Arc::new(Mutex::new(log));
        let shared = log.clone();
        let reader = tokio::spawn(async move {
            while let Ok(Some(line)) = lines.next_line().await {
                *shared.lock().unwrap() += &(line + "\n");
            }
        });
        Self { child, log, reader, address, client: Client::new(channel(address)) }
    }

    pub fn id(&self) -> u32 {
        self.child.id().unwrap()
    }

    pub fn log(&self) -> String {
        self.log.lock().unwrap().clone()
    }

    pub fn resident_bytes(&self) -> usize {
        self.bytes("VmRSS:")
    }

    pub fn most_resident_bytes(&self) -> usize {
        self.bytes("VmHWM:")
    }

    fn bytes(&self, label: &str) -> usize {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.id())).unwrap();
        1_024 * status.split(label).nth(1).unwrap().split_whitespace().next().unwrap().parse::<usize>().unwrap()
    }

    pub async fn signal(&self, signal: &str) {
        let kill = format!("kill -{signal} {}", self.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().await.unwrap().success());
    }

    /// Sends a signal, such as `TERM`, and waits for the exit and the last of the log.
    pub async fn stop(&mut self, signal: &str) -> ExitStatus {
        self.signal(signal).await;
        let status = tokio::time::timeout(PATIENCE, self.child.wait()).await.expect("it did not exit").unwrap();
        (&mut self.reader).await.unwrap();
        status
    }
}

/// Waits for something that another process or thread will bring about.
pub async fn eventually<T>(what: &str, mut attempt: impl AsyncFnMut() -> Option<T>) -> T {
    let began = std::time::Instant::now();
    loop {
        if let Some(found) = attempt().await {
            return found;
        }
        assert!(began.elapsed() < PATIENCE, "still waiting for {what}");
        // A thread's sleep, which works while tokio's time is paused.
        tokio::task::spawn_blocking(|| std::thread::sleep(Duration::from_millis(5))).await.unwrap();
    }
}

/// The system's time, in milliseconds.
pub fn now() -> i64 {
    std::time::UNIX_EPOCH.elapsed().unwrap().as_millis() as i64
}

/// Lets real time pass, for another process, whose clock cannot be paused.
pub async fn wait(millis: u64) {
    tokio::time::sleep(Duration::from_millis(millis)).await;
}
