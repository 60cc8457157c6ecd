//! A state, in under 25 lines.

use prost_types::value::Kind::NumberValue;

use super::{Style, harmless, name_in_words, names, plain_card, plain_words, spoken, tally_in_words, verdict};
use crate::proto::{game_state::Game, *};

const WIDTH: usize = 80;
const LINES_OF_MOVES: usize = 5;
/// A kit game's piles whose cards can be seen have a line each, until they would take more than this.
const LINES_OF_PILES: usize = 9;
const LONGEST_NAME: usize = 24;

/// A game's own part.
struct Part {
    title: String,
    /// For each player: one line, or two.
    seats: Vec<Vec<String>>,
    below: Vec<String>,
}

pub fn table(state: &GameState, style: Style) -> String {
    let Part { title, seats, below } = match &state.game {
        Some(Game::Golf(golf)) => of_golf(golf, style),
        Some(Game::Hokm(hokm)) => of_hokm(state, hokm, style),
        Some(Game::Pasur(pasur)) => of_pasur(state, pasur, style),
        Some(Game::Kit(kit)) => of_kit(state, kit, style),
        None => Part { title: "A newer release's game".into(), seats: Vec::new(), below: Vec::new() },
    };
    let stage = match &state.game {
        Some(Game::Kit(kit)) if state.phase() == Phase::Playing && !kit.stage.is_empty() => harmless(&kit.stage),
        _ => spoken(state.phase().as_str_name(), "PHASE_"),
    };
    let mut lines = vec![format!("{title}, round {}: {stage}. Version {}", state.round, state.version)];
    let labels = Vec::from_iter(state.players.iter().map(|player| label(state, player)));
    let width = labels.iter().map(|label| label.chars().count()).max().unwrap_or(0);
    for (label, seat) in labels.iter().zip(seats) {
        let labels = [&label[..], ""];
        lines.extend(labels.into_iter().zip(seat).map(|(label, line)| format!("{label:width$}  {line}")));
    }
    lines.extend(below);
    lines.extend(next_step(state, style));
    lines.iter().map(|line| format!("{}\n", line.trim_end())).collect()
}

/// The hands that nobody else may see, a line each.
pub fn hidden_cards(hidden: &HiddenCards, style: Style) -> String {
    let seats = hidden.seats.iter().filter(|seat| !seat.cards.is_empty());
    let lines = seats.map(|seat| format!("Hidden, {}: {}\n", harmless(&seat.player_id), style.cards(&seat.cards)));
    let stock = (!hidden.stock.is_empty()).then(|| format!("Stock, from the top: {}\n", style.cards(&hidden.stock)));
    lines.chain(stock).collect()
}

fn label(state: &GameState, player: &Player) -> String {
    let short = |text: &str| harmless(text).chars().take(LONGEST_NAME).collect::<String>();
    let notes = [
        (!player.name.is_empty()).then(|| short(&player.name)),
        state.autopilot_ids.contains(&player.id).then(|| "autopilot".into()),
        (player.id == state.dealer_id).then(|| "dealer".into()),
    ];
    let notes = Vec::from_iter(notes.into_iter().flatten()).join(", ");
    let mark = if state.waiting_for.contains(&player.id) { '>' } else { ' ' };
    if notes.is_empty() {
        format!("{mark} {}", short(&player.id))
    } else {
        format!("{mark} {} ({notes})", short(&player.id))
    }
}

fn next_step(state: &GameState, style: Style) -> Vec<String> {
    if !state.legal_moves.is_empty() {
        return moves(&state.legal_moves, style);
    }
    vec![match state.phase() {
        Phase::GameOver => format!(
            "Over ({}), {}",
            spoken(state.end_reason().as_str_name(), "END_REASON_"),
            verdict(&state.winner_ids)
        ),
        _ if state.waiting_for.is_empty() && state.paused => "Paused".into(),
        Phase::AwaitingDeal => "Waiting for the deal".into(),
        Phase::RoundOver => "Waiting for the next round".into(),
        _ => format!("Waiting for {}", names(&state.waiting_for)),
    }]
}

