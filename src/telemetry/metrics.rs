//! Prometheus metrics. Every label's value is a `&'static str`, so none can grow without bound.

use std::{
    sync::atomic::{AtomicU64, Ordering::Relaxed},
    time::Duration,
};

use prometheus_client::{
    encoding::text::encode,
    metrics::{
        counter::Counter,
        family::Family,
        gauge::Gauge,
        histogram::{Histogram, exponential_buckets},
    },
    registry::{Registry, Unit},
};

use crate::engine::Engine;

type Labels<const N: usize> = [(&'static str, &'static str); N];

pub struct Metrics {
    registry: Registry,
    calls: Family<Labels<2>, Counter>,
    latency: Family<Labels<1>, Histogram>,
    games: Family<Labels<1>, Gauge>,
    expired: Family<Labels<1>, Counter>,
    ended: Family<Labels<1>, Counter>,
    timeouts: Counter,
    watches: Gauge,
    memory: Gauge<f64, AtomicU64>,
    store_up: Gauge,
    reload_failed: Family<Labels<1>, Gauge>,
}

/// One method's series, looked up once rather than for each call.
pub struct Meter {
    pub method: &'static str,
    ok: Counter,
    calls: Family<Labels<2>, Counter>,
    latency: Histogram,
}

impl Meter {
    pub(super) fn count(&self, code: &'static str, took: Duration) {
        match code {
            "OK" => self.ok.inc(),
            _ => self.calls.get_or_create(&[("method", self.method), ("code", code)]).inc(),
        };
        self.latency.observe(took.as_secs_f64());
    }
}

impl Metrics {
    pub fn new() -> Self {
        let mut metrics = Self {
            registry: Registry::with_prefix("croupier"),
            calls: Family::default(),
            // From 10 µs to 5 s.
            latency: Family::new_with_constructor(|| Histogram::new(exponential_buckets(0.000_01, 2.0, 20))),
            games: Family::default(),
            expired: Family::default(),
            ended: Family::default(),
            timeouts: Counter::default(),
            watches: Gauge::default(),
            memory: Gauge::default(),
            store_up: Gauge::default(),
            reload_failed: Family::default(),
        };
        let Self {
            registry,
            calls,
            latency,
            games,
            expired,
            ended,
            timeouts,
            watches,
            memory,
            store_up,
            reload_failed,
        } = &mut metrics;
        registry.register("calls", "Calls answered; a watch counts as it opens", calls.clone());
        registry.register_with_unit("call_duration", "Time to answer a call", Unit::Seconds, latency.clone());
        registry.register("games", "Games in memory", games.clone());
        registry.register("games_expired", "Games that this process has deleted for their age", expired.clone());
        registry.register("games_ended", "Games that this process has given a result", ended.clone());
        registry.register("turn_timeouts", "Turns that this process's clocks have played", timeouts.clone());
        registry.register("watches", "Open watches", watches.clone());
        registry.register("memory_charged_ratio", "The part of the memory budget that is taken", memory.clone());
        registry.register("store_up", "Whether the store is working", store_up.clone());
        registry.register("reload_failed", "Whether changed files have been refused", reload_failed.clone());
        metrics
    }

    pub fn meter(&self, method: &'static str) -> Meter {
        // The series is made at zero, or an alert on its increase would miss the first failure.
        for code in ["RESOURCE_EXHAUSTED", "UNAVAILABLE", "DATA_LOSS", "INTERNAL"] {
            self.calls.get_or_create_owned(&[("method", method), ("code", code)]);
        }
        Meter {
            method,
            ok: self.calls.get_or_create_owned(&[("method", method), ("code", "OK")]),
            calls: self.calls.clone(),
            latency: self.latency.get_or_create_owned(&[("method", method)]),
        }
    }

    pub fn set_reload_failed(&self, files: &'static str, failed: bool) {
        self.reload_failed.get_or_create(&[("files", files)]).set(failed.into());
    }

    /// The page at `/metrics`. Until there is an engine, it says little but that the store is not up.
    pub(super) fn render(&self, engine: Option<&Engine>) -> String {
        if let Some(engine) = engine {
            self.read(engine);
        }
        let mut text = String::new();
        encode(&mut text, &self.registry).expect("a String takes any text");
        text
    }

    fn read(&self, engine: &Engine) {
        for (kind, count) in engine.games_in_memory() {
            self.games.get_or_create(&[("kind", kind)]).set(count as i64);
        }
        let counters = engine.counters();
        for (state, count) in [("idle", &counters.expired_idle), ("finished", &counters.expired_finished)] {
            self.expired.get_or_create(&[("state", state)]).inner().store(count.load(Relaxed), Relaxed);
        }
        for (reason, count) in counters.endings() {
            self.ended.get_or_create(&[("reason", reason)]).inner().store(count.load(Relaxed), Relaxed);
        }
        self.timeouts.inner().store(counters.timeouts.load(Relaxed), Relaxed);
        self.watches.set(engine.open_watches() as i64);
        self.memory.set(engine.memory().charged() as f64 / engine.memory().share(100).max(1) as f64);
        self.store_up.set(engine.storage().health().check().is_ok().into());
    }
}
