//! Every kit game on the wire.

use std::sync::Arc;

use arrayvec::ArrayString;
use prost::Message;
use prost_types::{Struct, value::Kind as Json};
use tonic::Status;

use super::{Viewpoint, cards, fields, status::Invalid};
use crate::{
    cards::Cards,
    engine::Error,
    games::{
        Phase,
        kit::{
            Event, Lay, Layout, Owner, PileSight, Plan, Points, Registered, Registry, Said, Seen, Shown, Sight, Step,
            TallyPlan, Value, Values,
        },
    },
    proto::{self, kit_event, kit_pile, kit_tally},
    seating::SeatSet,
};

pub fn parse_rules(rules: &proto::KitRules, players: usize, games: &Registry) -> Result<Arc<Plan>, Status> {
    fields::id("kit.game", &rules.game)?;
    let game = games.latest(&rules.game).ok_or_else(|| {
        let names = Vec::from_iter(games.games().map(|game| game.name)).join(", ");
        Invalid::field("kit.game", format!("is {:?}; this engine's kit games are {names}", rules.game))
    })?;
    let mut settings: Box<[Value]> = game.settings().map(|(_, spec)| spec.default).collect();
    for (name, given) in rules.options.iter().flat_map(|options| &options.fields) {
        let (nth, value) = parse_option(game, name, given)?;
        settings[nth] = value;
    }
    fields::player_count(players, game.name, game.players.clone())?;
    game.plan(players, settings).map_err(|fault| Error::from_rules(game.name, fault).into())
}

/// Its place among the game's options, and its value.
fn parse_option(game: &Registered, name: &str, given: &prost_types::Value) -> Result<(usize, Value), Invalid> {
    fields::text("kit.options.key", name)?;
    let field = format!("kit.options.{name}");
    let Some((nth, (_, spec))) = game.settings().enumerate().find(|(_, (known, _))| *known == name) else {
        let names = Vec::from_iter(game.settings().map(|(name, _)| name)).join(", ");
        let others = if names.is_empty() { "which has none".into() } else { format!("which has {names}") };
        return Err(Invalid::field(field, format!("is no option of {}, {others}", game.name)));
    };
    let value = match (&given.kind, spec.values) {
        (&Some(Json::NumberValue(number)), _) if f64::from(number as i32) == number => {
            Some(Value::Number(number as i32))
        }
        (&Some(Json::BoolValue(flag)), _) => Some(Value::Flag(flag)),
        (Some(Json::StringValue(text)), Values::Words(words)) => {
            words.iter().find(|&&word| game.layout.word(word) == text).map(|&word| Value::Word(word))
        }
        _ => None,
    };
    let allowed = || match spec.values {
        Values::Numbers { least, most } => format!("a whole number from {least} to {most}"),
        Values::Flags => "true or false".into(),
        Values::Words(words) => {
            format!("one of {}", Vec::from_iter(words.iter().map(|&word| game.layout.word(word))).join(", "))
        }
    };
    let value = value.filter(|&value| spec.values.include(value));
    Ok((nth, value.ok_or_else(|| Invalid::field(field, format!("must be {}", allowed())))?))
}

/// An option's value.
pub fn json(layout: &Layout, value: Value) -> prost_types::Value {
    match value {
        Value::Number(number) => number.into(),
        Value::Flag(flag) => flag.into(),
        _ => layout.text(value).into_owned().into(),
    }
}

pub fn render_rules(plan: &Plan) -> proto::KitRules {
    let fields = plan.options().map(|(name, value)| (name.into(), json(&plan.layout, value))).collect();
    proto::KitRules { game: plan.layout.name.to_string(), options: Some(Struct { fields }) }
}

pub fn parse_move(play: &proto::KitMove) -> Result<Said, Invalid> {
    const CARDS: &str = "move.kit.cards";
    fn text<const ROOM: usize>(field: &str, text: &str) -> Result<ArrayString<ROOM>, Invalid> {
        fields::text(field, text)?;
        ArrayString::from(text).map_err(|_| Invalid::field(field, "is longer than any game's; send one of legal_moves"))
    }
    fields::id("move.kit.action", &play.action)?;
    if play.cards.len() > Plan::MOST_CARDS {
        return Err(Invalid::field(CARDS, format!("are {}; no pack has so many", play.cards.len())));
    }
    let mut all = Cards::NONE;
    for &listed in &play.cards {
        let card = cards::parse_card(listed).map_err(|invalid| invalid.within(CARDS))?;
        all = all
            .checked_add(card.into())
            .ok_or_else(|| Invalid::field(CARDS, format!("list the {card} three times")))?;
    }
    Ok(Said {
        action: text("move.kit.action", &play.action)?,
        cards: all,
        choice: text("move.kit.choice", &play.choice)?,
    })
}

