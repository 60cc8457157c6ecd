//! Release 2's normal bot, in the play of the cards. It calls trump, discards and draws as today's does.

use crate::{
    cards::{Card, CardSet, Rank, Suit},
    games::{
        Hands,
        hokm::{Board, Trump, View},
    },
    seating::{Seat, SeatSet, Sides},
};

/// `None` before the first lead, and under a call of no trump.
pub fn choose(view: &View) -> Option<Card> {
    let mut board = view.board.filter(|board| matches!(board.trump, Trump::Suit(_)))?;
    board.gone |= (CardSet::DECK - view.pack) | view.thrown;
    let reading = Reading::of(view, &board);
    match view.sides.players() {
        4 => Player::<4>::play(&board, &reading, view.hand),
        3 => Player::<3>::play(&board, &reading, view.hand),
        _ => Player::<2>::play(&board, &reading, view.hand),
    }
}

/// The cards that each seat probably lacks.
#[derive(Default)]
struct Reading {
    lacks: Hands,
    misread: SeatSet,
}

impl Reading {
    fn of(view: &View, board: &Board) -> Self {
        let (mut past, mut reading) = (Board::new(board.trump, view.hakem, view.sides), Self::default());
        for (player, card) in view.tricks.iter().chain([&board.trick]).flat_map(|trick| trick.plays()) {
            if past.trick.is_complete() {
                past.settle(player);
            }
            reading.note(&past, card);
            past.play(card);
        }
        reading
    }

    fn lacks(&self, seat: Seat) -> CardSet {
        if self.misread.contains(seat) { CardSet::EMPTY } else { self.lacks[seat] }
    }

    /// Nobody loses with a higher card than they must, or wins with one; and after second hand, nobody leaves an
    /// opponent a trick that they could take.
    fn note(&mut self, board: &Board, card: Card) {
        let (trick, sides, seat) = (&board.trick, board.sides(), board.trick.turn());
        if self.lacks[seat].contains(card) {
            self.misread = self.misread.union(seat.into());
        }
        let Some(((winner, best), led)) = trick.winning().zip(trick.led()) else { return };
        let (is_last, follows) = (trick.played() + 1 == sides.players(), card.suit() == led);
        let beating = board.trump.beating(best);
        let lower = CardSet::suit(card.suit()) - CardSet::above(card);
        self.lacks[seat] |= if beating.contains(card) {
            if is_last || !follows { lower & beating } else { CardSet::EMPTY }
        } else if sides.partner(seat) == Some(winner) || trick.played() == 1 && !is_last {
            lower
        } else {
            lower | if follows { beating.of_suit(led) } else { beating }
        };
    }
}

/// The cards that a discard comes from: no trump, ace or king while there is anything else.
fn spare(hand: CardSet, trumps: CardSet) -> CardSet {
    ((hand - trumps) & CardSet::ranks(2..=12)).or(hand - trumps).or(hand)
}

/// Whether the third of four is to play, and `best` is below a ten.
fn is_third_over_small_card(board: &Board, best: Card) -> bool {
    board.sides().players() == 4 && board.trick.played() == 2 && best.rank() < Rank::TEN
}

/// Of one card from each suit, that with the most points. Both are packed into one number, to be compared without a branch.
#[inline(always)]
fn best_of(offer: impl Fn(Suit) -> Option<(Card, i32)>) -> Option<(Card, i32)> {
    let mut best = None;
    for suit in Suit::ALL {
        best = best.max(offer(suit).map(|(card, points)| points << 8 | i32::from(u8::from(card))));
    }
    best.and_then(|best| Some((Card::try_from(best as u8).ok()?, best >> 8)))
}

fn lengths(cards: CardSet) -> [i32; 4] {
    Suit::ALL.map(|suit| cards.of_suit(suit).len() as i32)
}

fn when(condition: bool, points: i32) -> i32 {
    points * i32::from(condition)
}

/// Whether none of `rivals` is a higher card of its suit.
fn is_master(card: Card, rivals: CardSet) -> bool {
    (rivals & CardSet::above(card)).is_empty()
}

