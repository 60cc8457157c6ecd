//! What is settled when a game starts, as it is stored.

use std::collections::BTreeMap;

use prost::{Message, Oneof};

use super::{
    golf, hokm, kit, pasur,
    values::{Problem, Stored, array, restore},
};
use crate::{
    cards::Key,
    games::{self, Game, Skill},
    table::{self, Clocks},
};

#[derive(Clone, PartialEq, Message)]
pub struct Setup {
    #[prost(string, tag = 1)]
    pub id: String,
    #[prost(message, repeated, tag = 2)]
    pub players: Vec<Player>,
    #[prost(bool, tag = 3)]
    pub draw_for_dealer: bool,
    #[prost(bytes = "vec", tag = 4)]
    pub key: Vec<u8>,
    #[prost(bool, tag = 5)]
    pub fixed_deal: bool,
    #[prost(bytes = "vec", repeated, tag = 6)]
    pub decks: Vec<Vec<u8>>,
    #[prost(sint64, optional, tag = 7)]
    pub turn_timeout: Option<i64>,
    /// 0 is unset, unless the record's notes say otherwise.
    #[prost(sint64, tag = 8)]
    pub bot_delay: i64,
    #[prost(sint64, optional, tag = 9)]
    pub auto_advance: Option<i64>,
    #[prost(uint32, tag = 10)]
    pub max_timeouts: u32,
    #[prost(bool, tag = 11)]
    pub timeouts_resign: bool,
    #[prost(bool, tag = 12)]
    pub pause_when_empty: bool,
    #[prost(bool, tag = 13)]
    pub leaving_resigns: bool,
    #[prost(btree_map = "string, string", tag = 14)]
    pub labels: BTreeMap<String, String>,
    #[prost(bool, tag = 15)]
    pub verifiable_deals: bool,
    #[prost(sint64, optional, tag = 16)]
    pub time_bank: Option<i64>,
    #[prost(sint64, tag = 17)]
    pub time_increment: i64,
    #[prost(sint64, optional, tag = 18)]
    pub max_pause: Option<i64>,
    #[prost(sint64, optional, tag = 19)]
    pub max_away: Option<i64>,
    #[prost(sint32, repeated, tag = 20)]
    pub starting_scores: Vec<i32>,
    /// Whether the shuffles come from a key that is not the kind that a `seed` makes.
    #[prost(bool, tag = 21)]
    pub secret_seed: bool,
    #[prost(message, optional, tag = 22)]
    pub imported: Option<Imported>,
    #[prost(oneof = "Options", tags = "30, 31, 32, 33")]
    pub options: Option<Options>,
}

#[derive(Clone, PartialEq, Oneof)]
pub enum Options {
    #[prost(message, tag = 30)]
    Golf(golf::Options),
    #[prost(message, tag = 31)]
    Hokm(hokm::Options),
    #[prost(message, tag = 32)]
    Pasur(pasur::Options),
    #[prost(message, tag = 33)]
    Kit(kit::Options),
}

