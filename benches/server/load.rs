//! Making calls, and adding up what they cost.

use std::{
    fmt,
    sync::Arc,
    time::{Duration, Instant},
};

use futures_util::{StreamExt, future::join_all, stream};
use tokio::sync::mpsc;
use tonic::transport::Channel;

use crate::{
    process::Process,
    script::{Script, Table},
};

pub const IN_FLIGHT: usize = 64;

#[derive(Clone, Copy)]
pub enum Work {
    Start,
    Move,
    Look,
}

impl Work {
    async fn run(self, table: &mut Table, channel: &Channel) {
        let outcome = match self {
            Self::Start => table.start(channel).await,
            Self::Move => table.step(channel).await,
            Self::Look => table.look(channel).await,
        };
        outcome.expect("an accepted call");
    }
}

#[derive(Default)]
pub struct Cost {
    cpu: Duration,
    wall: Duration,
    latencies: Vec<Duration>,
}

impl Cost {
    /// Microseconds of the server's CPU for each call.
    pub fn cpu(&self) -> f64 {
        self.cpu.as_secs_f64() * 1e6 / self.latencies.len() as f64
    }

    pub fn rate(&self) -> f64 {
        self.latencies.len() as f64 / self.wall.as_secs_f64()
    }

    /// In milliseconds.
    pub fn percentile(&self, percent: usize) -> f64 {
        let mut latencies = self.latencies.clone();
        latencies.select_nth_unstable(self.latencies.len() * percent / 100).1.as_secs_f64() * 1e3
    }

    async fn add(&mut self, server: &Process, calls: impl Future<Output = Vec<Duration>>) {
        let (cpu, began) = (server.cpu(), Instant::now());
        self.latencies.extend(calls.await);
        self.wall += began.elapsed();
        self.cpu += server.cpu().saturating_sub(cpu);
    }

    /// Does `work` `times` for each table, with [`IN_FLIGHT`] calls out and never two for one table.
    pub async fn flat_out(&mut self, server: &Process, tables: &mut [Table], work: Work, times: usize) {
        self.with_in_flight(IN_FLIGHT, server, tables, work, times).await;
    }

    pub async fn with_in_flight(
        &mut self,
        most: usize,
        server: &Process,
        tables: &mut [Table],
        work: Work,
        times: usize,
    ) {
        let lanes = tables.len().min(most);
        let mut shares: Vec<Vec<&mut Table>> = (0..lanes).map(|_| Vec::new()).collect();
        tables.iter_mut().enumerate().for_each(|(nth, table)| shares[nth % lanes].push(table));
        let lane = async |mut share: Vec<&mut Table>| {
            let mut latencies = Vec::with_capacity(times * share.len());
            for _ in 0..times {
                for table in &mut share {
                    let began = Instant::now();
                    work.run(table, &server.channel).await;
                    latencies.push(began.elapsed());
                }
            }
            latencies
        };
        self.add(server, async { join_all(shares.into_iter().map(lane)).await.concat() }).await;
    }

    /// Does `work` once for each table, `rate` a second whatever the server does. A call's time runs
    /// from when it was due, so a stall counts against every call that it holds up.
    pub async fn paced(&mut self, server: &Process, tables: &mut [Table], work: Work, rate: u32) {
        let calls = arrivals(tables.len(), rate).zip(stream::iter(tables)).map(async |(due, table)| {
            work.run(table, &server.channel).await;
            due.elapsed()
        });
        self.add(server, calls.buffer_unordered(usize::MAX).collect()).await;
    }
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (p50, p99) = (self.percentile(50), self.percentile(99));
        write!(f, "{:5.1} µs of CPU, {:6.0} a second, p50 {p50:.3} ms, p99 {p99:.2} ms", self.cpu(), self.rate())
    }
}

/// Yields the time at which each of `count` calls was due. A thread keeps time, since tokio's timers tick in milliseconds.
pub fn arrivals(count: usize, rate: u32) -> impl futures_util::Stream<Item = Instant> {
    let (tick, mut ticks) = mpsc::unbounded_channel();
    std::thread::spawn(move || {
        let began = Instant::now();
        for due in (0..count as u32).map(|nth| began + Duration::from_secs(1) * nth / rate) {
            std::thread::sleep(due.saturating_duration_since(Instant::now()));
            tick.send(due).ok();
        }
    });
    stream::poll_fn(move |context| ticks.poll_recv(context))
}

/// Does work whose cost is of no interest.
pub async fn prepare(server: &Process, tables: &mut [Table], work: Work, times: usize) {
    Cost::default().flat_out(server, tables, work, times).await;
}

pub async fn start_tables(server: &Process, scripts: &[Arc<Script>], count: usize) -> Vec<Table> {
    let mut tables: Vec<Table> = scripts.iter().cycle().take(count).cloned().map(Table::new).collect();
    prepare(server, &mut tables, Work::Start, 1).await;
    tables
}
