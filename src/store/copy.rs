//! Copying one stopped store into another. Games go as they are stored, a page at a time, and none is replayed.

use std::{
    error::Error,
    hash::{DefaultHasher, Hash, Hasher},
    time::{Duration, Instant},
};

use super::{Logged, PastStart, Serial, StartKey, WholeGame};
use crate::{format, table::Time};

/// A page of games ends with the one that takes it past this many bytes.
pub const PAGE_BYTES: usize = 4 << 20;
/// Of results, or of past starts.
pub const PAGE_ROWS: usize = 2_000;
const REPORT_EVERY: Duration = Duration::from_secs(2);

pub type Outcome<T> = Result<T, Box<dyn Error>>;

/// What a store knows of itself.
#[derive(Hash)]
pub struct Meta {
    pub secret: Vec<u8>,
    /// When it was last serving. Whoever opens the copy counts the time since then as an outage.
    pub alive: Option<Time>,
    pub outages: Vec<u8>,
}

/// A row of the log of results.
#[derive(Hash)]
pub struct StoredResult {
    pub logged: Logged,
    pub ended: Time,
}

/// A store that nothing is changing. Each page is the next in order, and the last is empty. A call may block its thread.
#[tonic::async_trait(?Send)]
pub trait Source {
    async fn meta(&self) -> Outcome<Meta>;
    async fn count_games(&self) -> Outcome<usize>;
    async fn games(&self, after: Serial) -> Outcome<Vec<WholeGame>>;
    /// The marker is the first, and no number is left out.
    async fn results(&self, after: i64) -> Outcome<Vec<StoredResult>>;
    async fn past_starts(&self, after: Option<StartKey>) -> Outcome<Vec<PastStart>>;
}

/// A store that was empty. No engine will serve it until it has been finished, and what it is given before then is not kept.
#[tonic::async_trait(?Send)]
pub trait Target {
    async fn write(&self, page: &Page) -> Outcome<()>;
    /// What it has been given, to be read back.
    fn written(&self) -> &dyn Source;
    async fn finish(self: Box<Self>) -> Outcome<()>;
}

pub enum Page {
    Meta(Meta),
    Games(Vec<WholeGame>),
    Results(Vec<StoredResult>),
    PastStarts(Vec<PastStart>),
}

impl Page {
    /// `None` after the last.
    async fn next(&self, source: &dyn Source) -> Outcome<Option<Self>> {
        match self {
            Self::Meta(_) => Self::games(source, Serial::MIN).await,
            Self::Games(games) => Self::games(source, games.last().map_or(Serial::MAX, |game| game.serial)).await,
            Self::Results(results) => {
                Self::results(source, results.last().map_or(i64::MAX, |result| result.logged.cursor.number)).await
            }
            Self::PastStarts(starts) => Self::past_starts(source, starts.last().map(|start| start.key)).await,
        }
    }

    /// Each kind of page, once there are no more of it, gives way to the first of the next kind.
    async fn games(source: &dyn Source, after: Serial) -> Outcome<Option<Self>> {
        match source.games(after).await? {
            games if games.is_empty() => Self::results(source, i64::MIN).await,
            games => Ok(Some(Self::Games(games.into_iter().map(with_blocks_merged).collect()))),
        }
    }

    async fn results(source: &dyn Source, after: i64) -> Outcome<Option<Self>> {
        match source.results(after).await? {
            results if results.is_empty() => Self::past_starts(source, None).await,
            results => Ok(Some(Self::Results(results))),
        }
    }

    async fn past_starts(source: &dyn Source, after: Option<StartKey>) -> Outcome<Option<Self>> {
        let starts = source.past_starts(after).await?;
        Ok((!starts.is_empty()).then_some(Self::PastStarts(starts)))
    }
}

/// Blocks that cannot be merged stay as they are.
fn with_blocks_merged(mut game: WholeGame) -> WholeGame {
    if game.blocks.len() > 1
        && let Ok(merged) = format::merge(&game.id, &game.blocks)
    {
        game.blocks = vec![merged];
    }
    game
}

/// What a pass through a store has met. It does not depend on where the pages broke.
#[derive(Default)]
pub struct Totals {
    pub games: usize,
    /// Those whose records fail their checksums.
    pub damaged_games: usize,
    pub results: usize,
    digest: DefaultHasher,
}

impl Totals {
    fn add(&mut self, page: &Page) {
        match page {
            Page::Meta(meta) => meta.hash(&mut self.digest),
            Page::Games(games) => games.iter().for_each(|game| self.add_game(game)),
            Page::Results(results) => {
                self.results += results.iter().filter(|result| !result.logged.bytes.is_empty()).count();
                results.iter().for_each(|result| result.hash(&mut self.digest));
            }
            Page::PastStarts(starts) => starts.iter().for_each(|start| start.hash(&mut self.digest)),
        }
    }

    fn add_game(&mut self, game: &WholeGame) {
        let is_sound = !game.blocks.is_empty() && game.blocks.iter().all(|block| block.belongs_to(&game.id));
        self.games += 1;
        self.damaged_games += usize::from(!is_sound);
        game.hash(&mut self.digest);
    }
}

/// Reads all of `source`. Each page is written to `target`, if there is one, while the next is being read.
async fn pass(source: &dyn Source, target: Option<&dyn Target>) -> Result<Totals, String> {
    let (doing, store) = if target.is_some() { ("copying", "source") } else { ("checking the copy", "target") };
    let unreadable = |error| format!("the {store} cannot be read: {error}");
    let (games, mut totals, mut reported) =
        (source.count_games().await.map_err(unreadable)?, Totals::default(), Instant::now());
    tracing::info!(done = 0, games, "{doing}");
    let mut next = Some(Page::Meta(source.meta().await.map_err(unreadable)?));
    while let Some(page) = next {
        let write = async { if let Some(target) = target { target.write(&page).await } else { Ok(()) } };
        let (written, read) = tokio::join!(write, page.next(source));
        written.map_err(|error| format!("the target cannot be written: {error}"))?;
        next = read.map_err(unreadable)?;
        totals.add(&page);
        if reported.elapsed() >= REPORT_EVERY {
            reported = Instant::now();
            tracing::info!(done = totals.games, games, "{doing}");
        }
    }
    if totals.games != games {
        return Err(format!("the {store} has {games} games, but {} were found; it is damaged", totals.games));
    }
    Ok(totals)
}

pub async fn run(source: &dyn Source, target: Box<dyn Target>) -> Result<Totals, String> {
    let copied = pass(source, Some(&*target)).await?;
    if pass(target.written(), None).await?.digest.finish() != copied.digest.finish() {
        return Err("what was read back from the target is not what was written to it".into());
    }
    target.finish().await.map_err(|error| format!("the target cannot be written: {error}"))?;
    Ok(copied)
}
