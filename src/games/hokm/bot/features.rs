//! What the network is told of a position, and of each card that might be played in it.

use super::reading::Reading;
use crate::{
    cards::{Card, CardSet, Suit},
    games::{
        hokm::{Board, trump::higher_or_trump},
        network::features,
    },
    seating::Seat,
};

features! {
    /// With two players, "next" and "previous" are the same opponent.
    Position {
        /// 0 to lead; then, for each card in the trick, whether the next player, a partner or the previous player is winning it.
        turn: 10,
        our_tricks: 9,
        next_players_tricks: 9,
        previous_players_tricks: 9,
        /// How many seats after ours.
        hakem: 4,
        /// 0 if there are no trumps; otherwise one more than are held.
        trumps_held: 9,
        trumps_unseen: 11,
        /// Our trumps that no unseen one beats.
        top_trumps: 4,
        /// The unseen trumps above our best.
        trumps_above: 4,
        /// The same as `top_trumps`, over the other suits.
        side_masters: 6,
        /// A bit each for the next player, a partner and the previous player.
        may_hold_trumps: 8,
        /// 0 to lead; otherwise one more than the unseen cards of the suit led.
        led_unseen: 11,
        /// 0 to lead; then whether the next player, and a partner, may follow, may trump, or can do neither.
        led_answers: 10,
        /// The cards of its suit that the next player may hold above the best so far.
        next_may_beat: 5,
        partner_may_beat: 4,
    }
}

features! {
    /// Counts are of cards in the suit of the card that is played.
    Play {
        /// For a side suit and then a trump: leading low, leading high, following low, discarding, winning cheaply, winning high.
        kind: 12,
        held: 7,
        unseen: 12,
        unseen_above: 8,
        unseen_below: 6,
        /// A bit for each of the suit's four best live cards that is ours.
        honours: 16,
        /// Whether each of the three others may follow the suit, may trump it, or can do neither.
        answers: 27,
        next_may_hold: 6,
        partner_may_hold: 6,
        previous_may_hold: 6,
        next_may_hold_above: 4,
        partner_may_hold_above: 4,
        previous_may_hold_above: 4,
        /// A bit each for the next player, a partner and the previous player.
        has_led: 8,
        has_discarded: 8,
    }
}

/// The seat to move, and what it knows.
pub struct Player<'a> {
    board: &'a Board,
    reading: &'a Reading,
    seat: Seat,
    hand: CardSet,
    trumps: CardSet,
    unseen: CardSet,
    /// For the next player, a partner and the previous player: the unseen cards that they may hold, and the suits that they have
    /// led and discarded.
    may_hold: [CardSet; 3],
    led: [CardSet; 3],
    discarded: [CardSet; 3],
}

impl<'a> Player<'a> {
    #[inline]
    pub fn new(board: &'a Board, reading: &'a Reading, hand: CardSet) -> Self {
        let (seat, sides, unseen) = (board.trick.turn(), board.sides(), CardSet::DECK - board.gone - hand);
        let others = [Some(sides.after(seat, 1)), sides.partner(seat), Some(sides.after(seat, sides.players() - 1))];
        let of_each = |cards: &dyn Fn(Seat) -> CardSet| others.map(|other| other.map_or(CardSet::EMPTY, cards));
        Self {
            board,
            reading,
            seat,
            hand,
            trumps: board.trump.cards(),
            unseen,
            may_hold: of_each(&|other| unseen - board.lacks[other] - reading.lacks(other)),
            led: of_each(&|other| reading.led[other]),
            discarded: of_each(&|other| reading.discarded[other]),
        }
    }

