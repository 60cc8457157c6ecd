//! What every game stores: a record of each version, with its events, and receipts.

use prost::{Message, Oneof};

use super::{
    golf, hokm, kit, pasur,
    proof::{DeckCut, Proof},
    setup::{Player, Setup},
    values::{Problem, SeatCards, Stored, array, decode, restore},
};
use crate::{
    cards::Key,
    games::GameEvent,
    table::{self, Actor, EndReason, Ending, Entry, Pause, Stoppage},
};

/// What a block holds.
#[derive(Clone, PartialEq, Message)]
pub struct Body {
    /// A [`Record`] for each version. They are left encoded, so that blocks can be joined without knowing them.
    #[prost(bytes = "vec", repeated, tag = 1)]
    pub records: Vec<Vec<u8>>,
    /// In order of version.
    #[prost(message, repeated, tag = 2)]
    pub receipts: Vec<Receipt>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Receipt {
    #[prost(uint32, tag = 1)]
    pub version: u32,
    #[prost(bytes = "vec", tag = 2)]
    pub request: Vec<u8>,
    #[prost(bytes = "vec", tag = 3)]
    pub content: Vec<u8>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Record {
    /// With version 1 alone.
    #[prost(message, optional, boxed, tag = 1)]
    pub setup: Option<Box<Setup>>,
    #[prost(sint64, tag = 2)]
    pub elapsed: i64,
    #[prost(sint64, optional, tag = 3)]
    pub clock: Option<i64>,
    #[prost(uint32, tag = 4)]
    pub actor: u32,
    #[prost(message, repeated, tag = 5)]
    pub events: Vec<Event>,
    /// [`Notes`], left encoded so that a release can skip those that it does not know.
    #[prost(bytes = "vec", tag = 15)]
    pub notes: Vec<u8>,
}

/// What earlier releases may safely play without.
#[derive(Clone, PartialEq, Message)]
pub struct Notes {
    /// With the setup: its `bot_delay` was given, as zero.
    #[prost(bool, tag = 1)]
    pub bots_never_pause: bool,
    /// Since the version before: how long outages stopped the clock for, and what they added to the turn.
    #[prost(sint64, tag = 2)]
    pub stopped: i64,
    #[prost(sint64, tag = 3)]
    pub added: i64,
}

#[derive(Clone, PartialEq, Message)]
pub struct Event {
    #[prost(oneof = "Kind", tags = "1, 2, 3, 4, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30")]
    pub kind: Option<Kind>,
}

#[derive(Clone, PartialEq, Oneof)]
pub enum Kind {
    #[prost(message, tag = 1)]
    Golf(golf::Event),
    #[prost(message, tag = 2)]
    Hokm(hokm::Event),
    #[prost(message, tag = 3)]
    Pasur(pasur::Event),
    #[prost(message, tag = 4)]
    Kit(kit::Event),
    /// Tags up to 15 take one byte, and are kept for games.
    #[prost(message, tag = 16)]
    DealerDrawn(SeatCards),
    /// The dealer.
    #[prost(uint32, tag = 17)]
    RoundStarted(u32),
    #[prost(bytes = "vec", tag = 18)]
    PackGathered(Vec<u8>),
    #[prost(message, tag = 19)]
    RoundAbandoned(()),
    #[prost(message, tag = 20)]
    SeatClosed(SeatClosed),
    #[prost(message, tag = 21)]
    PlayerReplaced(PlayerReplaced),
    #[prost(message, tag = 22)]
    GameEnded(GameEnded),
    #[prost(message, tag = 23)]
    PlayerAdded(PlayerAdded),
    #[prost(message, tag = 24)]
    Resigned(Resigned),
    /// Why.
    #[prost(uint32, tag = 25)]
    Paused(u32),
    #[prost(message, tag = 26)]
    Resumed(()),
    /// The key.
    #[prost(bytes = "vec", tag = 27)]
    DealCommitted(Vec<u8>),
    #[prost(message, tag = 28)]
    DeckCut(DeckCut),
    #[prost(message, tag = 29)]
    DealThrownIn(()),
    #[prost(message, boxed, tag = 30)]
    DealRevealed(Box<Proof>),
}

#[derive(Clone, PartialEq, Message)]
pub struct PlayerAdded {
    #[prost(message, optional, tag = 1)]
    pub player: Option<Player>,
    #[prost(sint32, tag = 2)]
    pub score: i32,
}

#[derive(Clone, PartialEq, Message)]
pub struct Resigned {
    #[prost(uint32, tag = 1)]
    pub seat: u32,
    #[prost(string, tag = 2)]
    pub player: String,
}

#[derive(Clone, PartialEq, Message)]
pub struct SeatClosed {
    #[prost(uint32, tag = 1)]
    pub seat: u32,
    #[prost(uint32, tag = 2)]
    pub dealer: u32,
}

#[derive(Clone, PartialEq, Message)]
pub struct PlayerReplaced {
    #[prost(uint32, tag = 1)]
    pub seat: u32,
    #[prost(string, tag = 2)]
    pub predecessor: String,
    #[prost(message, optional, tag = 3)]
    pub successor: Option<Player>,
}

#[derive(Clone, PartialEq, Message)]
pub struct GameEnded {
    #[prost(uint32, tag = 1)]
    pub reason: u32,
    /// A bit for each seat.
    #[prost(uint32, tag = 2)]
    pub winners: u32,
    #[prost(message, optional, tag = 3)]
    pub departures: Option<Departures>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Departures {
    /// A bit for each seat.
    #[prost(uint32, tag = 1)]
    pub absent: u32,
    #[prost(string, repeated, tag = 2)]
    pub winners: Vec<String>,
}

impl Stored for table::Departures {
    type As = Departures;

    fn store(&self) -> Departures {
        Departures { absent: self.absent.store(), winners: self.winners.iter().map(|id| id.to_string()).collect() }
    }

    fn restore(Departures { absent, winners }: Departures) -> Result<Self, Problem> {
        Ok(Self { absent: restore(absent)?, winners: winners.into_iter().map(Into::into).collect() })
    }
}

numbered!(Actor { Player = 0, Gateway = 1, Bot = 2, Clock = 3, AutoAdvance = 4 });
numbered!(EndReason { PlayedOut = 0, Deserted = 1, VersionLimit = 2, Resigned = 3, Declared = 4, Deleted = 5, Expired = 6 });
numbered!(Pause { Ordered = 0, TableEmpty = 1 });

pub fn record(setup: Option<&table::Setup>, entry: &Entry) -> Record {
    let Stoppage { length: stopped, added } = entry.stoppage.unwrap_or_default();
    let notes =
        Notes { bots_never_pause: setup.is_some_and(|setup| setup.clocks.bot_delay == Some(0)), stopped, added };
    Record {
        setup: setup.map(|setup| Box::new(setup.store())),
        elapsed: entry.elapsed,
        clock: entry.clock,
        actor: entry.actor.store(),
        events: entry.events.store(),
        notes: notes.encode_to_vec(),
    }
}

pub fn read_record(bytes: &[u8]) -> Result<(Option<table::Setup>, Entry), Problem> {
    let Record { setup, elapsed, clock, actor, events, notes } = decode(bytes)?;
    let mut setup: Option<table::Setup> = restore(setup.map(|setup| *setup))?;
    let Notes { bots_never_pause, stopped, added } = Notes::decode(&notes[..]).unwrap_or_default();
    if let Some(setup) = setup.as_mut().filter(|_| bots_never_pause) {
        setup.clocks.bot_delay = Some(0);
    }
    let stoppage = ((stopped, added) != (0, 0)).then_some(Stoppage { length: stopped, added });
    Ok((setup, Entry { elapsed, stoppage, clock, actor: restore(actor)?, events: restore(events)? }))
}

pub fn receipt(version: u32, receipt: table::Receipt) -> Receipt {
    Receipt { version, request: receipt.request.into(), content: receipt.content.into() }
}

pub fn read_receipt(stored: Receipt) -> Result<table::Receipt, Problem> {
    Ok(table::Receipt { request: array(stored.request)?, content: array(stored.content)? })
}

impl Stored for table::Event {
    type As = Event;

    fn store(&self) -> Event {
        let kind = match self {
            Self::Game(GameEvent::Golf(event)) => Kind::Golf(event.store()),
            Self::Game(GameEvent::Hokm(event)) => Kind::Hokm(event.store()),
            Self::Game(GameEvent::Pasur(event)) => Kind::Pasur(event.store()),
            Self::Game(GameEvent::Kit(event)) => Kind::Kit(event.store()),
            Self::DealerDrawn { turned } => Kind::DealerDrawn(SeatCards::new(turned.iter().copied())),
            Self::RoundStarted { dealer } => Kind::RoundStarted(dealer.store()),
            Self::PackGathered(pack) => Kind::PackGathered(pack.store()),
            Self::RoundAbandoned => Kind::RoundAbandoned(()),
            Self::SeatClosed { seat, dealer } => {
                Kind::SeatClosed(SeatClosed { seat: seat.store(), dealer: dealer.store() })
            }
            Self::PlayerReplaced { seat, predecessor, successor } => Kind::PlayerReplaced(PlayerReplaced {
                seat: seat.store(),
                predecessor: predecessor.to_string(),
                successor: Some(successor.store()),
            }),
            Self::GameEnded(Ending { reason, winners, departures }) => Kind::GameEnded(GameEnded {
                reason: reason.store(),
                winners: winners.store(),
                departures: departures.store(),
            }),
            Self::PlayerAdded { player, score } => {
                Kind::PlayerAdded(PlayerAdded { player: Some(player.store()), score: *score })
            }
            Self::Resigned { seat, player } => {
                Kind::Resigned(Resigned { seat: seat.store(), player: player.to_string() })
            }
            Self::Paused(why) => Kind::Paused(why.store()),
            Self::Resumed => Kind::Resumed(()),
            Self::DealCommitted(key) => Kind::DealCommitted(key.expose().into()),
            Self::DeckCut { seat, cut } => Kind::DeckCut(DeckCut { seat: seat.store(), cut: Some(cut.store()) }),
            Self::DealThrownIn => Kind::DealThrownIn(()),
            Self::DealRevealed(proof) => Kind::DealRevealed(proof.store().into()),
        };
        Event { kind: Some(kind) }
    }

    fn restore(stored: Event) -> Result<Self, Problem> {
        Ok(match stored.kind.ok_or(Problem::Malformed)? {
            Kind::Golf(event) => Self::Game(GameEvent::Golf(restore(event)?)),
            Kind::Hokm(event) => Self::Game(GameEvent::Hokm(restore(event)?)),
            Kind::Pasur(event) => Self::Game(GameEvent::Pasur(restore(event)?)),
            Kind::Kit(event) => Self::Game(GameEvent::Kit(restore(event)?)),
            Kind::DealerDrawn(turned) => Self::DealerDrawn { turned: turned.restore(|seat, card| (seat, card))? },
            Kind::RoundStarted(dealer) => Self::RoundStarted { dealer: restore(dealer)? },
            Kind::PackGathered(pack) => Self::PackGathered(restore(pack)?),
            Kind::RoundAbandoned(()) => Self::RoundAbandoned,
            Kind::SeatClosed(SeatClosed { seat, dealer }) => {
                Self::SeatClosed { seat: restore(seat)?, dealer: restore(dealer)? }
            }
            Kind::PlayerReplaced(PlayerReplaced { seat, predecessor, successor }) => Self::PlayerReplaced {
                seat: restore(seat)?,
                predecessor: predecessor.into(),
                successor: restore(successor.ok_or(Problem::Malformed)?)?,
            },
            Kind::GameEnded(GameEnded { reason, winners, departures }) => Self::GameEnded(Ending {
                reason: restore(reason)?,
                winners: restore(winners)?,
                departures: restore(departures)?,
            }),
            Kind::PlayerAdded(PlayerAdded { player, score }) => {
                Self::PlayerAdded { player: restore(player.ok_or(Problem::Malformed)?)?, score }
            }
            Kind::Resigned(Resigned { seat, player }) => Self::Resigned { seat: restore(seat)?, player: player.into() },
            Kind::Paused(why) => Self::Paused(restore(why)?),
            Kind::Resumed(()) => Self::Resumed,
            Kind::DealCommitted(key) => Self::DealCommitted(Key::new(array(key)?)),
            Kind::DeckCut(DeckCut { seat, cut }) => {
                Self::DeckCut { seat: restore(seat)?, cut: restore(cut.ok_or(Problem::Malformed)?)? }
            }
            Kind::DealThrownIn(()) => Self::DealThrownIn,
            Kind::DealRevealed(proof) => Self::DealRevealed(Box::new(restore(*proof)?)),
        })
    }
}
