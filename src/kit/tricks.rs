//! What games of tricks share. These are plain functions, which a game may call or not. Aces are high.

use super::{Board, Card, Cards, Each, Pile, Seat, Suit, Table};

/// The suit of the trick's first card; `None` if it is empty.
#[inline]
pub fn led(board: &Board, trick: Pile) -> Option<Suit> {
    board.in_order(trick).next().map(Card::suit)
}

/// The cards of `hand` that follow suit, or all of them if none does. `None` if nothing has been led.
#[inline]
pub fn following(board: &Board, trick: Pile, hand: Cards) -> Option<Cards> {
    led(board, trick).map(|suit| hand.only(suit).or(hand))
}

/// Whether `card` takes a trick from the `best` so far. Of two equal cards, the first wins.
#[inline]
pub fn beats(card: Card, best: Card, trump: Option<Suit>) -> bool {
    if card.suit() == best.suit() { card.rank() > best.rank() } else { Some(card.suit()) == trump }
}

/// Who is winning the trick so far, and with which card: the highest trump, or else the highest of the suit led.
#[inline]
pub fn winning(board: &Board, trick: Pile, trump: Option<Suit>) -> Option<(Seat, Card)> {
    board.played(trick).reduce(|best, next| if beats(next.1, best.1, trump) { next } else { best })
}

/// Where a game's tricks come from and go.
#[derive(Clone, Copy, Debug)]
pub struct Tricks {
    /// The players' hands.
    pub hand: Each<Pile>,
    /// The trick that is being played, which must be face up.
    pub trick: Pile,
    /// Where a trick goes once it is won.
    pub taken: Each<Pile>,
}

impl Tricks {
    /// Plays a card to the trick, and gives the turn on. If it is the trick's last, the winner takes the cards and has
    /// the turn, and is returned with those cards.
    #[inline]
    pub fn play(self, table: &mut Table<'_>, seat: Seat, card: Card, trump: Option<Suit>) -> Option<(Seat, Cards)> {
        table.move_cards(self.hand.of(seat), self.trick, card);
        if table.count(self.trick) < table.players() {
            table.give_turn(table.next(seat));
            return None;
        }
        let ((winner, _), cards) = (winning(table, self.trick, trump)?, table.cards(self.trick));
        table.move_all(self.trick, self.taken.of(winner));
        table.give_turn(winner);
        Some((winner, cards))
    }
}

/// A habit for a player who wants tricks. It leads a card that nothing unseen beats, or else a low one; leaves a trick
/// to a partner who has it safe; wins as cheaply as is safe; and otherwise throws its least useful card.
pub fn try_to_win(view: &super::View<'_>, trick: Pile, trump: Option<Suit>, playable: Cards) -> Option<Card> {
    let (unseen, trumps) = (view.unseen(), trump.map_or(Cards::NONE, Cards::from));
    let is_master = |card: Card| unseen.above(card).is_empty();
    let cheapest = |cards: Cards| cards.except(trumps).or(cards).lowest();
    let Some((leader, best)) = winning(view, trick, trump) else {
        // A master is likely to be trumped once few of its suit are left, unless the trumps have gone.
        let will_stand =
            |card: Card| trumps.has(card) || unseen.only(trumps).is_empty() || unseen.only(card.suit()).len() > 3;
        let masters = playable.filter(|card| is_master(card) && will_stand(card));
        return masters.except(trumps).or(masters).highest().or_else(|| cheapest(playable));
    };
    let is_last = view.count(trick) + 1 == view.players();
    let is_safe = |card: Card| is_last || is_master(card) || Some(card.suit()) != led(view, trick);
    let winners = playable.filter(|card| beats(card, best, trump));
    if winners.is_empty() || view.are_partners(leader, view.me()) && is_safe(best) {
        return cheapest(playable);
    }
    // Second hand plays low, and third hand high.
    let unsafe_choice = || if view.count(trick) == 1 { cheapest(playable) } else { winners.highest() };
    winners.filter(is_safe).lowest().or_else(unsafe_choice)
}
