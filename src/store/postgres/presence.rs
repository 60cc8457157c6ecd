//! The one connection that a replica keeps outside the pool. It hears other replicas' notices, shows
//! that this one is alive, and is how the store is found to be back.

use std::{future::poll_fn, sync::Arc, time::Duration};

use tokio::{
    sync::mpsc,
    time::{sleep, timeout},
};
use tokio_postgres::{AsyncMessage, Client};
use tokio_util::task::AbortOnDropHandle;

use super::{
    connect::Target,
    pool::{DEADLINE, Database, Failure},
};
use crate::{
    clock::Clock,
    store::{GRACE, Notice, Unavailable},
    table::Time,
};

const HEARTBEAT: Duration = Duration::from_secs(1);
const RETRY: Duration = Duration::from_millis(250);

/// Every live replica shares an advisory lock, so one that can take it for itself is alone: nobody
/// has been serving, and an outage ends now. The update also proves that the database takes writes.
const JOIN: &str = "
    UPDATE croupier_meta
    SET resumed = CASE WHEN pg_try_advisory_xact_lock(tableoid::int4, 0) OR $2 THEN greatest(resumed, $1) ELSE resumed END
    RETURNING resumed, pg_advisory_lock_shared(tableoid::int4, 0)::text";

pub struct Presence {
    pub target: Target,
    pub database: Arc<Database>,
    pub notify: mpsc::Sender<Notice>,
    pub clock: Clock,
}

pub struct Session {
    pub client: Client,
    listener: AbortOnDropHandle<()>,
}

impl Presence {
    pub async fn connect(&self) -> Result<Session, Failure> {
        let (client, mut connection) = timeout(DEADLINE, self.target.config.connect(self.target.tls.clone())).await??;
        let (tag, notify) = (self.database.tag.clone(), self.notify.clone());
        let listener = tokio::spawn(async move {
            while let Some(Ok(message)) = poll_fn(|context| connection.poll_message(context)).await {
                if let AsyncMessage::Notification(notification) = message {
                    notices(notification.payload(), &tag).for_each(|notice| notify.try_send(notice).unwrap_or(()));
                }
            }
        });
        Ok(Session { client, listener: AbortOnDropHandle::new(listener) })
    }

    /// `was_cut_off` says that players who reach this replica could not move for a while, whatever others could.
    pub async fn join(&self, session: &Session, was_cut_off: bool) -> Result<(), Failure> {
        let join = async {
            // The timeout frees the lock of a replica whose machine has vanished.
            session.client.batch_execute("SET idle_session_timeout = '10s'; LISTEN croupier").await?;
            session.client.query_one(JOIN, &[&self.clock.now().0, &was_cut_off]).await?.try_get(0)
        };
        self.database.condition.recover(Time(timeout(DEADLINE, join).await??));
        Ok(())
    }

    pub async fn keep(self, mut session: Session) {
        loop {
            let mut working = self.database.condition.subscribe();
            tokio::select! {
                failure = self.beat(&session.client) => self.database.fail(&failure),
                _ = &mut session.listener => self.database.fail(&Failure::Other("the connection has closed".into())),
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
            let resumed = async { client.query_one("SELECT resumed FROM croupier_meta", &[]).await?.try_get(0) };
            match timeout(DEADLINE, resumed).await {
                Ok(Ok(resumed)) => self.database.condition.note_resumed(Time(resumed)),
                Ok(Err(error)) => return error.into(),
                Err(late) => return late.into(),
            }
        }
    }

    async fn rejoin(&self) -> Session {
        let failed = self.clock.now();
        loop {
            sleep(RETRY).await;
            if let Ok(session) = self.connect().await
                && self.join(&session, self.clock.now().since(failed) >= GRACE).await.is_ok()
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
