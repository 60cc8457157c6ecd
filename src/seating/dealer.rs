//! The dealer chip: who holds it, how it passes, and who acts after it. Every game uses these rules.

use std::iter;

use super::{Seat, SeatSet};
use crate::cards::{Card, Rank};

/// The open seats and the chip, which lies at an open seat for as long as there is one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Seating {
    open: SeatSet,
    dealer: Seat,
    /// Open seats whose side has resigned, for good, or has forfeited, for now. They count for neither the target nor the lead.
    resigned: SeatSet,
    forfeited: SeatSet,
}

impl Seating {
    /// The host deals first.
    pub fn new(players: usize) -> Self {
        Self { open: SeatSet::first(players), dealer: Seat::HOST, resigned: SeatSet::EMPTY, forfeited: SeatSet::EMPTY }
    }

    pub fn open(self) -> SeatSet {
        self.open
    }

    /// The seats whose points count.
    pub fn contenders(self) -> SeatSet {
        self.unresigned().except(self.forfeited)
    }

    pub fn unresigned(self) -> SeatSet {
        self.open.except(self.resigned)
    }

    pub fn dealer(self) -> Seat {
        self.dealer
    }

    /// The open seat after `seat`. A lone player follows themselves.
    pub fn next(self, seat: Seat) -> Seat {
        self.open.next_after(seat).unwrap_or(seat)
    }

    /// The seat after the dealer gets the first card, acts first, and is next to deal.
    pub fn first_to_act(self) -> Seat {
        self.next(self.dealer)
    }

    /// Round and round the table, one card at a time, the dealer's last.
    pub fn dealing_order(self) -> impl Iterator<Item = Seat> {
        iter::successors(Some(self.first_to_act()), move |&seat| Some(self.next(seat)))
    }

    pub fn give_chip_to(&mut self, dealer: Seat) {
        self.dealer = dealer;
    }

    /// The chip stays with its holder; if the holder is the one leaving, it goes to the next player.
    pub fn close(&mut self, seat: Seat) {
        self.open = self.open.without(seat);
        if seat == self.dealer {
            self.dealer = self.next(seat);
        }
    }

    pub fn resign(&mut self, side: SeatSet) {
        self.resigned = self.resigned.union(side);
    }

    /// The table says this afresh after every change of seats.
    pub fn set_forfeited(&mut self, seats: SeatSet) {
        self.forfeited = seats;
    }

    /// Forgets the closed seats and numbers the rest afresh, so that a new one can come last, which it returns.
    pub fn close_ranks(&mut self) -> Option<Seat> {
        let newcomer = Seat::try_from(self.open.len() as u8).ok()?;
        let resigned = self.resigned.iter().filter_map(|seat| self.open.after_closing_ranks(seat)).collect();
        let dealer = self.open.after_closing_ranks(self.dealer).unwrap_or(Seat::HOST);
        *self = Self { open: SeatSet::first(self.open.len() + 1), dealer, resigned, forfeited: SeatSet::EMPTY };
        Some(newcomer)
    }

    /// Where `seat` stands among the players who remain.
    pub fn index_of(self, seat: Seat) -> Option<usize> {
        self.open.after_closing_ranks(seat).map(Seat::number)
    }

    /// Turns up `shuffled` round the table until an ace shows. Its player is to act first, so the
    /// seat before deals. Returns the cards turned, and that dealer.
    pub fn draw_for_dealer(self, shuffled: &[Card]) -> (Vec<(Seat, Card)>, Seat) {
        let mut turned = Vec::new();
        let mut before = self.dealer;
        for (seat, &card) in self.dealing_order().zip(shuffled) {
            turned.push((seat, card));
            if card.rank() == Rank::ACE {
                break;
            }
            before = seat;
        }
        (turned, before)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cards::notation::cards;

    fn seat(number: u8) -> Seat {
        number.try_into().unwrap()
    }

    fn dealt_by(dealer: u8, players: usize) -> Seating {
        Seating { dealer: seat(dealer), ..Seating::new(players) }
    }

    #[test]
    fn the_host_deals_and_gets_the_last_card() {
        let order: Vec<_> = Seating::new(3).dealing_order().take(6).map(Seat::number).collect();
        assert_eq!(order, [1, 2, 0, 1, 2, 0]);
    }

    #[test]
    fn a_lone_player_deals_and_acts() {
        assert_eq!(Seating::new(1).first_to_act(), Seat::HOST);
    }

    #[test]
    fn the_chip_stays_with_its_holder_when_an_earlier_seat_closes() {
        let mut seating = dealt_by(2, 4);
        seating.close(seat(0));
        assert_eq!((seating.dealer(), seating.index_of(seating.dealer())), (seat(2), Some(1)));
    }

    #[test]
    fn a_leaving_dealer_leaves_the_chip_at_that_index_or_at_the_first() {
        for (dealer, heir, index) in [(1, 2, 1), (2, 0, 0)] {
            let mut seating = dealt_by(dealer, 3);
            seating.close(seat(dealer));
            assert_eq!((seating.dealer(), seating.index_of(seating.dealer())), (seat(heir), Some(index)));
        }
    }

    #[test]
    fn the_seat_before_the_first_ace_deals() {
        for (pack, turned, dealer) in [("AS 2C", 1, 0), ("2C KD AH AS", 3, 2), ("2C 3C 4C 5C AD", 5, 0)] {
            let draw = Seating::new(4).draw_for_dealer(&cards(pack));
            assert_eq!((draw.0.len(), draw.1), (turned, seat(dealer)), "{pack}");
        }
    }
}
