//! Hearts: pass three cards, and then take as few hearts as you can, and not the queen of spades.

mod habit;

use std::ops::RangeInclusive;

use croupier::kit::{tricks::Tricks, *};

layout! {
    words: PASSING, PLAYING, PASS, PLAY, HEARTS, QUEEN, JACK, MOON;

    HAND: Each<Pile> = Pile::hand().seen_by_owner().for_each_seat();
    PASSED: Each<Pile> = Pile::hand().seen_by_owner().for_each_seat();
    TRICK: Pile = Pile::trick().face_up();
    TAKEN: Each<Pile> = Pile::heap().seen_in_passing().for_each_seat();

    /// For the hearts and the queen that a seat has taken.
    POINTS: Each<Tally<i32>> = Tally::for_the_round().for_each_seat();
    HEARTS_BROKEN: Tally<bool> = Tally::for_the_round();

    TARGET_POINTS: Setting<i32> = Setting::number(100, 1..=10_000, "The game ends once somebody has this many points.");
    JACK_OF_DIAMONDS: Setting<bool> = Setting::switch("Whoever takes the jack of diamonds scores -10.");
}

const TRICKS: Tricks = Tricks { hand: HAND, trick: TRICK, taken: TAKEN };
const TWO_OF_CLUBS: Card = Card::new(Rank::TWO, Suit::Clubs);
const THE_QUEEN: Card = Card::new(Rank::QUEEN, Suit::Spades);
const THE_JACK: Card = Card::new(Rank::JACK, Suit::Diamonds);
const ALL_THE_POINTS: i32 = 26;

/// Hearts, for four.
pub struct Hearts;

impl Game for Hearts {
    const NAME: &str = "hearts";
    const PLAYERS: RangeInclusive<usize> = 4..=4;
    const LAYOUT: &[Part] = LAYOUT;
    const LOWEST_WINS: bool = true;
    const HABIT: Option<Habit> = Some(habit::choose);
    const SWING: u16 = 150;

    fn deal(table: &mut Table) {
        table.deal(HAND, 13);
        if seats_to_pass(table) == 0 {
            return start_play(table);
        }
        table.set_stage(PASSING);
        table.give_turn_to_all(table.seats());
    }

    fn moves(view: &View) -> Moves {
        match view.stage() {
            PASSING => Moves::one_card(PASS, view.mine(HAND)),
            _ => Moves::one_card(PLAY, playable(view)),
        }
    }

    fn play(table: &mut Table, seat: Seat, play: Move) {
        match play.action() {
            PASS => pass(table, seat, play.card()),
            _ => play_card(table, seat, play.card()),
        }
    }

    fn is_over(board: &Board, totals: Totals) -> bool {
        totals.worst >= board.option(TARGET_POINTS) && totals.lead > 0
    }
}

/// How far round the table the cards go: to the next seat, the seat before, across, and then nowhere.
fn seats_to_pass(board: &Board) -> usize {
    [1, 3, 2, 0][(board.round() - 1) % 4]
}

fn pass(table: &mut Table, seat: Seat, card: Card) {
    table.move_cards(HAND.of(seat), PASSED.of(seat), card);
    if table.count(PASSED.of(seat)) == 3 && table.finish_turn(seat) {
        for giver in table.seats() {
            table.move_all(PASSED.of(giver), HAND.of(table.after(giver, seats_to_pass(table))));
        }
        start_play(table);
    }
}

fn start_play(table: &mut Table) {
    table.set_stage(PLAYING);
    let leader = table.seats().find(|&seat| table.tell(HAND.of(seat), TWO_OF_CLUBS));
    table.give_turn_to_all(leader);
}

fn playable(view: &View) -> Cards {
    let (hand, is_first_trick) = (view.mine(HAND), view.count(HAND.of(view.me())) == 13);
    match tricks::following(view, TRICK, hand) {
        None if is_first_trick => hand.only(TWO_OF_CLUBS),
        None if view.get(HEARTS_BROKEN) => hand,
        None => hand.except(Suit::Hearts).or(hand),
        Some(cards) if is_first_trick => cards.except(Suit::Hearts).except(THE_QUEEN).or(cards),
        Some(cards) => cards,
    }
}

fn play_card(table: &mut Table, seat: Seat, card: Card) {
    if card.suit() == Suit::Hearts || card == THE_QUEEN {
        table.set(HEARTS_BROKEN, true);
    }
    if let Some((winner, trick)) = TRICKS.play(table, seat, card, None) {
        table.add(POINTS.of(winner), for_hearts(trick) + for_the_queen(trick));
        if table.count(HAND.of(winner)) == 0 {
            score(table);
        }
    }
}

fn for_hearts(taken: Cards) -> i32 {
    taken.only(Suit::Hearts).len() as i32
}

fn for_the_queen(taken: Cards) -> i32 {
    if taken.has(THE_QUEEN) { 13 } else { 0 }
}

fn score(table: &mut Table) {
    let shooter = table.seats().find(|&seat| table.get(POINTS.of(seat)) == ALL_THE_POINTS);
    for seat in table.seats() {
        let taken = table.cards(TAKEN.of(seat));
        if shooter.is_none() {
            table.score(seat, HEARTS, for_hearts(taken));
            table.score(seat, QUEEN, for_the_queen(taken));
        } else if shooter != Some(seat) {
            table.score(seat, MOON, ALL_THE_POINTS);
        }
        if table.option(JACK_OF_DIAMONDS) && taken.has(THE_JACK) {
            table.score(seat, JACK, -10);
        }
    }
    table.end_round();
}