fn moves(legal: &[Move], style: Style) -> Vec<String> {
    const HEADING: &str = "Your moves:";
    let (mut lines, mut line, mut width) = (Vec::new(), HEADING.to_owned(), HEADING.len());
    for (nth, words) in legal.iter().map(plain_words).enumerate() {
        if nth > 0 && width + words.len() + 2 > WIDTH {
            if lines.len() + 1 == LINES_OF_MOVES {
                line += &format!(" and {} more", legal.len() - nth);
                break;
            }
            lines.push(std::mem::replace(&mut line, " ".repeat(HEADING.len())));
            width = HEADING.len();
        }
        line += &format!(" {}{}", style.cards_in(&words), if nth + 1 < legal.len() { "," } else { "" });
        width += words.len() + 2;
    }
    lines.push(line);
    lines
}

fn count(number: i32, thing: &str) -> String {
    format!("{number} {thing}{}", if number == 1 { "" } else { "s" })
}

fn plays(trick: &[PlayedCard], style: Style) -> String {
    let play = |play: &PlayedCard| format!("{} {}", harmless(&play.player_id), style.cards(play.card.as_slice()));
    Vec::from_iter(trick.iter().map(play)).join(", ")
}

fn own_hand(hand: &[Card], style: Style) -> Option<String> {
    (!hand.is_empty()).then(|| format!("Your hand: {}", style.cards(hand)))
}

/// A card that is face down shows its position.
fn of_golf(golf: &GolfState, style: Style) -> Part {
    let seat = |grid: &GolfGrid| {
        let slot = |(position, slot): (usize, &GolfSlot)| {
            style.cards_in(&format!("{:6}", slot.card.as_ref().map_or(format!("[{position}]"), plain_card)))
        };
        let slots = Vec::from_iter(grid.slots.iter().enumerate().map(slot));
        let (top, bottom) = slots.split_at(slots.len() / 2);
        vec![format!("{}showing {}, total {}", top.concat(), grid.showing, grid.total_score), bottom.concat()]
    };
    let mut below =
        vec![format!("Pile: {}. Stock: {}", style.cards(golf.discard_top.as_slice()), count(golf.stock_count, "card"))];
    below.extend(golf.drawn_card.map(|card| format!("You have drawn {}", style.card(&card))));
    below.extend((!golf.finisher_id.is_empty()).then(|| format!("Gone out: {}", harmless(&golf.finisher_id))));
    let title = format!("Golf over {}", count(golf.rules.unwrap_or_default().rounds(), "round"));
    Part { title, seats: golf.grids.iter().map(seat).collect(), below }
}

fn of_hokm(state: &GameState, hokm: &HokmState, style: Style) -> Part {
    let seat = |(player, &cards): (&Player, &i32)| {
        let team = hokm.teams.iter().find(|team| team.player_ids.contains(&player.id)).cloned().unwrap_or_default();
        let hakem = if player.id == hokm.hakem_id { ", Hakem" } else { "" };
        vec![format!(
            "{}, {}, {}{hakem}",
            count(cards, "card"),
            count(team.tricks, "trick"),
            count(team.points, "point")
        )]
    };
    let below = [
        (hokm.teams.len() < state.players.len())
            .then(|| format!("Partners: {}", sides(hokm.teams.iter().map(|team| &team.player_ids)))),
        (hokm.deck_count > 0).then(|| format!("Deck: {}", count(hokm.deck_count, "card"))),
        (hokm.trump != 0).then(|| format!("Trump: {}", spoken(hokm.trump().as_str_name(), "SUIT_"))),
        (hokm.no_trump != 0).then(|| format!("No trump: {}", spoken(hokm.no_trump().as_str_name(), "NO_TRUMP_"))),
        (!hokm.last_trick.is_empty()).then(|| format!("Last trick: {}", plays(&hokm.last_trick, style))),
        (!hokm.trick.is_empty()).then(|| format!("Trick: {}", plays(&hokm.trick, style))),
        own_hand(&hokm.hand, style),
        hokm.offered_card.map(|card| format!("On offer: {}", style.card(&card))),
    ];
    Part {
        title: format!("Hokm to {}", hokm.rules.unwrap_or_default().target_points()),
        seats: state.players.iter().zip(&hokm.hand_sizes).map(seat).collect(),
        below: below.into_iter().flatten().collect(),
    }
}

fn sides<'a>(sides: impl Iterator<Item = &'a Vec<String>>) -> String {
    Vec::from_iter(sides.map(|ids| names(ids))).join("; ")
}

