//! What a game is.

use std::{borrow::Cow, ops::RangeInclusive};

use rand::Rng;
use serde::{Deserialize, Serialize};

use super::{Chance, FaceDown, HiddenCards, Refusal, kit::Missing};
use crate::{
    cards::Card,
    seating::{Seat, SeatSet, Seating},
};

/// The largest score, above or below zero, that a gateway may give a side.
pub const MOST_POINTS: i32 = 1_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    AwaitingDeal,
    TrumpSelection,
    Discarding,
    Drawing,
    InitialFlip,
    Playing,
    FinalTurn,
    RoundOver,
    /// Only the table says this; to its rules, a game that is played out is at `RoundOver`.
    GameOver,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Skill {
    Easy,
    Normal,
    Strong,
}

/// Where a player stood as they left, in a game that they can join again.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Slate {
    pub rounds_over: u8,
    /// What their cards were worth as they lay, if a round was in play.
    pub in_hand: Option<i16>,
}

/// The rules of one game, and the cards on its table. Players, rounds, the dealer chip and clocks
/// belong to the table, which is the same for every game.
///
/// Methods that take `&self` decide, and may refuse. Those that take `&mut self` carry out what was
/// decided, live and on replay alike: they cannot fail, and ignore what makes no sense, since a
/// damaged store may feed them anything.
pub trait Rules {
    type Options;
    type Move;
    /// It records an outcome, such as who took a trick, so that replay never has to apply a rule.
    type Event;
    /// All that one viewer has been shown, with no room for anything else.
    type View;

    /// Whether a leaver's seat closes, and a newcomer's can open between rounds. If not, a bot takes a leaver's.
    const SEATS_CLOSE: bool;
    /// Whether a round always waits to be dealt. If not, it is dealt as it opens, unless its deal is verifiable.
    const DEALT_ON_REQUEST: bool;

    /// For one of its numbers of [players](Self::players).
    fn new(options: Self::Options, players: usize) -> Self;

    /// As summaries, results and metrics give it.
    fn name(&self) -> Cow<'static, str>;
    fn players(&self) -> RangeInclusive<usize>;
    /// Whether the lower of two scores is the better.
    fn lowest_wins(&self) -> bool {
        false
    }
    /// Why this program can show the game but not play it, if it cannot.
    fn missing(&self) -> Option<Missing> {
        None
    }

    /// The scores that a side may start the game on.
    fn starting_scores(&self) -> RangeInclusive<i32> {
        -MOST_POINTS..=MOST_POINTS
    }
    /// Before the first round: gives the side of `seat` one of those.
    fn start_on(&mut self, seat: Seat, score: i32);

    /// About how many bytes it holds in lists that grow with play.
    fn footprint(&self) -> usize;
    /// About how many moves a long game takes under these options. Memory is set aside for them.
    fn length(&self, players: usize) -> u32;

    /// Every card in the game, in the order that a shuffle starts from.
    fn pack(&self) -> Vec<Card>;
    /// Why a pack in this order may not be dealt, if it may not. It is then shuffled again, unseen.
    fn misdeal(&self, _pack: &[Card]) -> Option<&'static str> {
        None
    }
    /// Every card of this deal, from wherever it now lies. None before the deal.
    fn cards_on_table(&self) -> Vec<Card>;
    fn phase(&self) -> Phase;
    /// Whose turn it is, or who will act first.
    fn turn(&self, seating: Seating) -> Option<Seat>;
    fn waiting_for(&self, seating: Seating) -> SeatSet;
    /// Whether the round just ended earns its dealer another deal.
    fn dealer_stays(&self, seating: Seating) -> bool;
    /// `Some` once the game has been played out. Only [`Seating::contenders`] can win by the score; the table has the last word.
    fn winners(&self, seating: Seating) -> Option<SeatSet>;
    /// The seats that win and lose with `seat`, itself included.
    fn side(&self, seat: Seat) -> SeatSet;
    /// The points of that side.
    fn score(&self, seat: Seat) -> i32;

    /// Follows [`Self::take_pack`], for a deal that needs chance or can fail. Any other is left to [`Self::consequence`].
    fn deal(&self, _seating: Seating, _chance: Chance<'_>) -> Result<Option<Self::Event>, Refusal> {
        Ok(None)
    }
    /// Whether the latest deal or move has called for the round to be dealt again.
    fn is_thrown_in(&self) -> bool {
        false
    }
    fn decide(
        &self,
        seating: Seating,
        seat: Seat,
        play: Self::Move,
        chance: Chance<'_>,
    ) -> Result<Vec<Self::Event>, Refusal>;
    /// What must happen next without anybody choosing it. The table asks until the answer is `None`,
    /// after moves, deals and departures alike, so that none of them can leave a round hanging.
    fn consequence(&self, seating: Seating) -> Option<Self::Event>;
    /// Whether a fresh turn clock starts with `event`.
    fn starts_turn(event: &Self::Event) -> bool;
    /// Whose move begins with `event`. It is needed only where several seats may move at once.
    fn mover(_event: &Self::Event) -> Option<Seat> {
        None
    }

    /// The move that begins with `event`, if one does.
    fn move_of(&self, event: &Self::Event) -> Option<Self::Move>;
    /// How each reshuffle in `event` came out, in order.
    fn reshuffles(_event: &Self::Event) -> Vec<FaceDown> {
        Vec::new()
    }

    fn evolve(&mut self, seating: Seating, event: &Self::Event);
    /// Clears the table, which is then at [`Phase::AwaitingDeal`].
    fn open_round(&mut self);
    /// Clears the table and takes up a whole pack, top card first. The deal follows as a consequence.
    fn take_pack(&mut self, pack: &[Card]);
    fn abandon_round(&mut self, seating: Seating);
    /// Only if [`Self::SEATS_CLOSE`].
    fn close_seat(&mut self, _seat: Seat) {}
    /// Only if seats close: the seats that were `open` close ranks, and then `seat` opens with a total of `score`.
    fn open_seat(&mut self, _open: SeatSet, _seat: Seat, _score: i32) {}
    /// Only if seats close: where the holder of `seat` stands as they leave. It may hold nothing that a spectator has not been shown.
    fn slate(&self, _seat: Seat) -> Slate {
        Slate::default()
    }
    /// Only if seats close: what is added to the score of somebody who left with this `slate`, and joins again now.
    fn charge_for_leaving(&self, _slate: Slate) -> i32 {
        0
    }

    fn view(&self, seating: Seating, viewer: Option<Seat>) -> Self::View;
    /// What a bot is given: its seat's view, with any memory of the play that ordinary views do without.
    fn bots_view(&self, seating: Seating, seat: Seat, _skill: Skill) -> Self::View {
        self.view(seating, Some(seat))
    }
    /// Whether this bot takes too long to choose on a thread that serves calls.
    fn searches(&self, skill: Skill) -> bool {
        skill == Skill::Strong
    }
    fn hidden_cards(&self, seating: Seating) -> HiddenCards;
    /// Exactly the moves that [`Self::decide`] accepts from the viewer.
    fn legal_moves(view: &Self::View) -> Vec<Self::Move>;
    /// A bot's choice among them; `None` if there are none.
    fn choose(view: &Self::View, skill: Skill, rng: &mut impl Rng) -> Option<Self::Move>;
    /// The viewer's chance of winning the game after each of these legal `moves`. `None` if the view makes no sense.
    fn win_chances(view: &Self::View, moves: &[Self::Move], rng: &mut impl Rng) -> Option<Vec<f32>>;
}