pub fn render_move(Said { action, cards, choice }: Said) -> proto::KitMove {
    proto::KitMove { action: action.as_str().into(), cards: cards::list(cards), choice: choice.as_str().into() }
}

pub fn render_state(at: Viewpoint<'_>, sight: &Sight) -> proto::KitState {
    let plan = sight.plan();
    let proto::KitRules { game, options } = render_rules(plan);
    let side = |side: usize| {
        let (score, rounds) = sight.scores(side);
        proto::KitSide { player_ids: at.ids(plan.seats_of(side)), score, round_scores: rounds.collect() }
    };
    proto::KitState {
        game,
        edition: plan.layout.edition as i32,
        options,
        stage: sight.stage().into(),
        piles: sight.piles().map(|each| pile(at, plan, each)).collect(),
        tallies: sight.tallies().map(|(each, value)| tally(at, plan, each, Some(value))).collect(),
        sides: (0..plan.sides).map(side).collect(),
        lowest_wins: plan.layout.lowest_wins,
        pack: if at.table.phase() == Phase::AwaitingDeal { cards::list(plan.pack.as_pack()) } else { Vec::new() },
    }
}

fn owner_id(at: Viewpoint<'_>, owners: SeatSet) -> String {
    at.id_or_empty(owners.lowest())
}

/// A stack ends with its top card, which a heap that is listed does not.
fn lay(lay: Lay, shown: Shown) -> kit_pile::Lay {
    match lay {
        Lay::Hand => kit_pile::Lay::Hand,
        Lay::Heap if matches!(shown, Shown::ToOwner | Shown::FaceUp) => kit_pile::Lay::Heap,
        Lay::Heap | Lay::Stack => kit_pile::Lay::Stack,
        Lay::Row => kit_pile::Lay::Row,
        Lay::Trick => kit_pile::Lay::Trick,
    }
}

fn pile(at: Viewpoint<'_>, plan: &Plan, pile: PileSight<'_>) -> proto::KitPile {
    let played_by = || pile.cards().map(|(_, by)| at.id_or_empty(by)).collect();
    proto::KitPile {
        name: plan.layout.name_of(pile.plan.part).into(),
        owner_id: owner_id(at, pile.plan.owners),
        count: pile.count() as i32,
        cards: cards::list(pile.cards().map(|(card, _)| card)),
        lay: lay(pile.plan.lay, pile.plan.shown).into(),
        played_by: if pile.plan.lay == Lay::Trick { played_by() } else { Vec::new() },
        of_side: plan.layout.owner_of(pile.plan.part) == Owner::Side,
    }
}

fn tally(at: Viewpoint<'_>, plan: &Plan, tally: TallyPlan, value: Option<Value>) -> proto::KitTally {
    let value = value.map(|value| match value {
        Value::Number(number) => kit_tally::Value::Number(number),
        Value::Flag(flag) => kit_tally::Value::Flag(flag),
        Value::Suit(suit) => kit_tally::Value::Suit(cards::suit(suit)),
        Value::Rank(rank) => kit_tally::Value::Rank(rank.number().into()),
        Value::Card(card) => kit_tally::Value::Card(cards::card(card)),
        Value::Seat(seat) => kit_tally::Value::PlayerId(at.id(seat)),
        Value::Word(word) => kit_tally::Value::Word(plan.layout.word(word).into()),
    });
    let (name, of_side) = (plan.layout.name_of(tally.part).into(), plan.layout.owner_of(tally.part) == Owner::Side);
    proto::KitTally { name, owner_id: owner_id(at, tally.owners), of_side, value }
}

/// The piles of a spectator's state, each encoded as a state that has nothing else.
#[derive(Default)]
pub struct EncodedPiles {
    bytes: Vec<u8>,
    ends: Vec<usize>,
}

impl EncodedPiles {
    pub fn new(piles: Vec<proto::KitPile>) -> Self {
        let (mut bytes, mut alone) = (Vec::with_capacity(48 * piles.len()), proto::KitState::default());
        let ends = piles.into_iter().map(|pile| {
            alone.piles.splice(.., [pile]);
            alone.encode_raw(&mut bytes);
            bytes.len()
        });
        Self { ends: ends.collect(), bytes }
    }

    pub fn for_spectator(&self) -> &[u8] {
        &self.bytes
    }