#[derive(Clone, PartialEq, Message)]
pub struct Player {
    #[prost(string, tag = 1)]
    pub id: String,
    #[prost(string, tag = 2)]
    pub name: String,
    #[prost(uint32, optional, tag = 3)]
    pub bot: Option<u32>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Imported {
    #[prost(uint32, tag = 1)]
    pub version: u32,
    #[prost(sint64, tag = 2)]
    pub time: i64,
    /// This and the next are the parts of its receipt, if it had one.
    #[prost(bytes = "vec", tag = 3)]
    pub request: Vec<u8>,
    #[prost(bytes = "vec", tag = 4)]
    pub content: Vec<u8>,
    #[prost(message, repeated, tag = 5)]
    pub shuffles: Vec<Shuffle>,
    #[prost(string, optional, tag = 6)]
    pub original: Option<String>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Shuffle {
    #[prost(uint32, tag = 1)]
    pub deal: u32,
    #[prost(uint32, tag = 2)]
    pub nth: u32,
    #[prost(bytes = "vec", tag = 3)]
    pub cards: Vec<u8>,
}

numbered!(Skill { Easy = 0, Normal = 1, Strong = 2 });

impl Stored for table::Setup {
    type As = Setup;

    fn store(&self) -> Setup {
        let Self {
            id,
            players,
            options,
            draw_for_dealer,
            starting_scores,
            key,
            is_seeded,
            fixed_deal,
            decks,
            verifiable_deals,
            clocks,
            absence,
            labels,
            imported,
        } = self;
        let table::Absence { max_timeouts, timeouts_resign, pause_when_empty, leaving_resigns, max_pause, max_away } =
            *absence;
        let Clocks { turn_timeout, bot_delay, auto_advance, time_bank, time_increment } = *clocks;
        Setup {
            id: id.to_string(),
            players: players.store(),
            draw_for_dealer: *draw_for_dealer,
            key: key.expose().into(),
            fixed_deal: *fixed_deal,
            decks: decks.store(),
            verifiable_deals: *verifiable_deals,
            turn_timeout,
            bot_delay: bot_delay.unwrap_or(0),
            auto_advance,
            max_timeouts: max_timeouts.map_or(0, u32::from),
            timeouts_resign,
            pause_when_empty,
            leaving_resigns,
            time_bank,
            time_increment,
            max_pause,
            max_away,
            labels: labels.into(),
            starting_scores: starting_scores.to_vec(),
            secret_seed: *is_seeded && !key.is_from_seed(),
            imported: imported.as_deref().map(Stored::store),
            options: Some(match options {
                games::Options::Golf(options) => Options::Golf(options.store()),
                games::Options::Hokm(options) => Options::Hokm(options.store()),
                games::Options::Pasur(options) => Options::Pasur(options.store()),
                games::Options::Kit(plan) => Options::Kit(plan.store()),
            }),
        }
    }

    fn restore(stored: Setup) -> Result<Self, Problem> {
        let Setup {
            id,
            players,
            draw_for_dealer,
            key,
            fixed_deal,
            decks,
            turn_timeout,
            bot_delay,
            auto_advance,
            max_timeouts,
            timeouts_resign,
            pause_when_empty,
            leaving_resigns,
            labels,
            verifiable_deals,
            time_bank,
            time_increment,
            max_pause,
            max_away,
            starting_scores,
            secret_seed,
            imported,
            options,
        } = stored;
        let options = match options.ok_or(Problem::Malformed)? {
            Options::Golf(options) => games::Options::Golf(restore(options)?),
            Options::Hokm(options) => games::Options::Hokm(restore(options)?),
            Options::Pasur(options) => games::Options::Pasur(restore(options)?),
            Options::Kit(plan) => games::Options::Kit(restore(plan)?),
        };
        // A newer release may allow another number of players, or other scores, without adding a tag, so that counts as unknown too.
        let (game, key) = (Game::new(&options, players.len()), Key::new(array(key)?));
        if !game.players().contains(&players.len())
            || !starting_scores.iter().all(|score| game.starting_scores().contains(score))
        {
            return Err(Problem::Unknown);
        }
        Ok(Self {
            id: id.into(),
            players: restore(players)?,
            options,
            draw_for_dealer,
            starting_scores: starting_scores.into(),
            is_seeded: secret_seed || key.is_from_seed(),
            key,
            fixed_deal,
            decks: restore(decks)?,
            verifiable_deals,
            clocks: Clocks {
                turn_timeout,
                bot_delay: Some(bot_delay).filter(|&delay| delay != 0),
                auto_advance,
                time_bank,
                time_increment,
            },
            absence: table::Absence {
                max_timeouts: max_timeouts.try_into().ok(),
                timeouts_resign,
                pause_when_empty,
                leaving_resigns,
                max_pause,
                max_away,
            },
            labels: labels.into(),
            imported: restore::<Option<_>>(imported)?.map(Box::new),
        })
    }
}

impl Stored for table::Imported {
    type As = Imported;

    fn store(&self) -> Imported {
        let Self { version, time, receipt, original, shuffles } = self;
        let original = original.as_deref().map(String::from);
        let (request, content) =
            receipt.map(|receipt| (receipt.request.into(), receipt.content.into())).unwrap_or_default();
        let shuffles =
            shuffles.iter().map(|(&(deal, nth), cards)| Shuffle { deal, nth, cards: cards.store() }).collect();
        Imported { version: *version, time: time.0, request, content, shuffles, original }
    }

    fn restore(Imported { version, time, request, content, shuffles, original }: Imported) -> Result<Self, Problem> {
        let receipt =
            (!request.is_empty()).then(|| Ok(table::Receipt { request: array(request)?, content: array(content)? }));
        let shuffles = shuffles.into_iter().map(|Shuffle { deal, nth, cards }| Ok(((deal, nth), restore(cards)?)));
        Ok(Self {
            version,
            time: table::Time(time),
            receipt: receipt.transpose()?,
            original: original.map(Into::into),
            shuffles: shuffles.collect::<Result<_, _>>()?,
        })
    }
}

impl Stored for table::Player {
    type As = Player;

    fn store(&self) -> Player {
        Player { id: self.id.to_string(), name: self.name.to_string(), bot: self.bot.store() }
    }

    fn restore(Player { id, name, bot }: Player) -> Result<Self, Problem> {
        Ok(Self { id: id.into(), name: name.into(), bot: restore(bot)? })
    }
}
