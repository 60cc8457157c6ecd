//! A change, in one line.

use super::{Style, harmless, name_in_words, names, tally_in_words, verdict};
use crate::proto::{event::Kind, r#move::Game, *};

const DEALT_UNSEEN: &str = "cards are dealt";

/// The move that these events are of, and who made it. A card that the viewer may not see is left out of it.
pub fn move_made(events: &[Event]) -> Option<(&str, Move)> {
    let (player, play) = events.iter().find_map(|event| match event.kind.as_ref()? {
        Kind::Golf(event) => {
            in_golf(event.kind.as_ref()?).map(|(id, kind)| (id, Game::Golf(GolfMove { kind: Some(kind) })))
        }
        Kind::Hokm(event) => in_hokm(event.kind.as_ref()?).map(|(id, kind)| (id, Game::Hokm(HokmMove { kind }))),
        Kind::Pasur(PasurEvent { kind: Some(pasur_event::Kind::CardPlayed(played)) }) => {
            Some((&played.player_id, Game::Pasur(PasurMove { card: played.card, captured: played.captured.clone() })))
        }
        Kind::Kit(KitEvent { kind: Some(kit_event::Kind::MoveMade(made)) }) => {
            Some((&made.player_id, Game::Kit(made.r#move.clone()?)))
        }
        _ => None,
    })?;
    Some((player, Move { game: Some(play) }))
}

fn in_golf(event: &golf_event::Kind) -> Option<(&String, golf_move::Kind)> {
    use golf_event::Kind::*;
    use golf_move::Kind;
    Some(match event {
        CardFlipped(it) => (&it.player_id, Kind::Flip(it.position())),
        CardDrawn(it) => (&it.player_id, Kind::Draw(golf_move::Draw {})),
        CardSwapped(it) => (&it.player_id, Kind::Swap(it.position())),
        DiscardTaken(it) => (&it.player_id, Kind::TakeDiscard(it.position())),
        CardDiscarded(it) => (&it.player_id, Kind::Discard(golf_move::Discard {})),
        FlipSkipped(it) => (&it.player_id, Kind::SkipFlip(golf_move::SkipFlip {})),
        Knocked(it) => (&it.player_id, Kind::Knock(golf_move::Knock {})),
        _ => return None,
    })
}

fn in_hokm(event: &hokm_event::Kind) -> Option<(&String, Option<hokm_move::Kind>)> {
    use hokm_event::Kind::*;
    use hokm_move::Kind;
    Some(match event {
        TrumpSelected(it) if it.no_trump != 0 => (&it.player_id, Some(Kind::SelectNoTrump(it.no_trump))),
        TrumpSelected(it) => (&it.player_id, Some(Kind::SelectTrump(it.suit))),
        CardPlayed(it) => (&it.player_id, it.card.map(Kind::PlayCard)),
        CardLaidAside(it) => (&it.player_id, it.card.map(Kind::Discard)),
        OfferKept(it) => (&it.player_id, Some(Kind::Keep(hokm_move::Keep {}))),
        OfferDeclined(it) => (&it.player_id, Some(Kind::Decline(hokm_move::Decline {}))),
        _ => return None,
    })
}

/// `state` is the one that the events lead to.
pub fn story(events: &[Event], state: &GameState, style: Style) -> String {
    let made = move_made(events).map(|(player, play)| {
        let by = if events[0].actor() == Actor::Clock { " (by the clock)" } else { "" };
        // Only a discard in Hokm can be hidden whole.
        let is_hidden = play.game == Some(Game::Hokm(HokmMove { kind: None }));
        format!("{}{by}: {}", harmless(player), if is_hidden { "discard a card".into() } else { style.words(&play) })
    });
    let (mut line, mut moved_cards) = (made.unwrap_or_default(), None);
    for kind in events.iter().flat_map(|event| &event.kind) {
        let clause = match kind {
            Kind::Golf(GolfEvent { kind: Some(event) }) => of_golf(event, style),
            Kind::Hokm(HokmEvent { kind: Some(event) }) => of_hokm(event, style),
            Kind::Pasur(PasurEvent { kind: Some(event) }) => of_pasur(event, style),
            Kind::Kit(KitEvent { kind: Some(event) }) => of_kit(event, state, &mut moved_cards, style),
            _ => of_table(kind, style),
        };
        match clause {
            // Such a clause is part of the move.
            Some(clause) if clause.starts_with(' ') => line += &clause,
            Some(clause) if line.is_empty() => line = clause,
            // As for the batches of a deal that the viewer sees none of.
            Some(clause) if clause == DEALT_UNSEEN && line.ends_with(&clause) => {}
            Some(clause) => line += &format!("; {clause}"),
            None => {}
        }
    }
    line
}

fn dealt<'a>(flights: impl Iterator<Item = &'a Option<Card>>, style: Style) -> Option<String> {
    let own = Vec::from_iter(flights.flatten().copied());
    Some(if own.is_empty() { DEALT_UNSEEN.into() } else { format!("you are dealt {}", style.cards(&own)) })
}

fn scores<'a>(scores: impl Iterator<Item = (&'a [String], i32)>) -> Option<String> {
    let scores = Vec::from_iter(scores.map(|(ids, score)| format!("{} {score}", names(ids))));
    Some(format!("the round scores {}", scores.join(", ")))
}

fn of_table(event: &Kind, style: Style) -> Option<String> {
    let id = |player: &Option<Player>| player.as_ref().map_or(String::new(), |player| harmless(&player.id));
    Some(match event {
        Kind::RoundStarted(it) => format!("round {}, dealt by {}", it.round, harmless(&it.dealer_id)),
        Kind::CardsDealt(it) => return dealt(it.cards.iter().map(|flight| &flight.card), style),
        Kind::RoundAbandoned(_) => "the round is abandoned".into(),
        Kind::DealThrownIn(_) => "the deal is thrown in".into(),
        Kind::DeckCut(it) => format!("{} cuts", harmless(&it.player_id)),
        Kind::SeatClosed(it) => format!("{} leaves", harmless(&it.player_id)),
        Kind::PlayerReplaced(PlayerReplaced { player_id, successor: Some(same) }) if same.id == *player_id => {
            format!("{} {}", harmless(player_id), if same.bot == 0 { "is back" } else { "is played for by a bot" })
        }
        Kind::PlayerReplaced(it) => format!("{} takes the seat of {}", id(&it.successor), harmless(&it.player_id)),
        Kind::PlayerAdded(it) => format!("{} joins", id(&it.player)),
        Kind::Resigned(it) => format!("{} resigns", harmless(&it.player_id)),
        Kind::GamePaused(it) => {
            if it.table_empty { "the table is empty, and pauses" } else { "the game is paused" }.into()
        }
        Kind::GameResumed(_) => "play goes on".into(),
        Kind::GameEnded(it) => format!("the game is over, {}", verdict(&it.winner_ids)),
        _ => return None,
    })
}

fn of_golf(event: &golf_event::Kind, style: Style) -> Option<String> {
    use golf_event::Kind::*;
    let card = |card: &Option<Card>| style.cards(card.as_slice());
    Some(match event {
        PileStarted(it) => format!("the pile shows {}", card(&it.card)),
        CardFlipped(golf_event::CardFlipped { card: shown @ Some(_), .. })
        | CardDrawn(golf_event::CardDrawn { card: shown @ Some(_), .. })
        | CardDiscarded(golf_event::CardDiscarded { card: shown @ Some(_), .. }) => format!(" ({})", card(shown)),
        CardSwapped(it) | DiscardTaken(it) => format!(" ({} for {})", card(&it.card), card(&it.discarded)),
        WentOut(it) => format!("{} went out", harmless(&it.player_id)),
        RoundScored(it) => {
            return scores(it.scores.iter().map(|score| (std::slice::from_ref(&score.player_id), score.score)));
        }
        _ => return None,
    })
}

fn of_hokm(event: &hokm_event::Kind, style: Style) -> Option<String> {
    use hokm_event::Kind::*;
    Some(match event {
        OfferKept(it) => format!(" (and throw {} away)", style.card(&it.thrown?)),
        OfferDeclined(it) => format!(" (and take {})", style.card(&it.taken?)),
        TrickWon(it) => format!("trick to {}", harmless(&it.player_id)),
        RoundScored(it) => {
            let how = if it.baam {
                ", a baam"
            } else if it.kot_bonus > 0 {
                ", a kot"
            } else {
                ""
            };
            format!("the hand scores {} for {}{how}", it.points, names(&it.winner_ids))
        }
        _ => return None,
    })
}

fn of_pasur(event: &pasur_event::Kind, style: Style) -> Option<String> {
    use pasur_event::Kind::*;
    Some(match event {
        PoolLaid(it) => format!("the pool is {}", style.cards(&it.cards)),
        SurMade(_) => "a sur".into(),
        SursCancelled(_) => "the surs cancel".into(),
        PoolSwept(it) => format!("{} swept {}", harmless(&it.player_id), style.cards(&it.cards)),
        RoundScored(it) => return scores(it.scores.iter().map(|score| (&score.player_ids[..], score.score))),
        CardPlayed(_) => return None,
    })
}

/// `moved_cards` is how many the move names, until the step that moves them, which then goes without saying.
fn of_kit(event: &kit_event::Kind, state: &GameState, moved_cards: &mut Option<i32>, style: Style) -> Option<String> {
    use kit_event::Kind::*;
    let pile =
        |pile: &Option<kit_event::PileName>| pile.as_ref().map_or(String::new(), |pile| pile_in_words(pile, state));
    let some = |count: i32, cards: &[Card]| match count {
        _ if !cards.is_empty() => style.cards(cards),
        1 => "a card".into(),
        count => format!("{count} cards"),
    };
    Some(match event {
        MoveMade(it) => {
            *moved_cards = Some(it.card_count);
            let is_hidden = it.card_count > 0 && it.r#move.as_ref()?.cards.is_empty();
            return is_hidden.then(|| format!(" {}", some(it.card_count, &[])));
        }
        CardsDealt(it) => return dealt(it.cards.iter().map(|flight| &flight.card), style),
        CardsMoved(it) if moved_cards.take_if(|&mut count| count == it.count).is_some() => return None,
        CardsMoved(it) => match takers(it, state) {
            Some(takers) => format!("trick to {}", names(takers)),
            None => format!("{} to {}", some(it.count, &it.cards), pile(&it.to)),
        },
        CardsShown(it) if it.count > 0 => format!("{} shows {}", pile(&it.pile), some(it.count, &it.cards)),
        HoldingTold(it) if it.holds => {
            format!(
                "{} has {}{}",
                pile(&it.pile),
                if it.among.len() > 1 { "some of " } else { "" },
                style.cards(&it.among)
            )
        }
        // A search for one card ends with whoever has it, which says the rest.
        HoldingTold(it) if it.among.len() > 1 => format!("{} has none of {}", pile(&it.pile), style.cards(&it.among)),
        PileShuffled(it) => format!("{} is shuffled", pile(&it.pile)),
        // A seat's own tallies mostly repeat its moves.
        TallySet(it) if it.owner_id.is_empty() && it.value.is_some() => tally_in_words(it, style),
        RoundScored(it) => return scores(it.scores.iter().map(|score| (&score.player_ids[..], score.score))),
        CardsShown(_) | HoldingTold(_) | TallySet(_) | StageSet(_) => return None,
    })
}

fn find_pile<'a>(pile: &kit_event::PileName, state: &'a GameState) -> Option<(&'a KitState, &'a KitPile)> {
    let Some(game_state::Game::Kit(kit)) = &state.game else { return None };
    Some((kit, kit.piles.iter().find(|each| each.name == pile.name)?))
}

