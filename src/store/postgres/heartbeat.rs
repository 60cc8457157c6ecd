//! The one connection that a replica keeps outside the pool. It hears other replicas' notices, and twice a
//! second it writes the database's time to one row. That gives every replica the same clock, and a gap
//! in those times is an outage. Only this decides that the database has gone, or is back.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use tokio::{
    sync::{Mutex, mpsc},
    time::{Instant, sleep, timeout},
};

use super::{
    connect::{Connection, Connector},
    failure::Failure,
    pool::{DEADLINE, Database, SESSION},
};
use crate::{
    format,
    store::{
        Notice,
        health::{self, STALL},
    },
    system::clock::Clock,
    table::{Millis, Outage, Time},
};

const EVERY: Duration = Duration::from_millis(500);
const RETRY: Duration = Duration::from_millis(250);
/// A replica that is starting counts a gap as short as this as an outage, since the gap may be its own restart.
const GAP_ON_JOINING: Millis = 750;
/// Past this, notices are dropped, and every watched game is checked instead.
const NOTICES_WAITING: usize = 4_096;
const SKEW_WORTH_A_WARNING: Millis = 1_000;

/// Proves that the log takes writes, and can grow, before the store is said to be working.
const PROBE: &str = "
    BEGIN;
    INSERT INTO croupier_log (game, version, record)
    SELECT 0, 0, string_agg(uuid_send(gen_random_uuid()), '') FROM generate_series(1, 2048);
    ROLLBACK;
    LISTEN croupier";

/// It writes nothing to the games' tables, but waits for them as a move would. Across a gap it leaves `alive_at` as it is.
const BEAT: &str = "
    WITH logged AS (INSERT INTO croupier_log (game, version, record) SELECT 0, 0, '' WHERE false),
         moved AS (UPDATE croupier_games SET version = 0 WHERE false),
         clock AS MATERIALIZED (SELECT (extract(epoch FROM clock_timestamp()) * 1000)::int8 AS now)
    UPDATE croupier_meta SET alive_at = CASE WHEN abs(now - alive_at) > $1 THEN alive_at ELSE greatest(alive_at, now) END
    FROM clock RETURNING alive_at, now, outages";

const NOTE_OUTAGE: &str = "UPDATE croupier_meta SET alive_at = $2, outages = $3 WHERE alive_at = $1 RETURNING alive_at";

/// After the clock has been put back, the games that it had run ahead with are due at once, to be put right.
const BRING_FORWARD: &str = "
    UPDATE croupier_games SET wake = $1 WHERE serial = ANY (ARRAY(
        SELECT serial FROM croupier_games WHERE wake > $1 AND updated_at > $1 LIMIT 1000 FOR UPDATE SKIP LOCKED))
    RETURNING serial";

pub struct Notices {
    sender: mpsc::Sender<Notice>,
    receiver: Mutex<mpsc::Receiver<Notice>>,
    overflowed: AtomicBool,
}

impl Notices {
    pub fn new() -> Self {
        let (sender, receiver) = mpsc::channel(NOTICES_WAITING);
        Self { sender, receiver: receiver.into(), overflowed: false.into() }
    }

    fn push(&self, notice: Notice) {
        if self.sender.try_send(notice).is_err() {
            self.overflowed.store(true, Ordering::SeqCst);
        }
    }

    pub async fn next(&self) -> Option<Notice> {
        if self.overflowed.swap(false, Ordering::SeqCst) {
            Some(Notice::Missed)
        } else {
            self.receiver.lock().await.recv().await
        }
    }

    /// A payload is the sender's tag and then a line for each game: `+`, `!` if it has ended or `-` if it has gone, and its id.
    fn hear(&self, payload: &str, own_tag: &str) {
        let lines = payload.split_once('\n').filter(|(tag, _)| *tag != own_tag).map_or("", |(_, lines)| lines);
        for (sign, id) in lines.split('\n').filter_map(|line| line.split_at_checked(1)) {
            self.push(match sign {
                "-" => Notice::Deleted(id.into()),
                "!" => Notice::Ended(id.into()),
                _ => Notice::Changed(id.into()),
            });
        }
    }
}

pub struct Heartbeat {
    pub connector: Arc<Connector>,
    pub database: Arc<Database>,
    pub notices: Arc<Notices>,
    pub clock: Clock,
    /// How far the system's clock was from the database's when that was last logged.
    pub skew: Millis,
}

