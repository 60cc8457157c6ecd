//! Crazy Eights: match the top card by suit or rank, and be the first to have none left.

use std::ops::RangeInclusive;

use croupier::kit::*;

layout! {
    words: PLAY, DRAW, PASS, CARDS_LEFT;

    HAND: Each<Pile> = Pile::hand().seen_by_owner().for_each_seat();
    DISCARDS: Pile = Pile::stack().top_card_up();
    /// The suit to follow: the top card's, or the one that an eight has named.
    SUIT: Tally<Option<Suit>> = Tally::for_the_round();
    TARGET_POINTS: Setting<i32> = Setting::number(100, 1..=1_000, "The first to score this many points wins.");
}

pub struct CrazyEights;

impl Game for CrazyEights {
    const NAME: &str = "crazy_eights";
    const PLAYERS: RangeInclusive<usize> = 2..=5;
    const LAYOUT: &[Part] = LAYOUT;

    fn deal(table: &mut Table) {
        table.deal(HAND, if table.players() == 2 { 7 } else { 5 });
        table.move_top(STOCK, DISCARDS, 1);
        table.set(SUIT, table.top(DISCARDS).map(Card::suit));
        table.give_turn(table.next(table.dealer()));
    }

    fn moves(view: &View) -> Moves {
        let (hand, rank, suit) = (view.mine(HAND), view.top(DISCARDS).map(Card::rank), view.get(SUIT));
        let matches = hand.except(Rank::EIGHT).filter(|card| Some(card.rank()) == rank || Some(card.suit()) == suit);
        let name_a_suit = |eight: Card| Suit::ALL.map(|suit| Move::new(PLAY).with(eight).choosing(suit));
        let plays = Moves::one_card(PLAY, matches).and(hand.only(Rank::EIGHT).iter().flat_map(name_a_suit));
        if !plays.is_empty() {
            return plays;
        }
        let can_draw = view.count(STOCK) > 0 || view.count(DISCARDS) > 1;
        Move::new(if can_draw { DRAW } else { PASS }).into()
    }

    fn play(table: &mut Table, seat: Seat, play: Move) {
        match play.action() {
            DRAW => draw(table, seat),
            PASS => table.give_turn(table.next(seat)),
            _ => discard(table, seat, play.card(), play.choice()),
        }
    }

    fn is_over(board: &Board, totals: Totals) -> bool {
        totals.best >= board.option(TARGET_POINTS)
    }
}

/// The turn goes on, until the player can play.
fn draw(table: &mut Table, seat: Seat) {
    if let (0, Some(top)) = (table.count(STOCK), table.top(DISCARDS)) {
        table.move_cards(DISCARDS, STOCK, table.cards(DISCARDS) - top);
        table.shuffle(STOCK);
    }
    table.move_top(STOCK, HAND.of(seat), 1);
}

fn discard(table: &mut Table, seat: Seat, card: Card, named: Option<Suit>) {
    table.move_cards(HAND.of(seat), DISCARDS, card);
    table.set(SUIT, named.or(Some(card.suit())));
    if table.count(HAND.of(seat)) > 0 {
        return table.give_turn(table.next(seat));
    }
    for loser in table.others(seat) {
        let left = table.show(HAND.of(loser));
        table.score(seat, CARDS_LEFT, left.iter().map(points).sum());
    }
    table.end_round();
}

fn points(card: Card) -> i32 {
    match card.rank() {
        Rank::EIGHT => 50,
        Rank::ACE => 1,
        rank => rank.number().min(10).into(),
    }
}

#[test]
fn it_keeps_the_laws() {
    check::<CrazyEights>();
}

#[test]
fn an_eight_names_the_suit() -> Result<(), String> {
    let mut game = TestGame::new::<CrazyEights>(3, &[]);
    game.deal(&["2C 3C 4C 5C 6C", "8D 2D 3D 4D 5D", "KS 9H 2H 3H 4H"], "9C");
    game.play(1, "play 8D spades")?;
    assert_eq!(game.legal_moves(2), ["play KS"]);
    Ok(())
}