    #[inline]
    pub fn position(&self) -> Position {
        let Self { board, seat, hand, trumps, unseen, may_hold: [next, partner, _], .. } = *self;
        let (trick, sides) = (&board.trick, board.sides());
        let tricks = |steps: usize| usize::from(board.tricks[sides.of(sides.after(seat, steps))]);
        let masters = Suit::ALL.into_iter().fold(CardSet::EMPTY, |masters, suit| {
            masters | unseen.of_suit(suit).last().map_or(CardSet::suit(suit), CardSet::above)
        }) & hand;
        let above_best = trick.winning().map_or(CardSet::EMPTY, |(_, best)| CardSet::above(best));
        let turn = trick.winning().map_or(0, |(winner, _)| {
            let who =
                if Some(winner) == sides.partner(seat) { 1 } else { 2 * usize::from(winner != sides.after(seat, 1)) };
            3 * trick.played() - 2 + who
        });
        Position {
            turn,
            our_tricks: tricks(0),
            next_players_tricks: tricks(1),
            previous_players_tricks: tricks(sides.players() - 1),
            hakem: (self.reading.hakem.number() + sides.players() - seat.number()) % sides.players(),
            trumps_held: usize::from(!trumps.is_empty()) + (hand & trumps).len(),
            trumps_unseen: (unseen & trumps).len(),
            top_trumps: (masters & trumps).len(),
            trumps_above: (unseen & (hand & trumps).last().map_or(trumps, CardSet::above)).len(),
            side_masters: (masters - trumps).len(),
            may_hold_trumps: bits(self.may_hold, trumps),
            led_unseen: trick.led().map_or(0, |led| 1 + unseen.of_suit(led).len()),
            led_answers: trick.led().map_or(0, |led| 1 + 3 * self.answer(next, led) + self.answer(partner, led)),
            next_may_beat: (next & above_best).len(),
            partner_may_beat: (partner & above_best).len(),
        }
    }

    #[inline]
    pub fn play(&self, card: Card) -> Play {
        let (suit, above, trick) = (card.suit(), CardSet::above(card), &self.board.trick);
        let (held, unseen) = (self.hand.of_suit(suit), self.unseen.of_suit(suit));
        let [next, partner, previous] = self.may_hold.map(|cards| cards.of_suit(suit));
        let kind = match trick.winning().map(|(_, best)| held & higher_or_trump(best, self.trumps)) {
            None => usize::from(held.first() != Some(card)),
            Some(winners) if winners.contains(card) => 4 + usize::from(winners.first() != Some(card)),
            Some(_) => 2 + usize::from(trick.led() != Some(suit)),
        };
        let (mut live, mut honours) = (held | unseen, 0);
        for _ in 0..4 {
            let best = live.last().map_or(CardSet::EMPTY, CardSet::from);
            (live, honours) = (live - best, 2 * honours + usize::from(!(held & best).is_empty()));
        }
        let (all_unseen, unseen_above) = (unseen.len(), (unseen & above).len());
        Play {
            kind: kind + 6 * usize::from(self.trumps.contains(card)),
            held: held.len().saturating_sub(1),
            unseen: all_unseen,
            unseen_above,
            unseen_below: all_unseen - unseen_above,
            honours,
            answers: self.may_hold.into_iter().fold(0, |answers, cards| 3 * answers + self.answer(cards, suit)),
            next_may_hold: next.len(),
            partner_may_hold: partner.len(),
            previous_may_hold: previous.len(),
            next_may_hold_above: (next & above).len(),
            partner_may_hold_above: (partner & above).len(),
            previous_may_hold_above: (previous & above).len(),
            has_led: bits(self.led, card.into()),
            has_discarded: bits(self.discarded, card.into()),
        }
    }

    /// 0 if a seat that may hold only `cards` may follow `suit`, 1 if it may trump it, and 2 if it can do neither.
    fn answer(&self, cards: CardSet, suit: Suit) -> usize {
        usize::from(cards.of_suit(suit).is_empty()) * (1 + usize::from((cards & self.trumps).is_empty()))
    }
}

/// A bit for each of `sets` that has any of `cards`.
fn bits(sets: [CardSet; 3], cards: CardSet) -> usize {
    sets.into_iter().fold(0, |bits, set| 2 * bits + usize::from(!(set & cards).is_empty()))
}
