//! How many tables one machine holds, when they play as people do.

use std::{
    cmp::Reverse,
    collections::BinaryHeap,
    sync::Arc,
    time::{Duration, Instant},
};

use futures_util::{StreamExt, stream::SelectAll};
use rand::seq::IndexedRandom;
use tokio::{sync::mpsc::UnboundedSender, task::JoinSet};
use tonic::{Status, Streaming};

use crate::{
    link::{self, Replies, Reply},
    process::{self, Process},
    proto::{multiplex_command::Kind, *},
    scenarios::scripts,
    script::{Script, Step, Table, call, golf, hokm, pasur},
};

const PROMPT: Duration = Duration::from_millis(50);
/// Longer than it takes every timer to ring, and a folder to archive its log.
const MEASURED: Duration = Duration::from_secs(120);
const WARM_UP: Duration = Duration::from_secs(5);
const THINKING_MILLIS: std::ops::Range<u64> = 1_000..9_000;
const MEAN_THINKING: Duration = Duration::from_secs(5);
/// Golf's eight opening flips share one clock, and a script makes them one after another.
const TURN_TIMEOUT_SECONDS: i64 = 90;
const STREAMS: usize = 4;
const SEATED_AT_ONCE: usize = 256;
/// The search stops when a crowd that was held is this close to one that was not.
const PRECISION: f64 = 1.1;

/// `CROUPIER_CROWD`, such as `folder 100000`, picks one store and the number to start from.
pub async fn crowd() {
    let (picked, mut games) = (std::env::var("CROUPIER_CROWD").unwrap_or_default(), Vec::new());
    for rules in [hokm(7), golf(9), pasur(62)] {
        games.extend(scripts(rules, usize::MAX).await);
    }
    for (name, _) in process::stores(&process::folder()).await {
        let first = match picked.split_once(' ') {
            Some((store, _)) if store != name => continue,
            Some((_, tables)) => tables.parse().expect("a number of tables"),
            None => 100_000.0,
        };
        let (mut held, mut too_many, mut next) = (0.0, f64::INFINITY, first);
        while too_many > held * PRECISION {
            *if trial(name, next as usize, &games).await { &mut held } else { &mut too_many } = next;
            next = match (held > 0.0, too_many.is_finite()) {
                (true, true) => (held * too_many).sqrt(),
                (true, false) => held * PRECISION * PRECISION,
                (false, _) => too_many / PRECISION / PRECISION,
            };
        }
        println!("{name} holds {held:.0} tables");
    }
}

/// Whether a fresh server, on a fresh store of this kind, delivers 99% of the moves of so many `tables` promptly.
async fn trial(name: &str, tables: usize, games: &[Arc<Script>]) -> bool {
    let folder = process::folder();
    let (_, store) = process::stores(&folder).await.into_iter().find(|&(each, _)| each == name).expect("the store");
    let mut crowd = Crowd::open(Process::engine(&["--store", &store]).await, games).await;
    let outcome = crowd.measure(tables).await;
    println!("  {name}, {tables} tables: {}", outcome.as_ref().unwrap_or_else(|why| why));
    outcome.is_ok()
}

struct Seated {
    table: Table,
    /// The game is ended after this many steps, and another takes its place.
    last_step: usize,
    /// When its latest step was due.
    due: Instant,
}

struct Crowd<'a> {
    server: Process,
    games: &'a [Arc<Script>],
    /// The table at `n` has its moves under the tag `2n`, and its watch under `2n + 1`.
    tables: Vec<Seated>,
    next_steps: BinaryHeap<Reverse<(Instant, usize)>>,
    commands: Vec<UnboundedSender<MultiplexCommand>>,
    replies: SelectAll<Streaming<Replies>>,
    /// Each gives the place of its table, if it started that table's game.
    calls: JoinSet<Result<Option<usize>, Status>>,
    /// From when each step was due to when its views came.
    delays: Vec<Duration>,
    late: usize,
}

impl<'a> Crowd<'a> {
    async fn open(server: Process, games: &'a [Arc<Script>]) -> Self {
        let (mut commands, mut replies) = (Vec::new(), SelectAll::new());
        for _ in 0..STREAMS {
            let (sender, stream) = link::open_stream(&server.channel).await;
            commands.push(sender);
            replies.push(stream);
        }
        let (tables, next_steps, calls, delays) = Default::default();
        Self { server, games, tables, next_steps, commands, replies, calls, delays, late: 0 }
    }

