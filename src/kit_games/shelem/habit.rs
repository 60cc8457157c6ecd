//! How a steady player bids, discards and plays.

use super::*;

pub fn choose(view: &View, moves: &Moves) -> Option<Move> {
    let hand = view.mine(HAND);
    Some(match view.stage() {
        BIDDING => call(view, hand),
        DISCARDING => Move::new(DISCARD).with(least_useful(hand)?),
        _ => Move::new(PLAY).with(card(view, moves.cards())?),
    })
}

/// How good a suit would be as trump.
fn strength(cards: Cards) -> i32 {
    let honour = |rank: Rank, worth: i32| if cards.has(rank) { worth } else { 0 };
    7 * cards.len() as i32 + honour(Rank::ACE, 4) + honour(Rank::KING, 3) + honour(Rank::QUEEN, 2)
}

fn best_suit(hand: Cards) -> Suit {
    Suit::ALL.into_iter().max_by_key(|&suit| strength(hand.only(suit))).unwrap_or(Suit::Spades)
}

/// It raises by the least that it can, and never over its partner.
fn call(view: &View, hand: Cards) -> Move {
    let honours = 8 * hand.only(Rank::ACE).len() + 3 * hand.only(Rank::KING).len();
    let limit = 62 + strength(hand.only(best_suit(hand))) + honours as i32;
    let partner_leads = view.get(DECLARER).is_some_and(|declarer| view.are_partners(declarer, view.me()));
    match lowest_bid(view) {
        bid if bid <= limit.min(ALL_THE_POINTS) && !partner_leads => Move::new(BID).choosing(bid),
        _ => Move::new(PASS),
    }
}

/// It empties a short side suit, and banks the tens and fives that it might lose.
fn least_useful(hand: Cards) -> Option<Card> {
    let side_cards = hand.except(best_suit(hand)).except(Rank::ACE).or(hand);
    let usefulness = |card: Card| {
        let suit = hand.only(card.suit());
        let as_winner = if card.rank() == Rank::KING { if suit.has(Rank::ACE) { 30 } else { 8 } } else { 0 };
        4 * suit.len() as i32 + as_winner + i32::from(card.rank().number()) / 4 - points_of(card.into())
    };
    side_cards.iter().min_by_key(|&card| usefulness(card))
}

fn card(view: &View, cards: Cards) -> Option<Card> {
    let (trump, unseen) = (view.get(TRUMP), view.unseen());
    let trumps = cards.only(trump.unwrap_or_else(|| best_suit(cards)));
    let counters = cards.only(Rank::TEN) + cards.only(Rank::FIVE);
    let is_master = |card: Card| unseen.above(card).is_empty();
    let usual = || tricks::try_to_win(view, TRICK, trump, cards);

    let Some((leader, best)) = tricks::winning(view, TRICK, trump) else {
        // The declarer draws the others' trumps, but not at the cost of having none left for the side suits.
        let theirs = trumps.highest().map_or(0, |card| unseen.only(card.suit()).len());
        let can_afford = trumps.highest().is_some_and(is_master) || trumps.len() * 2 > theirs + 3;
        let is_drawing = view.get(DECLARER) == Some(view.me()) && theirs > 0 && can_afford;
        let draw = || trumps.highest().filter(|&card| is_master(card)).or(trumps.except(counters).or(trumps).lowest());
        return if is_drawing || trump.is_none() { draw() } else { usual() };
    };
    let is_settled = view.count(TRICK) == 3 || is_master(best) || Some(best.suit()) != tricks::led(view, TRICK);
    if view.are_partners(leader, view.me()) && is_settled {
        return counters.except(trumps).highest().or_else(usual);
    }
    // A trick that is lost gets no counters, though a five goes before a master does.
    let winner = usual().filter(|&card| tricks::beats(card, best, trump));
    let spare = cards.except(trumps).except(Rank::TEN).filter(|card| !is_master(card));
    let worthless = cards.except(counters);
    winner.or(spare.except(counters).or(spare).or(worthless.except(trumps)).or(worthless).or(cards).lowest())
}
