//! What an author writes.

use std::{fmt, ops::RangeInclusive};

use super::{
    board::Board,
    fault::fault,
    moves::{Move, Moves},
    parts::Part,
    table::Table,
    view::View,
};
use crate::{
    cards::Cards,
    seating::{Seat, SeatSet},
};

/// The rules of a card game. A game has no state of its own: all of it is on the [`Table`].
///
/// Each function must give the same result for the same input, so it may use no clock, file or random generator.
pub trait Game {
    /// What StartGame asks for: up to 32 lower-case letters, digits and `_`.
    const NAME: &str;
    /// Raise this whenever the rules or the layout change. A game is only ever played on by the edition that started it.
    const EDITION: u32 = 1;
    /// How many may play, within 2 to 6.
    const PLAYERS: RangeInclusive<usize>;
    /// The `LAYOUT` that [`layout!`](crate::kit::layout) makes.
    const LAYOUT: &[Part];
    /// Whether the lower of two totals is the better.
    const LOWEST_WINS: bool = false;
    /// A rule of thumb for the bots. Without one, they search.
    const HABIT: Option<Habit> = None;
    /// Good players score more wildly than a habit does, and go after the leader. Hints allow for that by spreading the scores
    /// of the rounds to come to this percentage of the habit's. The higher it is, the less safe a lead is said to be.
    const SWING: u16 = 100;

    /// How many sides there are. Seat `n` is on side `n % sides`, so of four players in two sides, partners face each other.
    fn sides(board: &Board) -> usize {
        board.players()
    }

    /// The cards that are played with: up to two of each, and 120 in all.
    fn pack(_board: &Board) -> Cards {
        Cards::DECK
    }

    /// Begins a round, with the shuffled pack in the [`STOCK`](crate::kit::STOCK). It must give somebody the turn.
    fn deal(table: &mut Table<'_>);

    /// The legal moves of a seat whose turn it is. There must be at least one.
    ///
    /// Bots also call this to work out what others must or cannot hold, with most or all of a hand's cards left out. It
    /// may then list no moves, but it must not panic.
    fn moves(view: &View<'_>) -> Moves;

    /// Carries out one of those moves. The turn stays where it is unless this gives it on.
    fn play(table: &mut Table<'_>, seat: Seat, play: Move);

    /// Whether the game ends with the round that has just been scored. The best total then wins, and a tie is shared.
    fn is_over(board: &Board, totals: Totals) -> bool;
}

/// Picks one of a seat's legal moves, quickly. The normal bot plays it, and the strong bot plays whole rounds out with
/// it. If it gives `None`, a move is picked at random.
pub type Habit = fn(&View<'_>, &Moves) -> Option<Move>;

/// How the sides stand, leaving out any that has resigned or forfeited.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Totals {
    /// The leader's total.
    pub best: i32,
    /// The total of the side that is last.
    pub worst: i32,
    /// By how much the leader is ahead of the next side. It is 0 for a tie, and never less.
    pub lead: i32,
    /// How many rounds have been played.
    pub rounds: usize,
}

impl Totals {
    fn of(board: &Board, contenders: SeatSet) -> Option<Self> {
        let (plan, rounds) = (&board.plan, board.scorecard.rounds.len());
        let contends = |&side: &usize| !plan.seats_of(side).intersection(contenders).is_empty();
        let mut order = Vec::from_iter((0..plan.sides).filter(contends).map(|side| board.scorecard.totals[side]));
        order.sort_unstable_by(|one, other| if plan.layout.lowest_wins { one.cmp(other) } else { other.cmp(one) });
        let (&best, &worst) = (order.first()?, order.last()?);
        let lead = order.get(1).map_or(i32::MAX, |&second| best.saturating_sub(second).saturating_abs());
        Some(Self { best, worst, lead, rounds })
    }
}

/// A [`Game`]'s functions, without its type.
#[derive(Clone, Copy)]
pub struct Code {
    pub(super) sides: fn(&Board) -> usize,
    pub(super) pack: fn(&Board) -> Cards,
    pub(super) deal: fn(&mut Table<'_>),
    moves: fn(&View<'_>) -> Moves,
    play: fn(&mut Table<'_>, Seat, Move),
    is_over: fn(&Board, Totals) -> bool,
    pub habit: Option<Habit>,
    pub(super) swing: u16,
}

/// Each of these calls an author's code, and so must be called within `contain`.
impl Code {
    pub(super) fn of<G: Game>() -> Self {
        Self {
            sides: G::sides,
            pack: G::pack,
            deal: G::deal,
            moves: G::moves,
            play: G::play,
            is_over: G::is_over,
            habit: G::HABIT,
            swing: G::SWING,
        }
    }

    #[inline]
    pub(super) fn moves(&self, board: &Board, seat: Seat) -> Moves {
        (self.moves)(&View::new(board, seat))
    }

    /// The moves of a seat whose turn it is.
    #[inline]
    pub(super) fn due_moves(&self, board: &Board, seat: Seat) -> Moves {
        let moves = self.moves(board, seat);
        if moves.is_empty() {
            fault(format!("nobody can act: seat {} has the turn, and no legal move", seat.number()));
        }
        moves
    }

    #[inline]
    pub(super) fn play(&self, table: &mut Table<'_>, seat: Seat, play: Move) {
        table.uses.reset();
        (self.play)(table, seat, play);
    }

    /// `Some` if the game ends with the round that has just been scored.
    pub(super) fn winners(&self, board: &Board, contenders: SeatSet) -> Option<SeatSet> {
        let totals = Totals::of(board, contenders)?;
        board.uses.reset();
        (self.is_over)(board, totals)
            .then(|| contenders.iter().filter(|&seat| board.total(seat) == totals.best).collect())
    }
}

/// A plan's layout says which game its code is.
impl PartialEq for Code {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl fmt::Debug for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Code")
    }
}