/// An event names a side's pile after the side's first seat, who may have had nothing to do with it.
fn owners<'a>(pile: &'a kit_event::PileName, state: &'a GameState) -> &'a [String] {
    let side = find_pile(pile, state)
        .filter(|(_, found)| found.of_side)
        .and_then(|(kit, _)| kit.sides.iter().find(|side| side.player_ids.contains(&pile.owner_id)));
    side.map_or(std::slice::from_ref(&pile.owner_id), |side| &side.player_ids)
}

/// If these cards are a trick that was taken, by whom. Of a side, it is whoever leads next, and after the last trick all of them.
fn takers<'a>(moved: &'a kit_event::CardsMoved, state: &'a GameState) -> Option<&'a [String]> {
    find_pile(moved.from.as_ref()?, state).filter(|(_, from)| from.lay() == kit_pile::Lay::Trick)?;
    let side = owners(moved.to.as_ref().filter(|to| !to.owner_id.is_empty())?, state);
    Some(match &state.waiting_for[..] {
        [leader] if side.contains(leader) => &state.waiting_for,
        _ => side,
    })
}

fn pile_in_words(pile: &kit_event::PileName, state: &GameState) -> String {
    let name = name_in_words(&pile.name);
    match owners(pile, state) {
        _ if pile.owner_id.is_empty() => name,
        [_] if pile.owner_id == state.viewer_id => format!("your {name}"),
        owners if owners.contains(&state.viewer_id) => format!("your side's {name}"),
        owners => format!("{}'s {name}", names(owners)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sides_pile_is_named_after_the_whole_side() {
        let side = |ids: [&str; 2]| KitSide { player_ids: ids.map(String::from).into(), ..Default::default() };
        let kit = KitState {
            piles: vec![KitPile { name: "melds".into(), of_side: true, ..Default::default() }],
            sides: vec![side(["a", "c"]), side(["b", "d"])],
            ..Default::default()
        };
        let state = GameState { viewer_id: "c".into(), game: Some(game_state::Game::Kit(kit)), ..Default::default() };
        let named = [("melds", "a"), ("melds", "b"), ("hand", "a"), ("hand", "c")]
            .map(|(name, id)| pile_in_words(&kit_event::PileName { name: name.into(), owner_id: id.into() }, &state));
        assert_eq!(named, ["your side's melds", "b and d's melds", "a's hand", "your hand"]);
    }
}
