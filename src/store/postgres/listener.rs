//! The one connection that a replica keeps outside the pool. It hears other replicas' notices, keeps
//! the shared account of outages, and is how the store is found to be back.

use std::{future::poll_fn, sync::Arc, time::Duration};

use tokio::{
    sync::mpsc,
    time::{sleep, timeout},
};
use tokio_postgres::{AsyncMessage, Client, Row};
use tokio_util::task::AbortOnDropHandle;

use super::{
    connect::Target,
    pool::{DEADLINE, Database, Failure},
};
use crate::{
    clock::Clock,
    store::{Notice, Unavailable, health::OUTAGES_REMEMBERED},
    table::Time,
};

const HEARTBEAT: Duration = Duration::from_secs(1);
const RETRY: Duration = Duration::from_millis(250);

/// Proves that the log takes writes, and can grow, before the store is said to be working.
const PROBE: &str = "
    BEGIN;
    SET LOCAL statement_timeout = '5s';
    INSERT INTO croupier_log SELECT 0, 0, string_agg(uuid_send(gen_random_uuid()), '') FROM generate_series(1, 2048);
    ROLLBACK;
    LISTEN croupier";

/// A replica that joins may be ending an outage. If others were serving all along, no turn has run
/// out unattended, and the entry changes nothing.
const JOIN: &str = "
    UPDATE croupier_meta SET outage_ends = ($1::int8 || outage_ends)[:$2] RETURNING outage_ends";

fn times(row: &Row) -> Result<Vec<Time>, tokio_postgres::Error> {
    Ok(row.try_get::<_, Vec<i64>>(0)?.into_iter().map(Time).collect())
}

pub struct Listener {
    pub target: Target,
    pub database: Arc<Database>,
    pub notify: mpsc::Sender<Notice>,
    pub clock: Clock,
}

pub struct Session {
    pub client: Client,
    reader: AbortOnDropHandle<()>,
}

impl Listener {
    pub async fn connect(&self) -> Result<Session, Failure> {
        let (client, mut connection) = timeout(DEADLINE, self.target.config.connect(self.target.tls.clone())).await??;
        let (tag, notify) = (self.database.tag.clone(), self.notify.clone());
        let reader = tokio::spawn(async move {
            while let Some(Ok(message)) = poll_fn(|context| connection.poll_message(context)).await {
                if let AsyncMessage::Notification(notification) = message {
                    notices(notification.payload(), &tag).for_each(|notice| notify.try_send(notice).unwrap_or(()));
                }
            }
        });
        Ok(Session { client, reader: AbortOnDropHandle::new(reader) })
    }

    pub async fn join(&self, session: &Session) -> Result<(), Failure> {
        let join = async {
            session.client.batch_execute(PROBE).await?;
            times(&session.client.query_one(JOIN, &[&self.clock.now().0, &(OUTAGES_REMEMBERED as i32)]).await?)
        };
        self.database.health.recover(&timeout(DEADLINE, join).await??);
        Ok(())
    }

    pub async fn keep(self, mut session: Session) {
        loop {
            let mut working = self.database.health.subscribe();
            tokio::select! {
                failure = self.beat(&session.client) => self.database.fail(&failure),
                _ = &mut session.reader => self.database.fail(&Failure::Other("the connection has closed".into())),
                _ = working.wait_for(|working| !working) => Unavailable,
            };
            drop(session);
            session = self.rejoin().await;
        }
    }

    /// Learns of the outages that other replicas have ended, until the database fails.
    async fn beat(&self, client: &Client) -> Failure {
        loop {
            sleep(HEARTBEAT).await;
            let resumed = async { times(&client.query_one("SELECT outage_ends FROM croupier_meta", &[]).await?) };
            match timeout(DEADLINE, resumed).await {
                Ok(Ok(resumed)) => self.database.health.note_resumptions(&resumed),
                Ok(Err(error)) => return error.into(),
                Err(late) => return late.into(),
            }
        }
    }

    async fn rejoin(&self) -> Session {
        loop {
            sleep(RETRY).await;
            if let Ok(session) = self.connect().await
                && self.join(&session).await.is_ok()
            {
                return session;
            }
        }
    }
}

/// A payload is the sender's tag and then a line for each game: `+` or `-`, and its id.
fn notices<'a>(payload: &'a str, own_tag: &str) -> impl Iterator<Item = Notice> + use<'a> {
    let lines = payload.split_once('\n').filter(|(tag, _)| *tag != own_tag).map_or("", |(_, lines)| lines);
    let changes = lines.split('\n').filter_map(|line| line.split_at_checked(1));
    changes.map(|(sign, id)| Notice { id: id.into(), deleted: sign == "-" })
}
