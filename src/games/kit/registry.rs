//! The kit games that a program has.

use std::{ops::RangeInclusive, sync::Arc};

use super::{
    board::Board,
    fault::{Fault, contain},
    game::{Code, Game},
    moves::Text,
    parts::{Part, SettingSpec},
    plan::{Layout, Missing, Plan},
    value::Value,
};
use crate::{cards::Cards, seating::MAX_SEATS};

/// One edition of one game.
#[derive(Clone, Debug)]
pub struct Registered {
    pub name: &'static str,
    pub players: RangeInclusive<usize>,
    pub layout: Arc<Layout>,
    parts: &'static [Part],
    code: Code,
}

impl Registered {
    pub fn of<G: Game>() -> Self {
        let parts = G::LAYOUT.iter().map(|part| (part.name.to_lowercase(), part.kind)).collect();
        let layout = Layout { name: G::NAME.into(), edition: G::EDITION, lowest_wins: G::LOWEST_WINS, parts };
        Self { name: G::NAME, players: G::PLAYERS, layout: layout.into(), parts: G::LAYOUT, code: Code::of::<G>() }
    }

    /// What is wrong with its declarations, if anything.
    pub fn problem(&self) -> Option<String> {
        let is_plain = |name: &&str| {
            let is_allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'_';
            !name.is_empty() && Text::from(name).is_ok() && name.bytes().all(is_allowed)
        };
        let mut names = self.layout.parts.iter().map(|(name, _)| name.as_str()).chain([self.name]);
        if let Some(name) = names.find(|name| !is_plain(name)) {
            return Some(format!("the name {name:?} must be 1 to 32 lower-case letters, digits and _"));
        }
        if self.players.is_empty() || *self.players.start() < 2 || *self.players.end() > MAX_SEATS {
            return Some(format!("PLAYERS must be within 2 to {MAX_SEATS}"));
        }
        self.layout.problem()
    }

    /// Each option's name, in the order of the layout.
    pub fn settings(&self) -> impl Iterator<Item = (&str, SettingSpec)> {
        self.layout.parts.iter().zip(self.parts).filter_map(|((name, _), part)| Some((name.as_str(), part.setting?)))
    }

    /// A table for one of its numbers of `players`, with a value for each of its [settings](Self::settings).
    pub fn plan(&self, players: usize, settings: Box<[Value]>) -> Result<Arc<Plan>, Fault> {
        let plan =
            |sides, pack| Plan::new(self.layout.clone(), Ok(self.code), (players, sides), settings.clone(), pack);
        let board = Board::new(plan(players, Cards::DECK).into());
        let (sides, pack) = contain(|| ((self.code.sides)(&board), (self.code.pack)(&board)))?;
        if !(1..=players).contains(&sides) {
            return Err(Fault(format!("it has {sides} sides for {players} players")));
        }
        if !(1..=Plan::MOST_CARDS).contains(&pack.len()) {
            return Err(Fault(format!("its pack has {} cards; it must have 1 to {}", pack.len(), Plan::MOST_CARDS)));
        }
        Ok(plan(sides, pack).into())
    }
}

#[derive(Clone, Debug, Default)]
pub struct Registry(Vec<Registered>);

impl Registry {
    pub fn with<G: Game>(mut self) -> Self {
        self.0.push(Registered::of::<G>());
        self
    }

    /// What would keep a program from serving these games beside those that have the `taken` names.
    pub fn check(&self, taken: &[&str]) -> Result<(), String> {
        for (nth, game) in self.0.iter().enumerate() {
            let is_same = |other: &Registered| (other.name, other.layout.edition) == (game.name, game.layout.edition);
            let is_taken = taken.contains(&game.name) || self.0[..nth].iter().any(is_same);
            let problem = game.problem().or_else(|| is_taken.then(|| "another game has that name and edition".into()));
            problem.map_or(Ok(()), |problem| Err(format!("the game {:?} cannot be served: {problem}", game.name)))?;
        }
        Ok(())
    }

    /// The edition that new games get.
    pub fn latest(&self, name: &str) -> Option<&Registered> {
        self.0.iter().filter(|game| game.name == name).max_by_key(|game| game.layout.edition)
    }

    /// The latest edition of each game.
    pub fn games(&self) -> impl Iterator<Item = &Registered> {
        self.0.iter().filter(|&game| self.latest(game.name).is_some_and(|latest| std::ptr::eq(latest, game)))
    }

    /// A stored plan, with its game's code if that is here. Code that would lay the table out differently is not the
    /// code that started the game, whatever edition it claims to be.
    pub fn reunite(&self, stored: &Plan) -> Arc<Plan> {
        let same_plan = |game: &Registered| {
            let are_allowed =
                game.settings().zip(&stored.settings).all(|((_, spec), &value)| spec.values.include(value));
            let fits = game.layout == stored.layout && game.players.contains(&stored.players) && are_allowed;
            let plan = fits.then(|| game.plan(stored.players, stored.settings.clone()).ok())??;
            ((plan.sides, plan.pack) == (stored.sides, stored.pack)).then_some(plan)
        };
        self.0.iter().find_map(same_plan).unwrap_or_else(|| {
            let is_past =
                self.latest(&stored.layout.name).is_some_and(|game| game.layout.edition >= stored.layout.edition);
            let (missing, table) =
                (if is_past { Missing::Retired } else { Missing::TooNew }, (stored.players, stored.sides));
            Plan::new(stored.layout.clone(), Err(missing), table, stored.settings.clone(), stored.pack).into()
        })
    }
}
