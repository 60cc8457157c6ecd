//! Taking in a history that was made elsewhere.
//!
//! No rule judges it, since it may have been played under an earlier release's. What is checked is that the engine could have
//! stored it: that its texts and sizes are within the limits that requests are held to, and that its cards add up.

use super::{Cut, Entry, Event, LONGEST_TEXT, MAX_VERSION, MOST_LABELS, Millis, Player, Setup, Table, Time};
use crate::{
    cards::Card,
    games::{FaceDown, Game, Options, Shuffles},
    seating::MAX_SEATS,
};

/// No run of versions has more events than so many for each of them, and so many more. That bounds the work of any replay.
const EVENTS_A_VERSION: usize = 16;
const SPARE_EVENTS: usize = 10_000;
/// The year 2200.
const LATEST: Time = Time(7_258_118_400_000);
const MOST_SHUFFLES: usize = 1_000;

type Verdict = Result<(), &'static str>;

fn require(is_sound: bool, otherwise: &'static str) -> Verdict {
    if is_sound { Ok(()) } else { Err(otherwise) }
}

fn check_text(text: &str) -> Verdict {
    let is_allowed = text.len() <= LONGEST_TEXT && !text.contains(char::is_control);
    require(is_allowed, "an id, a name or a label is too long, or has a control character")
}

fn check_id(id: &str) -> Verdict {
    require(!id.is_empty(), "an id is empty").and(check_text(id))
}

fn check_player(player: &Player) -> Verdict {
    check_id(&player.id).and(check_text(&player.name))
}

fn check_cut(cut: &Cut) -> Verdict {
    check_id(&cut.player).and(require(cut.bytes.len() <= Cut::LONGEST, "a cut is too long"))
}

pub fn check_setup(setup: &Setup) -> Verdict {
    check_id(&setup.id)?;
    setup.imported.iter().flat_map(|imported| &imported.original).try_for_each(|id| check_id(id))?;
    setup.players.iter().try_for_each(check_player)?;
    require(setup.labels.iter().count() <= MOST_LABELS, "it has too many labels")?;
    setup.labels.iter().try_for_each(|(key, value)| check_id(key).and(check_text(value)))?;
    if let Options::Kit(plan) = &setup.options {
        check_id(&plan.layout.name)?;
        plan.layout.parts.iter().try_for_each(|(name, _)| check_text(name))?;
    }
    let (clocks, absence) = (setup.clocks, setup.absence);
    let times = [
        clocks.turn_timeout,
        clocks.bot_delay,
        clocks.auto_advance,
        clocks.time_bank,
        absence.max_pause,
        absence.max_away,
    ];
    let is_a_length = |time: Millis| (0..LATEST.0).contains(&time);
    require(
        times.into_iter().flatten().chain([clocks.time_increment]).all(is_a_length),
        "a clock is set to an impossible time",
    )?;
    let pack = Game::new(&setup.options, setup.players.len()).pack();
    require(setup.decks.iter().all(|deck| deck.is_order_of(&pack)), "a fixed deck is not the game's pack")
}

/// Checks each version of a history in turn.
#[derive(Default)]
pub struct Inspector {
    /// How many of the spare events are in use.
    spent: usize,
    cuts: usize,
    pack: Option<FaceDown>,
}

impl Inspector {
    /// Before `entry` is applied to `table`.
    pub fn check_entry(&mut self, table: &Table, entry: &Entry) -> Verdict {
        require(!table.is_over(), "it goes on after the game has ended")?;
        self.spent = (self.spent + entry.events.len()).saturating_sub(EVENTS_A_VERSION);
        require(self.spent <= SPARE_EVENTS, "it has too many events")?;
        entry.events.iter().try_for_each(|event| self.check_event(event))
    }

    fn check_event(&mut self, event: &Event) -> Verdict {
        match event {
            Event::PackGathered(pack) => self.pack = Some(pack.clone()),
            Event::PlayerReplaced { predecessor, successor, .. } => {
                check_id(predecessor).and(check_player(successor))?
            }
            Event::PlayerAdded { player, .. } => check_player(player)?,
            Event::Resigned { player, .. } => check_id(player)?,
            Event::GameEnded(ending) => ending.departed_winners().iter().try_for_each(|id| check_id(id))?,
            Event::DealCommitted(_) => self.cuts = 0,
            Event::DeckCut { cut, .. } => {
                self.cuts += 1;
                require(self.cuts <= MAX_SEATS, "a deck is cut too often").and(check_cut(cut))?;
            }
            Event::DealRevealed(proof) => {
                let is_of_the_deal = proof.pack.is_empty() || self.is_the_pack(&proof.pack);
                require(is_of_the_deal && proof.cuts.len() == self.cuts, "a proof is not that of its deal")?;
                proof.cuts.iter().try_for_each(check_cut)?;
            }
            _ => {}
        }
        Ok(())
    }

    fn is_the_pack(&self, cards: &[Card]) -> bool {
        self.pack.as_ref().is_some_and(|pack| pack.is_order_of(cards))
    }

    /// After the entry has been applied.
    pub fn check_table(&self, table: &Table) -> Verdict {
        let cards = table.game.cards_on_table();
        require(cards.is_empty() || self.is_the_pack(&cards), "the cards do not add up to the pack")?;
        require((Time(0)..LATEST).contains(&table.updated()), "it was made at an impossible time")?;
        let open = table.seating.open();
        require(open.iter().all(|seat| table.find(&table.player(seat).id) == Some(seat)), "two seats have one id")?;
        if !table.is_over() {
            require(open.contains(table.seating.dealer()), "the dealer is not at the table")?;
            require(table.version < MAX_VERSION, "it has not ended at the limit of versions")?;
        }
        require(table.has_seats_to_play(), "a seat has closed in a game whose seats cannot")
    }
}

/// Gathers the shuffles that followed a version, so that a game which is cut back to there can repeat them.
pub struct LaterShuffles {
    cut_at: u32,
    version: u32,
    /// The deal and the number of the latest shuffle.
    latest: (u32, u32),
    shuffles: Shuffles,
}

impl LaterShuffles {
    pub fn after(version: u32) -> Self {
        Self { cut_at: version, version: 0, latest: (0, 0), shuffles: Shuffles::new() }
    }

    /// It must be given every entry, from the first.
    pub fn follow(&mut self, entry: &Entry) {
        self.version += 1;
        for event in &entry.events {
            let (deal, nth) = self.latest;
            match event {
                Event::PackGathered(pack) => self.note((deal.saturating_add(1), 0), pack.clone()),
                Event::Game(event) => {
                    (1..)
                        .zip(event.reshuffles())
                        .for_each(|(more, order)| self.note((deal, nth.saturating_add(more)), order));
                }
                _ => {}
            }
        }
    }

    fn note(&mut self, which: (u32, u32), order: FaceDown) {
        self.latest = which;
        if self.version > self.cut_at && self.shuffles.len() < MOST_SHUFFLES && order.count() <= usize::from(u8::MAX) {
            self.shuffles.insert(which, order);
        }
    }

    /// `known` are those that the original was itself going to repeat.
    pub fn with(mut self, known: Shuffles) -> Shuffles {
        let still_to_come = known.into_iter().filter(|&(which, _)| which > self.latest);
        self.shuffles.extend(still_to_come.take(MOST_SHUFFLES - self.shuffles.len()));
        self.shuffles
    }
}
