//! A club player's rules of thumb, from one hand and what has been played.

use crate::{
    cards::{Card, CardSet, Suit},
    games::hokm::{Board, NoTrump, Options, Trump, trump::higher_or_trump},
    seating::{Seat, Sides},
};

/// The longest suit; among equals the strongest. Top cards can make up for one card of length.
/// With no long suit and three of the best cards, it calls no trump if it may.
pub fn name_trump(hand: CardSet, options: Options) -> Trump {
    let worth =
        |&suit: &Suit| hand.of_suit(suit).into_iter().map(|card| 12 + u32::from(card.rank().number())).sum::<u32>();
    let suit = Suit::ALL.into_iter().max_by_key(worth).unwrap_or(Suit::Spades);
    let has_the_best = |order: &NoTrump| (hand.map(|card| order.mirror(card)) & CardSet::ranks(13..=14)).len() >= 3;
    let calls = NoTrump::ALL.into_iter().filter(|_| options.no_trump_calls && hand.of_suit(suit).len() < 3);
    calls.filter(has_the_best).map(Trump::None).next().unwrap_or(Trump::Suit(suit))
}

/// The card that the seat to move plays from `hand`.
pub fn play(board: &Board, hand: CardSet) -> Option<Card> {
    match board.sides().players() {
        4 => Player::<4>::play(board, hand),
        3 => Player::<3>::play(board, hand),
        _ => Player::<2>::play(board, hand),
    }
}

/// The strong bot asks this a hundred thousand times a move, so it is compiled for each number of players.
struct Player<'a, const PLAYERS: usize> {
    board: &'a Board,
    seat: Seat,
    hand: CardSet,
    trumps: CardSet,
    /// The cards that may be in other hands.
    unseen: CardSet,
}

