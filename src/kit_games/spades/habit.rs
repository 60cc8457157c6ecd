//! How a steady player bids, makes the bid, and looks after a nil.

use super::*;

pub fn choose(view: &View, moves: &Moves) -> Option<Move> {
    if view.stage() == BIDDING {
        let bid = |tricks: i32| Move::new(BID).choosing(tricks);
        return (0..=worth(view)).rev().map(bid).find(|&bid| moves.contains(bid));
    }
    Some(Move::new(PLAY).with(card(view, moves.cards())?))
}

/// The tricks that a hand should take: its guarded honours, its long spades, and ruffs in its short suits.
fn worth(view: &View) -> i32 {
    let hand = view.mine(HAND);
    let spades = hand.only(Suit::Spades).len() as i32;
    let tenths = Suit::ALL.map(|suit| {
        let (cards, is_trump) = (hand.only(suit), suit == Suit::Spades);
        let length = cards.len() as i32;
        let honour = |rank: Rank, guards: i32, tenths: i32| {
            if cards.has(rank) && length > guards && (is_trump || length + guards < 7) { tenths } else { 0 }
        };
        let honours =
            honour(Rank::ACE, 0, 10) + honour(Rank::KING, 1, 8) + honour(Rank::QUEEN, 2, if is_trump { 7 } else { 3 });
        let ruffs = (3 - length).clamp(0, (spades - 1).max(0)) * 2;
        honours + if is_trump { (length - 3).max(0) * 8 } else { ruffs }
    });
    let is_low = |suit: Suit| hand.only(suit).lowest().is_none_or(|card| card.rank() <= Rank::SEVEN);
    let partner_is_nil = has_bid_nil(view, partner(view, view.me()));
    let can_be_nil = spades <= 3 && hand.above(Card::new(Rank::NINE, Suit::Spades)).is_empty() && !partner_is_nil;
    match tenths.iter().sum::<i32>() {
        0..=17 if can_be_nil && Suit::ALL.into_iter().all(is_low) => 0,
        tenths => ((tenths + 5) / 10).max(1),
    }
}

fn has_bid_nil(view: &View, seat: Seat) -> bool {
    let has_bid = view.seats().take_while(|&each| each != view.me()).any(|each| each == seat);
    has_bid && view.get(TRICKS_BID.of(seat)) == 0
}

fn card(view: &View, cards: Cards) -> Option<Card> {
    let (me, rival) = (view.me(), view.next(view.me()));
    let is_nil = |seat: Seat| view.get(TRICKS_BID.of(seat)) == 0 && view.get(TRICKS_TAKEN.of(seat)) == 0;
    let short_by = |seat: Seat| {
        let short = |seat: Seat| view.get(TRICKS_BID.of(seat)) - view.get(TRICKS_TAKEN.of(seat));
        short(seat) + short(partner(view, seat))
    };
    let tricks_left = view.count(HAND.of(me)) as i32;
    let may_set_rivals = short_by(rival) > 0 && short_by(rival) + 3 >= tricks_left;

    match tricks::winning(view, TRICK, TRUMP) {
        _ if is_nil(me) => duck(view, cards),
        None if is_nil(partner(view, me)) => cards.highest(),
        Some((leader, best)) if is_nil(leader) && leader == partner(view, me) => {
            cards.filter(|card| tricks::beats(card, best, TRUMP)).or(cards).lowest()
        }
        Some((leader, _)) if is_nil(leader) => duck(view, cards),
        _ if short_by(me) > 0 || may_set_rivals || is_nil(partner(view, me)) => {
            tricks::try_to_win(view, TRICK, TRUMP, cards)
        }
        _ => duck(view, cards),
    }
}

/// The highest card that loses the trick; or if all would win it, the one that is likeliest to be beaten.
fn duck(view: &View, cards: Cards) -> Option<Card> {
    let Some((_, best)) = tricks::winning(view, TRICK, TRUMP) else { return cards.lowest() };
    let losers = cards.filter(|card| !tricks::beats(card, best, TRUMP));
    losers.highest().or(if view.count(TRICK) == 3 { cards.highest() } else { cards.lowest() })
}
