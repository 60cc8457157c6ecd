//! A watch of the results is a position in their log, and holds one page of it.

use std::{collections::VecDeque, sync::Arc, time::Duration};

use tokio::time::{sleep, timeout};

use super::{Feeds, Kind, RETRY, Reader};
use crate::{
    engine::Error,
    format::{self, Problem},
    store::{Logged, ResultCursor},
    table::{GameResult, Millis},
};

/// Another replica's notice can be lost without a sign, so a reader looks this often regardless.
const POLL: Duration = Duration::from_secs(1);
const DROP_EVERY: Duration = Duration::from_secs(1);

pub struct ResultsWatch {
    reader: Reader,
    /// Of the last result read from the log.
    position: Option<ResultCursor>,
    page: VecDeque<Logged>,
}

impl Feeds {
    pub async fn watch_results(self: &Arc<Self>, after: Option<ResultCursor>) -> Result<ResultsWatch, Error> {
        let mut watch = ResultsWatch { reader: self.admit(Kind::Results)?, position: after, page: VecDeque::new() };
        watch.read_page().await.map(|()| watch)
    }

    /// Drops each result once there has been `keep` of service since its game ended.
    pub async fn drop_old_results(self: Arc<Self>, keep: Millis) {
        let (storage, clock) = (&self.loader().storage, &self.loader().clock);
        loop {
            sleep(DROP_EVERY).await;
            let now = clock.now();
            if storage.check_outages_are_known(now).is_ok() {
                let until = storage.health().downtime().before(now, keep);
                while storage.results().drop_results(until).await == Ok(true) {
                    tokio::task::yield_now().await;
                }
            }
        }
    }
}

impl ResultsWatch {
    async fn read_page(&mut self) -> Result<(), Error> {
        let from = self.position.map_or(i64::MIN, |position| position.number);
        let mut page =
            VecDeque::from(self.reader.feeds.loader().storage.results().results(from, self.reader.lot()).await?);
        // The page begins with the position itself, unless something after it has been dropped or undone.
        let first = page.pop_front().filter(|first| self.position.is_none_or(|position| position == first.cursor));
        self.position = Some(page.back().unwrap_or(&first.ok_or(Error::CursorExpired)?).cursor);
        self.reader.charge(page.iter().map(|logged| logged.bytes.len()).sum());
        self.page = page;
        Ok(())
    }

    /// Waits for the next result, through any outage.
    pub async fn next(&mut self) -> Result<(GameResult, ResultCursor), Error> {
        let feeds = self.reader.feeds.clone();
        let Logged { cursor, bytes } =
            feeds.closed.run_until_cancelled(self.next_logged(&feeds)).await.ok_or(Error::ShuttingDown)??;
        match format::decode_result(&bytes) {
            Ok(result) => Ok((result, cursor)),
            Err(Problem::Unknown) => Err(Error::ResultNeedsNewerRelease),
            Err(Problem::Malformed) => {
                // A damaged page takes its neighbours with it, and one resumption should pass them all.
                let is_damaged = |next: &&Logged| format::decode_result(&next.bytes) == Err(Problem::Malformed);
                let more = Vec::from_iter(self.page.iter().take_while(is_damaged).map(|next| next.cursor));
                tracing::error!(first = cursor.number, count = 1 + more.len(), "stored results are damaged or missing");
                Err(Error::ResultsDamaged { count: 1 + more.len(), last: more.last().copied().unwrap_or(cursor) })
            }
        }
    }

    async fn next_logged(&mut self, feeds: &Feeds) -> Result<Logged, Error> {
        tokio::task::coop::consume_budget().await;
        loop {
            if let Some(logged) = self.page.pop_front() {
                return Ok(logged);
            }
            // Listening starts before looking, so that no result can slip between the two.
            let new_result = feeds.new_result.notified();
            match self.read_page().await {
                Ok(()) if self.page.is_empty() => _ = timeout(POLL, new_result).await,
                Err(Error::StoreUnavailable(_)) => sleep(RETRY).await,
                outcome => outcome?,
            }
        }
    }
}
