//! Reading the other players' hands from the moves that they were allowed to make.
//!
//! No game says that a player must follow suit. Instead, each card is tried in the hand of somebody who has moved: if
//! the game's rules would then have forbidden the move, they did not hold that card.

use super::knowledge::{Bits, Knowledge, each};
use crate::{
    cards::Cards,
    games::kit::{
        board::Board,
        game::Code,
        moves::Move,
        parts::Shown,
        sight::Sight,
        steps::{Seen, Step},
    },
    seating::Seat,
};

/// What `me` knows. With `code`, that includes what the others' moves imply. `None` if that comes to a contradiction.
pub(super) fn recall<'a>(sight: &'a Sight, me: Seat, code: Option<Code>) -> Option<Knowledge<'a>> {
    let mut knowledge = Knowledge::new(sight.plan());
    let mut board =
        Board { tallies: vec![None; sight.board.tallies.len()], dealer: sight.board.dealer, ..sight.board.cleared() };
    for (nth, step) in sight.memory.iter().enumerate() {
        if let (Some(code), &Step::MoveMade { seat, action, ref cards, choices, .. }) = (code, step)
            && let Some(cards) = cards.iter().copied().collect::<Option<Cards>>()
        {
            let hands = sight.plan().piles.iter().zip(0..).filter(|(pile, _)| {
                pile.shown == Shown::ToOwner && pile.owners.contains(seat) && !pile.owners.contains(me)
            });
            let made = Made { seat, play: Move { action, cards, choices }, sequel: &sight.memory[nth + 1..] };
            for (_, hand) in hands {
                made.read(hand, &mut knowledge, &mut board, code)?;
            }
        }
        knowledge.follow(step)?;
        board.apply_public(step);
    }
    Some(knowledge)
}

/// Another player's move, whose cards were seen.
struct Made<'a> {
    seat: Seat,
    play: Move,
    /// The steps after it.
    sequel: &'a [Step<Seen>],
}

impl Made<'_> {
    /// Those of its cards that it took, or showed, from `pile`.
    fn cards_from(&self, pile: u8) -> Cards {
        let own = self.sequel.iter().take_while(|step| !matches!(step, Step::MoveMade { .. }));
        let taken = own.filter_map(|step| match *step {
            Step::Moved { from, ref cards, .. } | Step::Shown { pile: from, ref cards, .. } if from == pile => {
                Some(cards)
            }
            _ => None,
        });
        let taken = taken.flatten().flatten().fold(Cards::NONE, |all, &card| all.saturating_add(card.into()));
        self.play.cards - (self.play.cards - taken)
    }

    /// Notes what `hand` cannot have held, or must have. `board` has the tallies of that moment.
    fn read(&self, hand: u8, knowledge: &mut Knowledge<'_>, board: &mut Board, code: Code) -> Option<()> {
        let (place, possible) = (usize::from(hand), knowledge.may_hold(hand));
        if possible == 0 {
            return Some(());
        }
        knowledge.lay_out(board, |_, slot| knowledge.known(slot));
        for pile in 0..board.piles.len() as u8 {
            let played = if board.plan.pile(pile).shown.is_public() { Cards::NONE } else { self.cards_from(pile) };
            let known = &mut board.piles[usize::from(pile)].cards;
            *known = known.saturating_add(played - *known);
        }
        let certain = board.piles[place].cards;
        if certain.len() >= board.piles[place].count.into() {
            return Some(());
        }
        let mut is_legal_with = |more: Cards| {
            board.piles[place].cards = certain.saturating_add(more);
            code.moves(board, self.seat).contains(self.play)
        };
        let was_legal = is_legal_with(Cards::NONE);
        let doubtful = each(possible).filter(|&card| !certain.has(knowledge.pack[card]));
        let decisive = doubtful.filter(|&card| is_legal_with(knowledge.pack[card].into()) != was_legal);
        match (decisive.map(|card| 1 << card).sum::<Bits>(), was_legal) {
            (0, _) => Some(()),
            (forbidding, true) => knowledge.holds_none_of(hand, forbidding),
            (allowing, false) => knowledge.holds_one_of(hand, allowing),
        }
    }
}
