//! Release 2's normal bot: what a move takes, less what it leaves for the next player. Worth is in points.

use crate::{
    cards::{CardSet, Suit},
    games::pasur::{
        Move, View,
        board::Board,
        capture::{self, ELEVEN, JACKS, QUEENS_AND_KINGS},
        scoring::{self, SUR},
    },
};

/// While the most clubs are still to be won.
const CLUB: f32 = 1.5;
/// How much of what is left in the pool goes to a rival.
const EXPOSED: f32 = 0.4;
/// What a jack may yet take, for each turn of this batch that it is saved for.
const JACK_SAVED: f32 = 1.0;

pub fn choose(view: &View) -> Option<Move> {
    let player = Player::new(&view.board, view.hand);
    view.legal_moves()
        .into_iter()
        .reduce(|best, play| if player.worth(play) > player.worth(best) { play } else { best })
}

struct Player<'a> {
    board: &'a Board,
    unseen: CardSet,
    club: f32,
    later_turns: f32,
    /// The chance that the next player holds any one unseen card, if a sur is open to them.
    sur_threat: f32,
}

impl<'a> Player<'a> {
    fn new(board: &'a Board, hand: CardSet) -> Self {
        let (players, unseen) = (board.sides.players(), CardSet::DECK - board.seen() - hand);
        let mut next = *board;
        (next.turn, next.to_play) = (board.sides.after(board.turn, 1), board.to_play.saturating_sub(1));
        let next_holds = (next.to_play.saturating_sub(1) % (4 * players) / players + 1) as f32;
        Self {
            board,
            unseen,
            club: if scoring::clubs(board).0.iter().any(|&clubs| clubs >= 7) { 0.0 } else { CLUB },
            later_turns: hand.len().saturating_sub(1) as f32,
            sur_threat: if next.sur_is_open() { next_holds / unseen.len().max(1) as f32 } else { 0.0 },
        }
    }

    fn value(&self, cards: CardSet) -> f32 {
        f32::from(scoring::card_points(cards)) + self.club * cards.of_suit(Suit::Clubs).len() as f32
    }

    fn worth(&self, play: Move) -> f32 {
        let card = CardSet::from(play.card);
        let (taken, left) = match play.captured.is_empty() {
            true => (CardSet::EMPTY, self.board.pool | card),
            false => (play.captured | card, self.board.pool - play.captured),
        };
        let sur = if self.board.is_sur(play) { f32::from(SUR) } else { 0.0 };
        let jack = if JACKS.contains(play.card) { JACK_SAVED * self.later_turns } else { 0.0 };
        let threat = (self.sur_threat * (clearing(left) & self.unseen).len() as f32).min(1.0);
        self.value(taken) + sur - jack - EXPOSED * self.value(left) - threat * f32::from(SUR)
    }
}

/// The cards, other than jacks, that would empty `pool`.
fn clearing(pool: CardSet) -> CardSet {
    let sum = pool.into_iter().try_fold(0, |sum, card| Some(sum + capture::pips(card)?).filter(|&sum| sum < ELEVEN));
    match (sum.map(|sum| ELEVEN - sum), pool.first()) {
        (_, None) => CardSet::EMPTY,
        (Some(1), _) => capture::ACES,
        (Some(pips), _) => CardSet::ranks(pips..=pips),
        (None, Some(only)) if pool == only.into() => capture::of_rank(only) & QUEENS_AND_KINGS,
        (None, _) => CardSet::EMPTY,
    }
}
