//! Follies in Hokm.

use super::Folly;
use crate::{
    cards::{Card, CardSet, Rank},
    games::{
        Hands,
        hokm::{Board, Move, Trump, View},
    },
    seating::Seat,
};

pub fn folly(view: &View, play: Move) -> Option<Folly> {
    let (Move::PlayCard(card), Some(board)) = (play, view.board) else { return None };
    if view.hand.len() == 2 && !is_certain(view, &board, card) {
        let other = (board.trick.playable(view.hand) - card.into()).first();
        if other.is_some_and(|other| is_certain(view, &board, other)) {
            return Some(Folly::CertainWinLost);
        }
    }
    match (view.sides.players(), board.trick.played()) {
        (4, 0) => in_leading(view, &board, card),
        (4, 3) => in_playing_last(view, &board, card).or_else(|| in_losing(view, card)),
        _ => in_losing(view, card),
    }
}

fn in_leading(view: &View, board: &Board, card: Card) -> Option<Folly> {
    let (trumps, seat) = (board.trump.cards(), board.trick.turn());
    let unseen = trumps - board.gone - view.hand;
    let only_partner_follows = [1, 3].iter().all(|&steps| board.lacks[view.sides.after(seat, steps)].contains(card));
    let top_trumps = (view.hand & CardSet::above(unseen.last()?)).len() as u8;
    let has_a_choice = !(view.hand - trumps).is_empty() && board.tricks[view.sides.of(seat)] + top_trumps < 7;
    (trumps.contains(card) && only_partner_follows && has_a_choice).then_some(Folly::PartnersTrumpsDrawn)
}

fn in_playing_last(view: &View, board: &Board, card: Card) -> Option<Folly> {
    let (trick, trumps) = (board.trick, board.trump.cards());
    let (playable, (winner, best)) = (trick.playable(view.hand), trick.winning()?);
    let winners = playable & board.trump.beating(best);
    if view.sides.partner(trick.turn()) == Some(winner) {
        return (trumps.contains(card) && !(playable - trumps).is_empty()).then_some(Folly::PartnersTrickTrumped);
    }
    let follows = Some(card.suit()) == trick.led();
    (!winners.is_empty() && !winners.contains(card)).then_some(if follows {
        Folly::TrickDucked
    } else {
        Folly::TrickNotTrumped
    })
}

fn in_losing(view: &View, card: Card) -> Option<Folly> {
    let Board { trick, trump: trump @ Trump::Suit(trumps), lacks, .. } = view.board? else { return None };
    let (led, (_, best), playable) = (trick.led()?, trick.winning()?, trick.playable(view.hand));
    let lower = playable.of_suit(card.suit()) - CardSet::above(card) - card.into();
    let small_discards = (playable - trump.cards()) & CardSet::ranks(2..=12);
    let is_third = view.sides.players() == 4 && trick.played() == 2;
    let last_may_follow = lacks[view.sides.after(trick.turn(), 1)].of_suit(led).is_empty();
    let has_honour = !(playable.of_suit(led) & CardSet::ranks(12..=14)).is_empty();

    if trump.beating(best).contains(card) {
        None
    } else if card.suit() == trumps && !(playable - trump.cards()).is_empty() {
        Some(Folly::Undertrumped)
    } else if card.rank() >= Rank::KING && !(lower | small_discards).is_empty() {
        Some(Folly::HonourThrown)
    } else {
        let unseen = CardSet::DECK - view.board?.gone - view.hand;
        let is_beatable = best.suit() == led && best.rank() < Rank::TEN && !(unseen & CardSet::above(best)).is_empty();
        (is_third && last_may_follow && is_beatable && has_honour).then_some(Folly::ThirdHandLow)
    }
}

/// Whether `card` wins the hand, however the unseen cards lie and whatever anybody else plays.
fn is_certain(view: &View, board: &Board, card: Card) -> bool {
    let (me, mut board, mut hands) = (board.trick.turn(), *board, Hands::default());
    board.play(card);
    hands[me] = view.hand - card.into();
    wins_every_deal(view, &board, hands, me, 1)
}

/// The hands from `steps` after `me` onwards are still to be filled.
fn wins_every_deal(view: &View, board: &Board, hands: Hands, me: Seat, steps: usize) -> bool {
    let seat = view.sides.after(me, steps);
    if steps == view.sides.players() {
        return wins_every_play(*board, hands, me);
    } else if hands[seat].len() == view.hand_sizes[seat] {
        return wins_every_deal(view, board, hands, me, steps + 1);
    }
    let unseen = hands.0.into_iter().fold(view.pack - view.thrown - board.gone, |unseen, hand| unseen - hand);
    (unseen - board.lacks[seat]).into_iter().filter(|&card| Some(card) > hands[seat].last()).all(|card| {
        let mut hands = hands;
        hands[seat] |= card.into();
        wins_every_deal(view, board, hands, me, steps)
    })
}

fn wins_every_play(mut board: Board, hands: Hands, me: Seat) -> bool {
    if let Some((winner, _)) = board.trick.winning().filter(|_| board.trick.is_complete()) {
        board.settle(winner);
    }
    if let Some(winners) = board.winners(false) {
        return winners == board.sides().of(me);
    }
    board.trick.playable(hands[board.trick.turn()]).into_iter().all(|card| {
        let (mut board, mut hands) = (board, hands);
        hands[board.trick.turn()] -= card.into();
        board.play(card);
        wins_every_play(board, hands, me)
    })
}
