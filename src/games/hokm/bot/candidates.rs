//! Which cards a club player would think of playing at all.

use crate::{
    cards::{Card, CardSet, Rank, Suit},
    games::hokm::{Board, trump::higher_or_trump},
};

/// The cards that are worth a search. A lead is from the top or the bottom of a suit. A card that cannot win is the lowest of
/// its suit, or a fair discard. Third hand beats a card below ten if it can, and the last to play wins cheaply. Of cards with no
/// live one between them, only the lowest counts.
#[inline]
pub fn sensible(board: &Board, hand: CardSet) -> CardSet {
    let (trick, trumps, unseen) = (&board.trick, board.trump.cards(), CardSet::DECK - board.gone - hand);
    let Some(((_, best), led)) = trick.winning().zip(trick.led()) else {
        return lowest_of_each_suit(hand)
            | Suit::ALL.into_iter().filter_map(|suit| top(hand.of_suit(suit), unseen)).collect();
    };
    let (playable, players) = (trick.playable(hand), board.sides().players());
    let mut winners = playable & higher_or_trump(best, trumps);
    let must_contest =
        players == 4 && trick.played() == 2 && best.rank() < Rank::TEN && !winners.of_suit(led).is_empty();
    // A discard is no trump, ace or king while there is anything else.
    let spare = ((playable - trumps) & CardSet::ranks(2..=12)).or(playable - trumps).or(playable);
    let mut cards = if must_contest { CardSet::EMPTY } else { lowest_of_each_suit(spare) };
    while let Some(card) = winners.first() {
        cards |= card.into();
        let next_up = (unseen & CardSet::above(card)).first().filter(|_| trick.played() + 1 < players);
        winners = winners & next_up.map_or(CardSet::EMPTY, CardSet::above);
    }
    cards
}

/// Those of them that need no search to justify. Between two sides, the last to play takes the other side's trick, and leaves
/// its own side's alone. Nobody leads a trump that only a partner can follow, unless the top trumps will win the hand.
#[inline]
pub fn usual(board: &Board, hand: CardSet) -> CardSet {
    let (cards, trick, sides, trumps) = (sensible(board, hand), &board.trick, board.sides(), board.trump.cards());
    let seat = trick.turn();
    let unusual = match trick.winning() {
        Some((winner, best)) if sides.count() == 2 && trick.played() + 1 == sides.players() => {
            let winners = higher_or_trump(best, trumps);
            if sides.partner(seat) == Some(winner) { winners } else { cards - winners }
        }
        None if sides.players() == 4 => {
            let partners = (trumps - board.gone - hand).last().filter(|&best| {
                let top_trumps = (hand & CardSet::above(best)).len();
                [1, 3].iter().all(|&steps| board.lacks[sides.after(seat, steps)].contains(best))
                    && usize::from(board.tricks[sides.of(seat)]) + top_trumps < 7
            });
            if partners.is_some() { trumps } else { CardSet::EMPTY }
        }
        _ => CardSet::EMPTY,
    };
    (cards - unusual).or(cards)
}

/// Those of the usual cards that a bot plays at the table: it trumps as low as it can while the next player is likely to follow
/// suit. The network cares little which trump goes, so playouts are spared the trouble.
pub fn natural(board: &Board, hand: CardSet) -> CardSet {
    let (cards, trick, trumps) = (usual(board, hand), &board.trick, board.trump.cards());
    let next_may_hold = CardSet::DECK - board.gone - hand - board.lacks[board.sides().after(trick.turn(), 1)];
    let is_safe = trick.led().is_some_and(|led| hand.of_suit(led).is_empty() && next_may_hold.of_suit(led).len() >= 5);
    let ruffs = trick.winning().map_or(CardSet::EMPTY, |(_, best)| cards & trumps & higher_or_trump(best, trumps));
    ruffs.first().filter(|_| is_safe).map_or(cards, |lowest| cards - CardSet::above(lowest))
}

fn lowest_of_each_suit(cards: CardSet) -> CardSet {
    Suit::ALL.into_iter().filter_map(|suit| cards.of_suit(suit).first()).collect()
}

/// Of `cards`, which are of one suit, the lowest that does as well against `unseen` as the highest would.
fn top(cards: CardSet, unseen: CardSet) -> Option<Card> {
    let highest = cards.last()?;
    let next_down = (unseen.of_suit(highest.suit()) - CardSet::above(highest)).last();
    next_down.map_or(cards, |card| cards & CardSet::above(card)).first()
}
