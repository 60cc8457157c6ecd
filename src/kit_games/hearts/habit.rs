//! How a careful player gets rid of danger. It never tries to shoot the moon.

use super::*;

pub fn choose(view: &View, moves: &Moves) -> Option<Move> {
    // The jack of diamonds is worth keeping where it scores.
    let prize = if view.option(JACK_OF_DIAMONDS) { THE_JACK.into() } else { Cards::NONE };
    let cards = moves.cards().except(prize).or(moves.cards());
    if view.stage() == PASSING {
        return Some(Move::new(PASS).with(most_dangerous(cards, cards)?));
    }
    let card = match tricks::winning(view, TRICK, None) {
        None => lead(cards, view.unseen()),
        Some((_, best)) if cards.has(best.suit()) => follow(view, moves.cards(), best, prize),
        Some(_) => most_dangerous(cards, view.unseen() + view.mine(HAND).only(THE_QUEEN)),
    };
    Some(Move::new(PLAY).with(card?))
}

/// The card to be rid of first. `live` has the queen of spades if she has yet to be played.
fn most_dangerous(cards: Cards, live: Cards) -> Option<Card> {
    let is_passing = cards == live;
    let catches_the_queen = if is_passing || live.has(THE_QUEEN) { cards.above(THE_QUEEN) } else { Cards::NONE };
    // Two low hearts guard the high ones well enough for them to be kept.
    let is_guarded = is_passing && cards.below(Card::new(Rank::SEVEN, Suit::Hearts)).len() >= 2;
    let high_hearts = cards.above(Card::new(Rank::NINE, Suit::Hearts));
    let (cards, high_hearts) =
        if is_guarded { (cards.except(Suit::Hearts).or(cards), Cards::NONE) } else { (cards, high_hearts) };
    // Low spades guard against the queen.
    let others = cards.except(cards.below(THE_QUEEN)).or(cards);
    cards.only(THE_QUEEN).or(catches_the_queen).or(high_hearts).or(others).highest()
}

/// The card that is likeliest to lose the trick, and spades while that may draw the queen from somebody else.
fn lead(cards: Cards, unseen: Cards) -> Option<Card> {
    let risk = |card: Card| {
        let (above, below) = (unseen.above(card).len() as i32, unseen.below(card).len() as i32);
        let of_winning = if above == 0 { 40 } else { 24 * below / (above + below) };
        let of_the_queen = match card.suit() {
            Suit::Spades if card == THE_QUEEN => 60,
            Suit::Spades if unseen.has(THE_QUEEN) && card > THE_QUEEN => 50,
            Suit::Spades if unseen.has(THE_QUEEN) && cards.above(THE_QUEEN).is_empty() => -10,
            Suit::Spades if cards.has(THE_QUEEN) => 10,
            _ => 0,
        };
        of_winning + of_the_queen
    };
    let candidates = Suit::ALL.into_iter().filter_map(|suit| cards.only(suit).lowest());
    candidates.min_by_key(|&card| risk(card))
}

fn follow(view: &View, cards: Cards, best: Card, prize: Cards) -> Option<Card> {
    let (trick, is_last) = (view.cards(TRICK), view.count(TRICK) == 3);
    let (ducks, winners) = (cards.below(best).except(prize), cards.above(best).except(THE_QUEEN));
    let is_harmless = !trick.has(Suit::Hearts) && !trick.has(THE_QUEEN);
    let is_first_trick = view.count(HAND.of(view.me())) == 13;
    if ducks.has(THE_QUEEN) {
        Some(THE_QUEEN)
    } else if is_last && is_harmless {
        winners.only(prize).or(winners).or(ducks).or(cards).highest()
    } else if is_first_trick {
        cards.highest()
    } else if is_last {
        ducks.or(winners).or(cards).highest()
    } else {
        ducks.highest().or(winners.or(cards).lowest())
    }
}