impl<const PLAYERS: usize> Player<'_, PLAYERS> {
    fn play(board: &Board, hand: CardSet) -> Option<Card> {
        let trick = &board.trick;
        let (trumps, unseen) = (board.trump.cards(), CardSet::DECK - board.gone - hand);
        let player =
            Player::<PLAYERS> { board, seat: trick.leader().after::<PLAYERS>(trick.played()), hand, trumps, unseen };
        match trick.winning() {
            None => player.lead(),
            Some((winner, best)) => player.follow(winner, best),
        }
    }

    fn partner(&self) -> Option<Seat> {
        Sides::new(PLAYERS).partner(self.seat)
    }

    fn may_hold(&self, seat: Seat) -> CardSet {
        self.unseen - self.board.lacks[seat]
    }

    /// The opponents who play just after us and just before. With two players they are the same.
    fn opponents(&self) -> [Seat; 2] {
        [self.seat.after::<PLAYERS>(1), self.seat.after::<PLAYERS>(PLAYERS - 1)]
    }

    /// Whether `seat` is known to be out of `suit`, and may still hold a trump.
    fn ruffs(&self, seat: Seat, suit: Suit) -> bool {
        let cards = self.may_hold(seat);
        cards.of_suit(suit).is_empty() && !(cards & self.trumps).is_empty()
    }

    /// Our cards of `suit` that nothing in `rivals` outranks.
    fn masters(&self, suit: Suit, rivals: CardSet) -> CardSet {
        rivals.of_suit(suit).last().map_or(CardSet::suit(suit), CardSet::above) & self.hand
    }

    fn lead(&self) -> Option<Card> {
        let ([next, previous], partner) = (self.opponents(), self.partner());
        let opponents = self.may_hold(next) | self.may_hold(previous);
        let (mut safe, mut masters, mut for_partner) = (CardSet::EMPTY, CardSet::EMPTY, CardSet::EMPTY);
        for suit in Suit::ALL {
            if CardSet::suit(suit) != self.trumps && !self.ruffs(next, suit) && !self.ruffs(previous, suit) {
                safe |= self.hand.of_suit(suit);
                masters |= self.masters(suit, opponents);
                if partner.is_some_and(|partner| self.ruffs(partner, suit)) {
                    for_partner |= self.hand.of_suit(suit);
                }
            }
        }
        // Draw trumps while we have the top one and the length, so that our other winners stand up.
        let (ours, theirs) = (self.hand & self.trumps, opponents & self.trumps);
        let their_best = theirs.last().filter(|_| 2 * ours.len() >= theirs.len());
        let top_trumps = their_best.map_or(CardSet::EMPTY, CardSet::above) & ours;
        let winners = top_trumps.or(masters).or(for_partner);
        winners.lowest().or_else(|| self.least_missed(safe.or(self.hand - ours).or(self.hand)))
    }

    fn follow(&self, winner: Seat, best: Card) -> Option<Card> {
        let trick = &self.board.trick;
        let (led, [next, _]) = (trick.led()?, self.opponents());
        let playable = trick.playable(self.hand);
        let beating = higher_or_trump(best, self.trumps);
        let winners = playable & beating;
        let last = trick.played() == PLAYERS - 1;
        let follows = !playable.of_suit(led).is_empty();
        // The winners that the next opponent cannot top in the suit led.
        let to_come = if last { CardSet::EMPTY } else { self.may_hold(next) };
        let sure = winners & self.masters(led, to_come);
        let doomed = !last && self.ruffs(next, led);

        let take = if Some(winner) == self.partner() {
            let threatened = !(to_come.of_suit(led) & beating).is_empty();
            if threatened && !doomed { sure.first() } else { None }
        } else if !follows || doomed {
            winners.first()
        } else if trick.played() == 2 {
            // Third hand plays high.
            sure.first().or(winners.last())
        } else {
            sure.first()
        };
        take.or_else(|| self.least_missed((playable - self.trumps).or(playable)))
    }

    /// A low card, from a short suit if we have trumps to use once it is gone, and not a master.
    fn least_missed(&self, cards: CardSet) -> Option<Card> {
        let length_cost = if (self.hand & self.trumps).is_empty() { 0 } else { 3 };
        let lowest = Suit::ALL.into_iter().filter_map(|suit| cards.of_suit(suit).first());
        lowest.min_by_key(|&card| {
            let master = (self.unseen & CardSet::above(card)).is_empty();
            usize::from(card.rank().number())
                + length_cost * self.hand.of_suit(card.suit()).len()
                + 30 * usize::from(master)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cards::notation::*;

    /// What the bot plays from `held` after `played`, with spades as trump.
    fn choice(played: &str, held: &str) -> Card {
        let mut board = Board::new(Trump::Suit(Suit::Spades), Seat::HOST, Sides::new(4));
        for card in cards(played) {
            board.play(card);
            if let Some((winner, _)) = board.trick.winning().filter(|_| board.trick.is_complete()) {
                board.settle(winner);
            }
        }
        play(&board, hand(held)).unwrap()
    }

    #[test]
    fn trump_is_named_on_length_then_strength() {
        assert_eq!(name_trump(hand("5H 7H 9H AS 2C"), Options::default()), Trump::Suit(Suit::Hearts));
        assert_eq!(name_trump(hand("2H 3H AD KD 9C"), Options::default()), Trump::Suit(Suit::Diamonds));
    }

    #[test]
    fn no_trump_is_called_on_the_best_cards_of_several_suits() {
        let options = Options { no_trump_calls: true, ..Options::default() };
        assert_eq!(name_trump(hand("2H 3H 2D 9D 9C"), options), Trump::None(NoTrump::Naras));
        assert_eq!(name_trump(hand("2H 3H 2D 9D 9C"), Options::default()), Trump::Suit(Suit::Diamonds));
    }

    #[test]
    fn it_does_not_trump_its_partners_winner() {
        assert_eq!(choice("AH 3H", "2S 9S 4C"), card("4C"));
        assert_eq!(choice("3H 9H 5H", "2S 9S 4C"), card("4C"));
    }

    #[test]
    fn it_trumps_an_opponents_winner_cheaply() {
        assert_eq!(choice("3H 5H AH", "2S 9S 4C"), card("2S"));
    }

    #[test]
    fn it_remembers_that_the_ace_has_gone() {
        assert_eq!(choice("AH 2H 3H 4H", "KH 5H KD 2D"), card("KH"));
    }
}