impl Heartbeat {
    pub async fn connect(&self) -> Result<Connection, Failure> {
        let (notices, tag) = (self.notices.clone(), self.database.tag.clone());
        self.connector.connect(move |payload| notices.hear(payload, &tag.text())).await
    }

    pub async fn join(&mut self, connection: &mut Connection) -> Result<(), Failure> {
        // Sent together they would be one transaction, and the probe's rollback would undo the settings.
        for sql in [SESSION, PROBE] {
            timeout(DEADLINE, connection.client.batch_execute(sql)).await??;
        }
        self.beat(connection, GAP_ON_JOINING).await?;
        self.database.health.recover();
        self.notices.push(Notice::Missed);
        Ok(())
    }

    pub async fn run(mut self, mut connection: Connection) {
        loop {
            let failure = self.beat_until_failure(&mut connection).await;
            drop(connection);
            connection = self.rejoin(failure).await;
            self.database.close_idle_connections();
        }
    }

    async fn beat_until_failure(&mut self, connection: &mut Connection) -> Failure {
        let mut working = self.database.health.subscribe();
        let mut began = Instant::now();
        loop {
            tokio::select! {
                () = sleep(EVERY.saturating_sub(began.elapsed())) => {}
                _ = &mut connection.driver => return Failure::Other("the connection has closed".into()),
                _ = working.wait_for(|working| !working) => return Failure::Other("a write has failed".into()),
            }
            began = Instant::now();
            if let Err(failure) = self.beat(connection, STALL).await {
                return failure;
            }
        }
    }

    /// A connection that is lost and soon made again is no outage. Each new cause of one is logged.
    async fn rejoin(&mut self, mut failure: Failure) -> Connection {
        let (lost, mut logged) = (Instant::now(), None);
        loop {
            let waited = matches!(failure, Failure::NoAnswer) || failure.is_blocked();
            if waited || failure.is_outage() || lost.elapsed().as_millis() as Millis >= STALL {
                let cause = failure.to_string();
                if self.database.health.check().is_ok() {
                    self.database.health.fail(&cause);
                } else if logged.as_ref() != Some(&cause) {
                    tracing::error!(cause, "the store is still down");
                }
                logged = Some(cause);
            }
            self.database.close_idle_connections();
            sleep(RETRY).await;
            failure = match self.connect().await {
                Ok(mut connection) => match self.join(&mut connection).await {
                    Ok(()) => return connection,
                    Err(failure) => failure,
                },
                Err(failure) => failure,
            };
        }
    }

    async fn beat(&mut self, connection: &mut Connection, gap: Millis) -> Result<(), Failure> {
        let outcome = timeout(DEADLINE, self.exchange(connection, gap)).await.unwrap_or(Err(Failure::NoAnswer));
        if let Err(failure @ Failure::NoAnswer) = &outcome {
            self.database.health.fail(failure);
            connection.cancel().await;
        }
        outcome
    }

    async fn exchange(&mut self, connection: &mut Connection, gap: Millis) -> Result<(), Failure> {
        loop {
            let sent = self.clock.now();
            let rows = connection.query(BEAT, &[&gap]).await?;
            let row = rows.first().ok_or_else(|| Failure::Other("croupier_meta has lost its row".into()))?;
            let (alive, now) = (Time(row.try_get(0)?), Time(row.try_get(1)?));
            let mut downtime = format::decode_downtime(row.try_get(2)?);
            if now.since(alive).abs() <= gap {
                self.database.health.adopt(downtime, &self.clock, Clock::difference(sent, now, self.clock.now()));
                self.database.health.renew_lease(now);
                self.log_skew();
                if self.database.health.check_lease(self.clock.now()).is_err() {
                    tracing::warn!("a heartbeat was slow; clocks and bots wait for one that is not");
                }
                return Ok(());
            }

            let outage = Outage { from: alive, to: now };
            downtime.add(outage);
            while outage.length() < 0 && !connection.query(BRING_FORWARD, &[&now.0]).await?.is_empty() {}
            if !connection
                .query(NOTE_OUTAGE, &[&alive.0, &now.0, &format::encode_downtime(&downtime)])
                .await?
                .is_empty()
            {
                health::log(outage);
            }
        }
    }

    fn log_skew(&mut self) {
        let skew = self.clock.system_lead();
        if (skew - self.skew).abs() >= SKEW_WORTH_A_WARNING {
            tracing::warn!(
                ahead_by_millis = skew,
                "this machine's clock differs from the database's, which is the one used"
            );
            self.skew = skew;
        }
    }
}
