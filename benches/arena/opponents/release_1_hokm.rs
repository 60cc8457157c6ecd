//! Release 1's normal Hokm bot, for four. Its choices never change, so that later bots can be measured against it.

use crate::{
    cards::{Card, CardSet, Suit},
    games::hokm::{Board, Move, Trump, View},
    seating::Seat,
};

const SEATS: usize = 4;

pub fn choose(view: &View) -> Option<Move> {
    match view.board {
        None => Some(Move::SelectTrump(Trump::Suit(name_trump(view.hand)))),
        Some(board) => play(&board, view.hand).map(Move::PlayCard),
    }
}

/// The longest suit; among equals the strongest. Top cards can make up for one card of length.
fn name_trump(hand: CardSet) -> Suit {
    let worth = |&suit: &Suit| hand.of_suit(suit).into_iter().map(|card| 12 + card.rank().number()).sum::<u8>();
    Suit::ALL.into_iter().max_by_key(worth).unwrap_or(Suit::Spades)
}

/// The card that the seat to move plays from `hand`.
pub fn play(board: &Board, hand: CardSet) -> Option<Card> {
    let Trump::Suit(trump) = board.trump else { return None };
    let player = Player { board, trump, hand, seat: board.trick.turn(), unseen: CardSet::DECK - board.gone - hand };
    match board.trick.winning() {
        None => player.lead(),
        Some((winner, best)) => player.follow(winner, best),
    }
}

struct Player<'a> {
    board: &'a Board,
    trump: Suit,
    seat: Seat,
    hand: CardSet,
    /// The cards in the other three hands.
    unseen: CardSet,
}

// Steps round the table, which in Hokm is anticlockwise.
const LEFT: usize = 3;
const PARTNER: usize = 2;
const RIGHT: usize = 1;

impl Player<'_> {
    /// What the seat `steps` further round may still hold.
    fn may_hold(&self, steps: usize) -> CardSet {
        self.unseen - self.board.lacks[self.seat.after::<SEATS>(steps)]
    }

    /// Whether that seat is known to be out of `suit`, and may still hold a trump.
    fn ruffs(&self, steps: usize, suit: Suit) -> bool {
        let cards = self.may_hold(steps);
        cards.of_suit(suit).is_empty() && !cards.of_suit(self.trump).is_empty()
    }

    /// Our cards of `suit` that nothing in `rivals` outranks.
    fn masters(&self, suit: Suit, rivals: CardSet) -> CardSet {
        rivals.of_suit(suit).last().map_or(CardSet::suit(suit), CardSet::above) & self.hand
    }

    fn lead(&self) -> Option<Card> {
        let trump = self.trump;
        let opponents = self.may_hold(RIGHT) | self.may_hold(LEFT);
        let (mut safe, mut masters, mut for_partner) = (CardSet::EMPTY, CardSet::EMPTY, CardSet::EMPTY);
        for suit in Suit::ALL {
            if suit != trump && !self.ruffs(RIGHT, suit) && !self.ruffs(LEFT, suit) {
                safe |= self.hand.of_suit(suit);
                masters |= self.masters(suit, opponents);
                if self.ruffs(PARTNER, suit) {
                    for_partner |= self.hand.of_suit(suit);
                }
            }
        }
        // Draw trumps while we have the top one and the length, so that our other winners stand up.
        let (ours, theirs) = (self.hand.of_suit(trump), opponents.of_suit(trump));
        let draws = !theirs.is_empty() && 2 * ours.len() >= theirs.len();
        let top_trumps = if draws { self.masters(trump, opponents) } else { CardSet::EMPTY };
        let winners = top_trumps.or(masters).or(for_partner);
        winners.lowest().or_else(|| self.least_missed(safe.or(self.hand - ours).or(self.hand)))
    }

    fn follow(&self, winner: Seat, best: Card) -> Option<Card> {
        let (trick, trump) = (self.board.trick, self.trump);
        let led = trick.led()?;
        let playable = trick.playable(self.hand);
        let winners = playable & self.board.trump.beating(best);
        let last = trick.played() == SEATS - 1;
        let follows = !playable.of_suit(led).is_empty();
        // The winners that the next opponent cannot top in the suit led.
        let to_come = if last { CardSet::EMPTY } else { self.may_hold(RIGHT) };
        let sure = winners & self.masters(led, to_come);
        let doomed = !last && led != trump && self.ruffs(RIGHT, led);

        let take = if winner == self.seat.after::<SEATS>(PARTNER) {
            let threatened = !(to_come.of_suit(led) & self.board.trump.beating(best)).is_empty();
            if threatened && !doomed { sure.first() } else { None }
        } else if !follows || doomed {
            winners.first()
        } else if trick.played() == 2 {
            // Third hand plays high.
            sure.first().or(winners.last())
        } else {
            sure.first()
        };
        take.or_else(|| self.least_missed((playable - CardSet::suit(trump)).or(playable)))
    }

    /// A low card, from a short suit if we have trumps to use once it is gone, and not a master.
    fn least_missed(&self, cards: CardSet) -> Option<Card> {
        let length_cost = if self.hand.of_suit(self.trump).is_empty() { 0 } else { 3 };
        let lowest = Suit::ALL.into_iter().filter_map(|suit| cards.of_suit(suit).first());
        lowest.min_by_key(|&card| {
            let master = (self.unseen & CardSet::above(card)).is_empty();
            usize::from(card.rank().number())
                + length_cost * self.hand.of_suit(card.suit()).len()
                + 30 * usize::from(master)
        })
    }
}
