//! Games that nobody would play, which between them use all that the kit offers.

pub use self::{beg::Beg, sets::Sets, snap::Snap};

/// Two decks and jokers; sides or none; drawing from either pile; moves with several cards; a card buried unseen; a reshuffle.
pub mod sets {
    use std::ops::RangeInclusive;

    use croupier::kit::*;

    layout! {
        words: DRAWING, LAYING, DRAW, TAKE, LAY, BURY, OUT, ALONE, PARTNERS;

        HAND: Each<Pile> = Pile::hand().seen_by_owner().for_each_seat();
        DISCARDS: Pile = Pile::stack().top_card_up();
        BURIED: Pile = Pile::stack();
        TURNS: Tally<i32> = Tally::for_the_round();
        LAST_RANK: Tally<Option<Rank>> = Tally::for_the_game();
        SEATING: Setting<Word> = Setting::one_of(&[ALONE, PARTNERS], "Whether every other seat is a partner.");
    }

    pub struct Sets;

    impl Game for Sets {
        const NAME: &str = "sets";
        const PLAYERS: RangeInclusive<usize> = 2..=6;
        const LAYOUT: &[Part] = LAYOUT;

        fn sides(board: &Board) -> usize {
            if board.option(SEATING) == PARTNERS { 2 } else { board.players() }
        }

        fn pack(_: &Board) -> Cards {
            Cards::DECK + Cards::DECK + Cards::jokers(4)
        }

        fn deal(table: &mut Table) {
            table.deal(HAND, 96 / table.players());
            table.move_top(STOCK, DISCARDS, 1);
            table.set_stage(DRAWING);
            table.give_turn(table.next(table.dealer()));
        }

        fn moves(view: &View) -> Moves {
            let hand = view.mine(HAND);
            if view.stage() == DRAWING {
                return Moves::from(Move::new(DRAW)).and(view.top(DISCARDS).map(|top| Move::new(TAKE).with(top)));
            }
            Moves::one_card(BURY, hand).and(hand.iter().map(|card| Move::new(LAY).with(hand.only(card.rank()))))
        }

        fn play(table: &mut Table, seat: Seat, play: Move) {
            let hand = HAND.of(seat);
            match play.action() {
                DRAW if table.count(STOCK) == 0 => {
                    table.move_all(DISCARDS, STOCK);
                    table.move_all(BURIED, STOCK);
                    table.shuffle(STOCK);
                    table.move_top(STOCK, hand, 1);
                }
                DRAW => table.move_top(STOCK, hand, 1),
                TAKE => table.move_top(DISCARDS, hand, 1),
                BURY => table.move_cards(hand, BURIED, play.cards()),
                _ => {
                    table.move_cards(hand, DISCARDS, play.cards());
                    table.set(LAST_RANK, Some(play.card().rank()));
                }
            }
            if table.stage() == DRAWING {
                return table.set_stage(LAYING);
            }
            table.add(TURNS, 1);
            table.set_stage(DRAWING);
            table.give_turn(table.next(seat));
            if table.count(hand) == 0 || table.get(TURNS) == 40 {
                table.seats().for_each(|each| table.score(each, OUT, -(table.count(HAND.of(each)) as i32)));
                table.end_round();
            }
        }

        fn is_over(_: &Board, totals: Totals) -> bool {
            totals.rounds == 2
        }
    }
}

/// A short pack; a deal that grows with the round; moves made at once and out of turn; cards shown and told.
pub mod snap {
    use std::ops::RangeInclusive;

    use croupier::kit::*;

    layout! {
        words: CHOOSING, RACING, CHOOSE, SNAP, WAIT, SNAPS;

        HAND: Each<Pile> = Pile::hand().seen_by_owner().for_each_seat();
        CHOSEN: Each<Pile> = Pile::row().seen_by_owner().for_each_seat();
        GONE: Pile = Pile::heap();
        WON: Each<Tally<i32>> = Tally::for_the_round().for_each_seat();
    }

    pub struct Snap;

    impl Game for Snap {
        const NAME: &str = "snap";
        const PLAYERS: RangeInclusive<usize> = 2..=6;
        const LAYOUT: &[Part] = LAYOUT;

        fn pack(_: &Board) -> Cards {
            Cards::DECK.filter(|card| card.rank() >= Rank::NINE)
        }

        fn deal(table: &mut Table) {
            table.deal(HAND, table.round() + 1);
            table.set_stage(CHOOSING);
            table.give_turn_to_all(table.seats());
        }

        fn moves(view: &View) -> Moves {
            match view.stage() {
                CHOOSING => Moves::one_card(CHOOSE, view.mine(HAND)),
                _ => Moves::from(Move::new(WAIT)).and(Move::new(SNAP).choosing(view.next(view.me()))),
            }
        }

        fn play(table: &mut Table, seat: Seat, play: Move) {
            if play.action() == CHOOSE {
                table.move_cards(HAND.of(seat), CHOSEN.of(seat), play.card());
                if table.finish_turn(seat) {
                    for each in table.seats() {
                        table.show(CHOSEN.of(each));
                    }
                    table.set_stage(RACING);
                    table.give_turn_to_all(table.seats());
                }
                return;
            }
            if let Some(victim) = play.choice() {
                table.show_to(seat, HAND.of(victim));
                let has_an_ace = table.tell(HAND.of(seat), Rank::ACE);
                table.add(WON.of(seat), 1 + i32::from(has_an_ace));
            } else if !table.finish_turn(seat) {
                return;
            }
            table.seats().for_each(|each| table.move_all(CHOSEN.of(each), GONE));
            table.set_stage(CHOOSING);
            table.give_turn_to_all(table.seats());
            if table.count(HAND.of(seat)) == 0 {
                table.seats().for_each(|each| table.score(each, SNAPS, table.get(WON.of(each))));
                table.end_round();
            }
        }

        fn is_over(_: &Board, totals: Totals) -> bool {
            totals.rounds == 3
        }
    }
}

/// A move with two choices, which only somebody who holds the suit may make; and a showing that answers a question.
pub mod beg {
    use std::ops::RangeInclusive;

    use croupier::kit::*;

    layout! {
        words: BEG, HELD;

        HAND: Each<Pile> = Pile::hand().seen_by_owner().for_each_seat();
    }

    pub struct Beg;

    impl Game for Beg {
        const NAME: &str = "beg";
        const PLAYERS: RangeInclusive<usize> = 3..=6;
        const LAYOUT: &[Part] = LAYOUT;

        fn deal(table: &mut Table) {
            table.deal(HAND, 2);
            table.give_turn(table.next(table.dealer()));
        }

        fn moves(view: &View) -> Moves {
            let of = |other: Seat| {
                view.mine(HAND).iter().map(move |card| Move::new(BEG).choosing(other).choosing(card.suit()))
            };
            view.others(view.me()).flat_map(of).collect()
        }

        fn play(table: &mut Table, seat: Seat, play: Move) {
            let (Some(other), Some(suit)) = (play.choice::<Seat>(), play.choice::<Suit>()) else { unreachable!() };
            let held = table.show_only(HAND.of(other), suit);
            table.give_turn(table.next(seat));
            if seat == table.dealer() {
                table.score(seat, HELD, held.len() as i32);
                table.end_round();
            }
        }

        fn is_over(_: &Board, totals: Totals) -> bool {
            totals.rounds == 3
        }
    }
}