/// The lowest of `cards` that does as well against `rivals` as `top` would.
fn lowest_equal(top: Card, cards: CardSet, rivals: CardSet) -> Option<Card> {
    let next_down = (rivals.of_suit(top.suit()) - CardSet::above(top)).last();
    (cards & next_down.map_or(CardSet::suit(top.suit()), CardSet::above)).first()
}

struct Player<'a, const PLAYERS: usize> {
    board: &'a Board,
    seat: Seat,
    hand: CardSet,
    trumps: CardSet,
    /// The cards that may be in other hands.
    unseen: CardSet,
    /// Of those, the ones that these seats may hold. With two players, `next` and `previous` are the same opponent.
    next: CardSet,
    partner: CardSet,
    previous: CardSet,
}

impl<const PLAYERS: usize> Player<'_, PLAYERS> {
    fn play(board: &Board, reading: &Reading, hand: CardSet) -> Option<Card> {
        let trick = &board.trick;
        let playable = trick.playable(hand);
        if playable.first() == playable.last() {
            return playable.first();
        }
        let (seat, unseen) = (trick.leader().after::<PLAYERS>(trick.played()), CardSet::DECK - board.gone - hand);
        let may_hold = |other: Seat| unseen - board.lacks[other] - reading.lacks(other);
        let player = Player::<PLAYERS> {
            board,
            seat,
            hand,
            trumps: board.trump.cards(),
            unseen,
            next: may_hold(seat.after::<PLAYERS>(1)),
            partner: Sides::new(PLAYERS).partner(seat).map_or(CardSet::EMPTY, may_hold),
            previous: may_hold(seat.after::<PLAYERS>(PLAYERS - 1)),
        };
        let Some(((winner, best), led)) = trick.winning().zip(trick.led()) else { return player.lead() };
        let is_ours = Some(winner) == Sides::new(PLAYERS).partner(seat);
        if hand.of_suit(led).is_empty() {
            player.ruff_or_discard(led, best, is_ours)
        } else {
            player.follow(led, best, is_ours)
        }
    }

    /// Whether a seat that may hold only `cards` is out of `suit`, and may have a trump.
    fn ruffs(&self, cards: CardSet, suit: Suit) -> bool {
        cards.of_suit(suit).is_empty() & !(cards & self.trumps).is_empty()
    }

    /// What the next player may hold, unless we play last.
    fn to_come(&self) -> CardSet {
        if self.board.trick.played() == PLAYERS - 1 { CardSet::EMPTY } else { self.next }
    }

    fn is_second_hand(&self) -> bool {
        PLAYERS > 2 && self.board.trick.played() == 1
    }

    /// From each suit it would lead a master, or else its lowest card.
    fn lead(&self) -> Option<Card> {
        let (rivals, tricks) = (self.next | self.previous, self.board.tricks);
        let (lengths, unseen_lengths) = (lengths(self.hand), lengths(self.unseen));
        let (our_trumps, their_trumps) = ((self.hand & self.trumps).len() as i32, (rivals & self.trumps).len() as i32);
        let their_tricks = tricks[Sides::new(PLAYERS).of(self.seat.after::<PLAYERS>(1))];
        let (is_nearly_over, is_alone) = (their_tricks >= 5 || tricks.0.iter().any(|&won| won >= 6), PLAYERS < 4);

        let lead_from = |suit: Suit| {
            let (cards, length) = (self.hand.of_suit(suit), lengths[suit as usize]);
            let (top, higher) = cards.last().map(|top| (top, rivals & CardSet::above(top)))?;
            let card = if higher.is_empty() { lowest_equal(top, cards, rivals) } else { cards.first() }?;
            let (partner_ruffs, last_hand_ruffs) = (self.ruffs(self.partner, suit), self.ruffs(self.previous, suit));
            let points = match (CardSet::suit(suit) == self.trumps, higher.is_empty()) {
                // Drawing trumps wants length; at the end, a sure trick comes first.
                (true, true) => {
                    24 * our_trumps - 22 * their_trumps + when(card != top, 117) + when(is_nearly_over, 169)
                        - when(their_trumps == 0, 79)
                        - when(is_alone, 13)
                }
                (true, false) => 39 * our_trumps - 14 * their_trumps - 75 - when(is_alone, 49),
                // A master is cashed while it will not be trumped, and sooner if it leaves another, or a void.
                (false, true) => {
                    let shortage = (4 - unseen_lengths[suit as usize]).max(0);
                    77 - 29 * our_trumps + when(card != top, 80) + when(length == 1, 49) + when(is_alone, 36)
                        - when(our_trumps > 0, 11 * length)
                        - when(their_trumps > 0, 19 * shortage)
                        + when(partner_ruffs, 50)
                        - when(last_hand_ruffs, 92)
                }
                // A low card plays for a ruff, or to set up a king or a long suit.
                (false, false) => {
                    let shape = if our_trumps > 0 { when(length == 1, 48) } else { 19 * length.min(5) };
                    shape + 2 * their_trumps - 14 * our_trumps
                        + when(higher.first() == higher.last(), 23)
                        + when(partner_ruffs, 91)
                        - when(last_hand_ruffs, 133)
                        - when(self.ruffs(self.next, suit), 40)
                }
            };
            Some((card, points))
        };
        best_of(lead_from).map(|(card, _)| card)
    }

    /// Second hand plays low unless it is sure of the trick. Third hand plays high, over its partner too if that
    /// shuts out two cards, or one if the best so far is small.
    fn follow(&self, led: Suit, best: Card, is_ours: bool) -> Option<Card> {
        // Third hand does not leave the trick to a small card on the strength of a reading.
        let is_cheap = is_third_over_small_card(self.board, best);
        let to_come =
            if is_cheap { self.unseen - self.board.lacks[self.seat.after::<PLAYERS>(1)] } else { self.to_come() };
        let cards = self.hand.of_suit(led);
        let winners = cards & self.board.trump.beating(best);
        let Some(top) = winners.last() else { return cards.first() };
        if self.ruffs(to_come, led) {
            return if is_ours || self.is_second_hand() { cards.first() } else { winners.first() };
        }
        let shut_out = (to_come & CardSet::above(best)) - CardSet::above(top);
        let contests = match (is_ours, is_master(top, to_come)) {
            (true, true) => !shut_out.is_empty(),
            (true, false) => shut_out.len() >= if is_cheap { 1 } else { 2 },
            (false, is_sure) => is_sure || !self.is_second_hand(),
        };
        if contests { lowest_equal(top, winners, to_come) } else { cards.first() }
    }

    fn ruff_or_discard(&self, led: Suit, best: Card, is_ours: bool) -> Option<Card> {
        let discard = || self.discard().map(|(card, _)| card);
        let Some(trump) = (self.hand & self.trumps & self.board.trump.beating(best)).first() else {
            return discard();
        };
        if is_ours && is_master(best, self.to_come().of_suit(led)) {
            return discard();
        }
        if is_ours || PLAYERS < 4 || !self.is_second_hand() {
            return Some(trump);
        }
        // Second hand saves its trump if its partner may take the trick, or the next player may trump higher.
        let ruffing = 37 + 16 * self.unseen.of_suit(led).len() as i32
            - when(!is_master(best, self.partner), 104)
            - when(self.ruffs(self.partner, led), 117)
            - when(self.ruffs(self.next, led), 79);
        self.discard().map(|(card, points)| if points > ruffing { card } else { trump })
    }

    /// A low card, from a short suit if we have trumps to use once it is gone, and neither a master nor an honour's guard.
    fn discard(&self) -> Option<(Card, i32)> {
        let (rivals, lengths, has_trumps) =
            (self.next | self.previous, lengths(self.hand), !(self.hand & self.trumps).is_empty());
        let points = |card: Card| {
            let (suit, length) = (card.suit(), lengths[card.suit() as usize]);
            let higher = self.hand.of_suit(suit).last().map_or(0, |top| (rivals & CardSet::above(top)).len() as i32);
            6 * (6 - i32::from(card.rank().number()))
                + when(has_trumps, 28 * (2 - length))
                + when(self.ruffs(self.previous, suit), 32)
                - when(is_master(card, rivals), 56)
                - when((1..=2).contains(&higher) && length == higher + 1, 50)
        };
        let cards = spare(self.hand, self.trumps);
        best_of(|suit| cards.of_suit(suit).first().map(|card| (card, points(card))))
    }
}
