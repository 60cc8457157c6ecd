//! Any one of the games: enums over them all, which forward to each game's [`Rules`].

use std::{borrow::Cow, ops::RangeInclusive};

use rand::Rng;
use serde::{Deserialize, Serialize};

use super::{Chance, FaceDown, HiddenCards, Phase, Refusal, Rules, Skill, Slate, golf, hokm, kit, pasur};
use crate::{
    cards::Card,
    seating::{Seat, SeatSet, Seating},
};

macro_rules! games {
    ($($game:ident in $module:ident),+) => {
        #[derive(Clone, Debug, PartialEq)]
        pub enum Options { $($game(<$module::$game as Rules>::Options)),+ }

        #[derive(Clone, Debug, PartialEq)]
        pub enum Game { $($game($module::$game)),+ }

        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum Move { $($game(<$module::$game as Rules>::Move)),+ }

        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        pub enum GameEvent { $($game(<$module::$game as Rules>::Event)),+ }

        #[derive(Clone, Debug, PartialEq)]
        pub enum View { $($game(<$module::$game as Rules>::View)),+ }

        /// Evaluates `$body` with `$rules` bound to whichever game `$any` is.
        macro_rules! each {
            ($any:expr, $rules:ident => $body:expr) => {
                match $any { $(Game::$game($rules) => $body),+ }
            };
        }

        impl Game {
            pub fn new(options: &Options, players: usize) -> Self {
                match options.clone() { $(Options::$game(options) => Self::$game($module::$game::new(options, players))),+ }
            }

            pub fn seats_close(&self) -> bool {
                match self { $(Self::$game(_) => $module::$game::SEATS_CLOSE),+ }
            }

            /// Whether `play` is a move of this game at all.
            pub fn has(&self, play: Move) -> bool {
                matches!((self, play), $((Self::$game(_), Move::$game(_)))|+)
            }

            pub fn dealt_on_request(&self) -> bool {
                match self { $(Self::$game(_) => $module::$game::DEALT_ON_REQUEST),+ }
            }

            pub fn decide(
                &self,
                seating: Seating,
                seat: Seat,
                play: Move,
                chance: Chance<'_>,
            ) -> Result<Vec<GameEvent>, Refusal> {
                match (self, play) {
                    $((Self::$game(rules), Move::$game(play)) => {
                        Ok(rules.decide(seating, seat, play, chance)?.into_iter().map(GameEvent::$game).collect())
                    })+
                    _ => Err(Refusal::WrongGame(self.name())),
                }
            }

            pub fn deal(&self, seating: Seating, chance: Chance<'_>) -> Result<Option<GameEvent>, Refusal> {
                match self { $(Self::$game(rules) => Ok(rules.deal(seating, chance)?.map(GameEvent::$game))),+ }
            }

            pub fn consequence(&self, seating: Seating) -> Option<GameEvent> {
                match self { $(Self::$game(rules) => rules.consequence(seating).map(GameEvent::$game)),+ }
            }

            pub fn evolve(&mut self, seating: Seating, event: &GameEvent) {
                match (self, event) {
                    $((Self::$game(rules), GameEvent::$game(event)) => rules.evolve(seating, event),)+
                    _ => {}
                }
            }

            pub fn move_of(&self, event: &GameEvent) -> Option<Move> {
                match (self, event) {
                    $((Self::$game(rules), GameEvent::$game(event)) => rules.move_of(event).map(Move::$game),)+
                    _ => None,
                }
            }

            pub fn view(&self, seating: Seating, viewer: Option<Seat>) -> View {
                match self { $(Self::$game(rules) => View::$game(rules.view(seating, viewer))),+ }
            }

            pub fn bots_view(&self, seating: Seating, seat: Seat, skill: Skill) -> View {
                match self { $(Self::$game(rules) => View::$game(rules.bots_view(seating, seat, skill))),+ }
            }
        }

        impl GameEvent {
            pub fn starts_turn(&self) -> bool {
                match self { $(Self::$game(event) => $module::$game::starts_turn(event)),+ }
            }

            pub fn mover(&self) -> Option<Seat> {
                match self { $(Self::$game(event) => $module::$game::mover(event)),+ }
            }

            pub fn reshuffles(&self) -> Vec<FaceDown> {
                match self { $(Self::$game(event) => $module::$game::reshuffles(event)),+ }
            }
        }

        impl View {
            pub fn legal_moves(&self) -> Vec<Move> {
                match self {
                    $(Self::$game(view) => $module::$game::legal_moves(view).into_iter().map(Move::$game).collect()),+
                }
            }

            pub fn choose(&self, skill: Skill, rng: &mut impl Rng) -> Option<Move> {
                match self { $(Self::$game(view) => $module::$game::choose(view, skill, rng).map(Move::$game)),+ }
            }

            pub fn win_chances(&self, moves: &[Move], rng: &mut impl Rng) -> Option<Vec<f32>> {
                match self {
                    $(Self::$game(view) => {
                        let own = |play: &Move| if let Move::$game(play) = *play { Some(play) } else { None };
                        $module::$game::win_chances(view, &moves.iter().map(own).collect::<Option<Vec<_>>>()?, rng)
                    })+
                }
            }
        }
    };
}

