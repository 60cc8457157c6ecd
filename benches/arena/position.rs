//! What a seat can see, in one line, for reading an audit. Lists of players and sides begin with the seat's own.

use crate::{
    cards::{Card, CardSet},
    games::{Move, View, card_in_words, golf, hokm, kit, pasur},
    seating::{Seat, Side, Sides},
    table::Table,
};

pub fn in_words(table: &Table, seat: Seat) -> String {
    match table.view(Some(seat)) {
        View::Golf(view) => of_golf(&view, seat),
        View::Hokm(view) => of_hokm(&view, seat),
        View::Pasur(view) => of_pasur(&view, seat),
        View::Kit(sight) => of_the_kit(&sight, seat),
    }
}

fn joined(parts: impl IntoIterator<Item = impl ToString>, between: &str) -> String {
    Vec::from_iter(parts.into_iter().map(|part| part.to_string())).join(between)
}

fn listed(cards: impl IntoIterator<Item = Card>) -> String {
    Some(joined(cards.into_iter().map(card_in_words), " ")).filter(|list| !list.is_empty()).unwrap_or("nothing".into())
}

fn by_side(sides: Sides, seat: Seat, count: impl Fn(Side) -> u8) -> String {
    joined((0..sides.count()).map(|steps| count(sides.of(sides.after(seat, steps)))), "-")
}

fn of_golf(view: &golf::View, seat: Seat) -> String {
    let row = |cards: &[Option<Card>]| joined(cards.iter().map(|card| card.map_or("?".into(), card_in_words)), " ");
    let seats = [seat].into_iter().chain(view.seating.open().without(seat).iter());
    let grids = joined(seats.map(|seat| joined(view.grids[seat].chunks(3).map(row), " / ")), " against ");
    format!("{grids}; drew {}; {} on the pile", listed(view.drawn_card()), listed(view.pile.last().copied()))
}

fn of_hokm(view: &hokm::View, seat: Seat) -> String {
    let Some(board) = view.board else {
        return format!("Holds {}; offered {}", listed(view.hand), listed(view.offered));
    };
    let unseen = view.pack - board.gone - view.hand - view.thrown;
    let voids = (1..view.sides.players()).map(|steps| board.lacks[view.sides.after(seat, steps)]);
    let voids = voids.map(|lacks| joined((lacks & CardSet::ranks(2..=2)).into_iter().map(Card::suit), " "));
    format!(
        "{}, {}; holds {}; on {}; unseen {}; void: {}",
        Move::Hokm(hokm::Move::SelectTrump(board.trump)),
        by_side(view.sides, seat, |side| board.tricks[side]),
        listed(view.hand),
        listed(board.trick.plays().map(|(_, card)| card)),
        listed(unseen),
        joined(voids, "/")
    )
}

fn of_pasur(view: &pasur::View, seat: Seat) -> String {
    let (board, clubs) = (&view.board, pasur::scoring::clubs(&view.board));
    let (clubs, unseen) = (by_side(board.sides, seat, |side| clubs[side]), CardSet::DECK - board.seen() - view.hand);
    let unseen = if view.deck_count <= 8 { listed(unseen) } else { unseen.len().to_string() };
    format!("Holds {}; pool {}; clubs {clubs}; unseen {unseen}", listed(view.hand), listed(board.pool))
}

/// Seats go by their numbers here.
fn of_the_kit(sight: &kit::Sight, seat: Seat) -> String {
    let layout = &sight.plan().layout;
    let piles = sight.piles().filter(|pile| pile.cards().next().is_some());
    let piles =
        piles.map(|pile| format!("{} {}", layout.name_of(pile.plan.part), listed(pile.cards().map(|(card, _)| card))));
    let tallies = Vec::from_iter(sight.tallies());
    let of_one = |&(tally, value): &(kit::TallyPlan, kit::Value)| match tally.owners.lowest() {
        Some(owner) => format!("{}:{}", owner.number(), layout.text(value)),
        None => layout.text(value).into(),
    };
    let tallies = tallies
        .chunk_by(|one, other| one.0.part == other.0.part)
        .map(|same| format!("{} {}", layout.name_of(same[0].0.part), joined(same.iter().map(of_one), " ")));
    format!("Seat {}; {}", seat.number(), joined(piles.chain(tallies), "; "))
}