    /// It gives up as soon as too many steps have been late.
    async fn measure(&mut self, tables: usize) -> Result<String, String> {
        while self.tables.len() < tables {
            while self.tables.len() < tables && self.calls.len() < SEATED_AT_ONCE {
                // Each first game is cut short at random, so that games end and start from the outset as often as they would later.
                let mut seated = self.start_game(self.tables.len());
                seated.last_step = rand::random_range(0..=seated.last_step);
                self.tables.push(seated);
            }
            self.work().await?;
        }
        let seated = Instant::now();
        while seated.elapsed() < WARM_UP {
            self.work().await?;
        }

        let (began, cpu) = (Instant::now(), self.server.cpu());
        let most_late = (tables as f64 * MEASURED.div_duration_f64(MEAN_THINKING) / 100.0) as usize;
        (self.delays, self.late) = (Vec::new(), 0);
        while began.elapsed() < MEASURED && self.late <= most_late {
            self.work().await?;
        }
        let (seconds, cpu) = (began.elapsed().as_secs_f64(), (self.server.cpu() - cpu).as_secs_f64());
        self.delays.sort_unstable();
        let [p50, p99] = [50, 99].map(|percent| self.delays[self.delays.len() * percent / 100]);
        let figures = format!(
            "{:.0} moves a second for {seconds:.0} s, p50 {p50:.1?}, p99 {p99:.1?}; {:.2} cores, {:.0} MB resident",
            self.delays.len() as f64 / seconds,
            cpu / seconds,
            self.server.resident_bytes() / 1e6
        );
        if p99 < PROMPT { Ok(figures) } else { Err(figures) }
    }

    /// Takes the steps that are due, and then waits for one answer, or for the next step.
    async fn work(&mut self) -> Result<(), String> {
        let now = Instant::now();
        while let Some(&Reverse((_, place))) = self.next_steps.peek().filter(|Reverse((due, _))| *due <= now) {
            self.next_steps.pop();
            self.take_step(place);
        }
        let next_step = self.next_steps.peek().map_or(now + PROMPT, |&Reverse((due, _))| due);
        tokio::select! {
            () = tokio::time::sleep_until(next_step.into()) => {}
            Some(called) = self.calls.join_next() => {
                if let Some(place) = called.expect("a call").map_err(|status| status.message().to_owned())? {
                    self.watch(place);
                }
            }
            response = self.replies.next() => {
                let Replies(replies) = response.expect("an open stream").map_err(|status| status.message().to_owned())?;
                replies.into_iter().try_for_each(|reply| self.follow(reply))?;
            }
        }
        Ok(())
    }

    fn start_game(&mut self, place: usize) -> Seated {
        let table = Table::new(self.games.choose(&mut rand::rng()).expect("a game").clone());
        let turn_timeout = Some(prost_types::Duration { seconds: TURN_TIMEOUT_SECONDS, nanos: 0 });
        let (request, channel) =
            (StartGameRequest { turn_timeout, ..table.start_request() }, self.server.channel.clone());
        self.calls.spawn(async move {
            call(&channel, "/croupier.v1.GameEngine/StartGame", request).await.map(|()| Some(place))
        });
        Seated { last_step: table.script.steps.len() - 1, table, due: Instant::now() }
    }

    fn send(&self, place: usize, tag: usize, kind: Kind) {
        let command = MultiplexCommand { tag: tag as i64, kind: Some(kind), resume: false };
        self.commands[place % STREAMS].send(command).expect("an open stream");
    }

    fn watch(&mut self, place: usize) {
        let request =
            WatchTableRequest { game_id: self.tables[place].table.id(), after_version: Some(1), ..Default::default() };
        self.send(place, 2 * place + 1, Kind::WatchTable(request));
        self.think(place);
    }

    fn think(&mut self, place: usize) {
        self.tables[place].due = Instant::now() + Duration::from_millis(rand::random_range(THINKING_MILLIS));
        self.next_steps.push(Reverse((self.tables[place].due, place)));
    }

    /// Deals, new rounds and endings are calls of their own.
    fn take_step(&mut self, place: usize) {
        let Seated { table, last_step, .. } = &self.tables[place];
        let is_last = table.played == *last_step;
        if let (Step::Move(seat, play), false) = (&table.script.steps[table.played], is_last) {
            return self.send(place, 2 * place, Kind::MakeMove(table.move_request(*seat, play.clone())));
        }
        let (mut table, channel) = (table.clone(), self.server.channel.clone());
        self.calls.spawn(async move {
            let end = EndGameRequest { game_id: table.id(), ..Default::default() };
            if is_last {
                call(&channel, "/croupier.v1.GameEngine/EndGame", end).await
            } else {
                table.step(&channel).await
            }
            .map(|()| None)
        });
    }

    fn follow(&mut self, reply: Reply) -> Result<(), String> {
        let place = reply.tag as usize / 2;
        if let Some(error) = reply.error {
            return Err(error.message);
        }
        if reply.ended.is_some() {
            self.tables[place] = self.start_game(place);
        } else if reply.tag % 2 == 1 {
            let Seated { table, last_step, due } = &mut self.tables[place];
            let delay = due.elapsed();
            self.delays.push(delay);
            self.late += usize::from(delay >= PROMPT);
            table.played += 1;
            if table.played <= *last_step {
                self.think(place);
            }
        }
        Ok(())
    }
}