games!(Golf in golf, Hokm in hokm, Pasur in pasur, Kit in kit);

impl Game {
    /// Those that have messages of their own. The rest are on the kit.
    pub const TYPED: [&str; 3] = ["golf", "hokm", "pasur"];

    pub fn name(&self) -> Cow<'static, str> {
        each!(self, rules => rules.name())
    }

    pub fn players(&self) -> RangeInclusive<usize> {
        each!(self, rules => rules.players())
    }

    /// A score as a place in an order: the lower, the better.
    pub fn badness(&self, score: i32) -> i64 {
        if each!(self, rules => rules.lowest_wins()) { score.into() } else { -i64::from(score) }
    }

    pub fn missing(&self) -> Option<kit::Missing> {
        each!(self, rules => rules.missing())
    }

    pub fn searches(&self, skill: Skill) -> bool {
        each!(self, rules => rules.searches(skill))
    }

    pub fn is_thrown_in(&self) -> bool {
        each!(self, rules => rules.is_thrown_in())
    }

    pub fn pack(&self) -> Vec<Card> {
        each!(self, rules => rules.pack())
    }

    pub fn length(&self, players: usize) -> u32 {
        each!(self, rules => rules.length(players))
    }

    pub fn footprint(&self) -> usize {
        each!(self, rules => rules.footprint())
    }

    /// The first seat of each side, at a table of so many `players`.
    pub fn sides(&self, players: usize) -> impl Iterator<Item = Seat> {
        SeatSet::first(players).iter().filter(|&seat| self.side(seat).lowest() == Some(seat))
    }

    pub fn starting_scores(&self) -> RangeInclusive<i32> {
        each!(self, rules => rules.starting_scores())
    }

    /// Before the first round. `scores` are by side, and may be empty.
    pub fn starting_on(mut self, players: usize, scores: &[i32]) -> Self {
        for (seat, &score) in Vec::from_iter(self.sides(players).zip(scores)) {
            each!(&mut self, rules => rules.start_on(seat, score));
        }
        self
    }

    pub fn misdeal(&self, pack: &[Card]) -> Option<&'static str> {
        each!(self, rules => rules.misdeal(pack))
    }

    /// The first of a deal's shuffles that is no misdeal. `None` if the rules seem to allow no pack at all.
    pub fn shuffled_pack(&self, chance: Chance<'_>) -> Option<Vec<Card>> {
        const MOST_SHUFFLES: u32 = 1_000;
        let mut shuffles = (0..MOST_SHUFFLES).map(|nth| chance.reshuffle(nth, self.pack()));
        shuffles.find(|pack| self.misdeal(pack).is_none())
    }

    pub fn cards_on_table(&self) -> Vec<Card> {
        each!(self, rules => rules.cards_on_table())
    }

    pub fn hidden_cards(&self, seating: Seating) -> HiddenCards {
        each!(self, rules => rules.hidden_cards(seating))
    }

    pub fn phase(&self) -> Phase {
        each!(self, rules => rules.phase())
    }

    pub fn turn(&self, seating: Seating) -> Option<Seat> {
        each!(self, rules => rules.turn(seating))
    }

    pub fn waiting_for(&self, seating: Seating) -> SeatSet {
        each!(self, rules => rules.waiting_for(seating))
    }

    pub fn dealer_stays(&self, seating: Seating) -> bool {
        each!(self, rules => rules.dealer_stays(seating))
    }

    pub fn winners(&self, seating: Seating) -> Option<SeatSet> {
        each!(self, rules => rules.winners(seating))
    }

    pub fn side(&self, seat: Seat) -> SeatSet {
        each!(self, rules => rules.side(seat))
    }

    pub fn score(&self, seat: Seat) -> i32 {
        each!(self, rules => rules.score(seat))
    }

    pub fn slate(&self, seat: Seat) -> Slate {
        each!(self, rules => rules.slate(seat))
    }

    pub fn charge_for_leaving(&self, slate: Slate) -> i32 {
        each!(self, rules => rules.charge_for_leaving(slate))
    }

    pub fn open_round(&mut self) {
        each!(self, rules => rules.open_round())
    }

    pub fn take_pack(&mut self, pack: &FaceDown) {
        each!(self, rules => rules.take_pack(&pack.0))
    }

    pub fn abandon_round(&mut self, seating: Seating) {
        each!(self, rules => rules.abandon_round(seating))
    }

    pub fn close_seat(&mut self, seat: Seat) {
        each!(self, rules => rules.close_seat(seat))
    }

    pub fn open_seat(&mut self, open: SeatSet, seat: Seat, score: i32) {
        each!(self, rules => rules.open_seat(open, seat, score))
    }
}