fn of_pasur(state: &GameState, pasur: &PasurState, style: Style) -> Part {
    let seat = |(player, &cards): (&Player, &i32)| {
        let team = pasur.teams.iter().find(|team| team.player_ids.contains(&player.id)).cloned().unwrap_or_default();
        let (clubs, surs) = (count(team.clubs, "club"), count(team.surs, "sur"));
        vec![format!(
            "{}, {} taken, {clubs}, {surs}, {}",
            count(cards, "card"),
            team.captured_count,
            count(team.points, "point")
        )]
    };
    let below = [
        (pasur.teams.len() < state.players.len())
            .then(|| format!("Partners: {}", sides(pasur.teams.iter().map(|team| &team.player_ids)))),
        Some(format!("Pool: {}. Deck: {}", style.cards(&pasur.pool), count(pasur.deck_count, "card"))),
        own_hand(&pasur.hand, style),
    ];
    Part {
        title: format!("Pasur to {}", pasur.rules.unwrap_or_default().target_points()),
        seats: state.players.iter().zip(&pasur.hand_sizes).map(seat).collect(),
        below: below.into_iter().flatten().collect(),
    }
}

fn of_kit(state: &GameState, kit: &KitState, style: Style) -> Part {
    let side_of = |id: &str| kit.sides.iter().find(|side| side.player_ids.iter().any(|each| each == id));
    // With no `id`, what belongs to the table.
    let counts_and_tallies = |id: &str| {
        let owns = |owner: &str, of_side: bool| owner == id || of_side && side_of(owner) == side_of(id);
        let piles = kit.piles.iter().filter(|pile| pile.count > 0 && owns(&pile.owner_id, pile.of_side));
        let piles = piles.filter(|pile| !id.is_empty() || pile.cards.len() != pile.count as usize);
        let tallies = kit.tallies.iter().filter(|tally| owns(&tally.owner_id, tally.of_side));
        let counts = piles.map(|pile| format!("{} {}", name_in_words(&pile.name), pile.count));
        Vec::from_iter(counts.chain(tallies.map(|tally| tally_in_words(tally, style))))
    };
    let seat = |player: &Player| {
        let score = format!("score {}", side_of(&player.id).map_or(0, |side| side.score));
        vec![[vec![score], counts_and_tallies(&player.id)].concat().join(", ")]
    };
    let open_pile = |pile: &KitPile| {
        let whose = match &pile.owner_id {
            owner if owner.is_empty() => capitalised(&name_in_words(&pile.name)),
            owner if *owner == state.viewer_id || pile.of_side && side_of(owner) == side_of(&state.viewer_id) => {
                format!("Your {}", name_in_words(&pile.name))
            }
            owner => format!("{}'s {}", harmless(owner), name_in_words(&pile.name)),
        };
        let played = pile
            .played_by
            .iter()
            .zip(&pile.cards)
            .map(|(id, &card)| PlayedCard { player_id: id.clone(), card: Some(card) });
        let cards = if pile.lay() == kit_pile::Lay::Trick {
            plays(&Vec::from_iter(played), style)
        } else {
            style.cards(&pile.cards)
        };
        format!("{whose}: {cards}")
    };
    // The viewer's own come last, next to their moves.
    let mut open = Vec::from_iter(kit.piles.iter().filter(|pile| !pile.cards.is_empty()));
    open.sort_by_key(|pile| (!pile.owner_id.is_empty(), pile.owner_id == state.viewer_id));
    let open = Vec::from_iter(open.into_iter().map(open_pile));
    let of_table = counts_and_tallies("");
    let above = [
        (kit.sides.len() < state.players.len())
            .then(|| format!("Partners: {}", sides(kit.sides.iter().map(|side| &side.player_ids)))),
        (!of_table.is_empty()).then(|| format!("Table: {}", of_table.join(", "))),
    ];
    let piles = open.chunks(open.len().div_ceil(LINES_OF_PILES).max(1)).map(|piles| piles.join("; "));
    let target = match kit.options.as_ref().and_then(|options| options.fields.get("target_points")?.kind.as_ref()) {
        Some(NumberValue(points)) => format!(" to {points}"),
        _ => String::new(),
    };
    Part {
        title: capitalised(&name_in_words(&kit.game)) + &target,
        seats: state.players.iter().map(seat).collect(),
        below: above.into_iter().flatten().chain(piles).collect(),
    }
}

fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