    /// Only the piles of which the viewer sees more are encoded afresh.
    pub fn for_viewer(&self, at: Viewpoint<'_>, sight: &Sight) -> Vec<u8> {
        let (mut bytes, mut start) = (Vec::with_capacity(self.bytes.len() + 128), 0);
        for (each, &end) in sight.piles().zip(&self.ends) {
            if each.is_private() {
                proto::KitState { piles: vec![pile(at, sight.plan(), each)], ..Default::default() }
                    .encode_raw(&mut bytes);
            } else {
                bytes.extend_from_slice(&self.bytes[start..end]);
            }
            start = end;
        }
        bytes
    }
}

/// Whose turn it is, and a deal's being thrown in, are told by the state and by the table's own events.
pub fn render_events(at: Viewpoint<'_>, plan: &Plan, Event(steps): &Event) -> impl Iterator<Item = proto::event::Kind> {
    let kinds = steps.iter().filter_map(move |step| event(at, plan, step.shown_to(plan, at.viewer)));
    kinds.map(|kind| proto::event::Kind::Kit(proto::KitEvent { kind: Some(kind) }))
}

fn event(at: Viewpoint<'_>, plan: &Plan, step: Step<Seen>) -> Option<kit_event::Kind> {
    use kit_event::*;
    let layout = &plan.layout;
    let named = |place: u8| {
        let pile = plan.pile(place);
        Some(PileName { name: layout.name_of(pile.part).into(), owner_id: owner_id(at, pile.owners) })
    };
    let shown = |seen: &Seen| cards::list(seen.iter().flatten().copied());
    Some(match step {
        Step::MoveMade { seat, action, cards, choices, .. } => {
            let choice = layout.choice(choices).into();
            let r#move = Some(proto::KitMove { action: layout.word(action).into(), cards: shown(&cards), choice });
            Kind::MoveMade(MoveMade { player_id: at.id(seat), r#move, card_count: cards.len() as i32 })
        }
        Step::Dealt { part, dealer, cards } => {
            let flights = plan.dealing(part, dealer).zip(cards);
            let flights = flights
                .map(|((seat, _), card)| cards_dealt::Flight { player_id: at.id(seat), card: card.map(cards::card) });
            Kind::CardsDealt(CardsDealt { pile: layout.name_of(part).into(), cards: flights.collect() })
        }
        Step::Moved { from, to, from_top, cards } => Kind::CardsMoved(CardsMoved {
            from: named(from),
            to: named(to),
            count: cards.len() as i32,
            cards: shown(&cards),
            from_top,
        }),
        Step::Shown { pile, cards, all_of, .. } => Kind::CardsShown(CardsShown {
            pile: named(pile),
            count: cards.len() as i32,
            cards: shown(&cards),
            all_of: cards::list(all_of),
        }),
        Step::Told { pile, among, holds } => {
            Kind::HoldingTold(HoldingTold { pile: named(pile), among: cards::list(among), holds })
        }
        Step::Shuffled { pile, .. } => Kind::PileShuffled(PileShuffled { pile: named(pile) }),
        Step::TallySet { tally: place, value } => Kind::TallySet(tally(at, plan, plan.tally(place)?, value)),
        Step::StageSet(stage) => Kind::StageSet(StageSet { stage: layout.word(stage).into() }),
        Step::Scored(points) => Kind::RoundScored(RoundScored {
            scores: (0..plan.sides).map(|side| score(at, plan, side, &points)).collect(),
        }),
        Step::TurnGiven(_) | Step::TurnFinished(_) | Step::ThrownIn => return None,
    })
}

fn score(at: Viewpoint<'_>, plan: &Plan, side: usize, points: &[Points]) -> kit_event::round_scored::Score {
    use kit_event::round_scored::{Part, Score};
    let own = points.iter().filter(|part| usize::from(part.side) == side);
    Score {
        player_ids: at.ids(plan.seats_of(side)),
        parts: own.clone().map(|part| Part { name: plan.layout.word(part.name).into(), points: part.points }).collect(),
        score: own.fold(0, |sum, part| part.points.saturating_add(sum)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_heap_is_given_as_a_stack_only_if_it_lists_no_card() {
        let lays =
            [Shown::ToNobody, Shown::InPassing, Shown::ToOwner, Shown::FaceUp].map(|shown| lay(Lay::Heap, shown));
        assert_eq!(lays.map(|lay| lay.as_str_name()), ["LAY_STACK", "LAY_STACK", "LAY_HEAP", "LAY_HEAP"]);
    }
}
