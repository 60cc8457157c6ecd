//! Golf on the wire.

use super::{Viewpoint, cards, fields, status::Invalid};
use crate::{
    cards::Card,
    games::{
        FaceDown,
        golf::{Event, FlipMode, HouseRule, Jokers, Move, Options, Score, Slot, View},
    },
    proto::{self, golf_adjustment::Rule, golf_event, golf_move},
    seating::Seat,
};

/// A struct of either type, with the given fields and with the on-off house rules of `$from`.
macro_rules! with_house_rules {
    ($from:ident, $($type:ident)::+ { $($field:ident $(: $value:expr)?),+ $(,)? }) => {
        $($type)::+ {
            $($field $(: $value)?,)+
            flip_as_action: $from.flip_as_action,
            knock_early: $from.knock_early,
            eagle_eye: $from.eagle_eye,
            super_kings: $from.super_kings,
            ten_penny: $from.ten_penny,
            one_eyed_jacks: $from.one_eyed_jacks,
            negative_pairs_keep_value: $from.negative_pairs_keep_value,
            wolfpack: $from.wolfpack,
            four_of_a_kind: $from.four_of_a_kind,
            blackjack: $from.blackjack,
            knock_penalty: $from.knock_penalty,
            knock_bonus: $from.knock_bonus,
            underdog_bonus: $from.underdog_bonus,
            tied_shame: $from.tied_shame,
        }
    };
}

pub fn parse_rules(rules: proto::GolfRules, request: &proto::StartGameRequest) -> Result<Options, Invalid> {
    let standard = Options::standard(request.players.len());
    let rounds = fields::number("golf.rounds", rules.rounds, Options::ROUNDS)?.unwrap_or(standard.rounds);
    let decks = fields::number("golf.decks", rules.decks, Options::DECKS)?.unwrap_or(standard.decks);
    let initial_flips = fields::number("golf.initial_flips", rules.initial_flips, Options::INITIAL_FLIPS)?
        .unwrap_or(standard.initial_flips);
    let flip_mode = match fields::choice("golf.flip_mode", rules.flip_mode)? {
        proto::FlipMode::Unspecified | proto::FlipMode::Never => FlipMode::Never,
        proto::FlipMode::Always => FlipMode::Always,
        proto::FlipMode::Endgame => FlipMode::Endgame,
    };
    let jokers = match fields::choice("golf.jokers", rules.jokers)? {
        proto::Jokers::Unspecified | proto::Jokers::None => Jokers::None,
        proto::Jokers::Standard => Jokers::Standard,
        proto::Jokers::LuckySwing => Jokers::LuckySwing,
    };
    if rules.eagle_eye && jokers == Jokers::None {
        return Err(Invalid::field("golf.eagle_eye", "needs jokers; set golf.jokers too"));
    }
    let pack_grows = rules.decks.is_none() && request.decks.is_empty();
    Ok(with_house_rules!(rules, Options { rounds, decks, pack_grows, initial_flips, flip_mode, jokers }))
}

pub fn render_rules(options: &Options) -> proto::GolfRules {
    let flip_mode = match options.flip_mode {
        FlipMode::Never => proto::FlipMode::Never,
        FlipMode::Always => proto::FlipMode::Always,
        FlipMode::Endgame => proto::FlipMode::Endgame,
    };
    let jokers = match options.jokers {
        Jokers::None => proto::Jokers::None,
        Jokers::Standard => proto::Jokers::Standard,
        Jokers::LuckySwing => proto::Jokers::LuckySwing,
    };
    with_house_rules!(
        options,
        proto::GolfRules {
            rounds: Some(options.rounds.into()),
            decks: Some(options.decks.into()),
            initial_flips: Some(options.initial_flips.into()),
            flip_mode: flip_mode.into(),
            jokers: jokers.into(),
        }
    )
}

pub fn parse_move(play: &proto::GolfMove) -> Result<Move, Invalid> {
    use golf_move::Kind;
    let slot = |field: &str, position: i32| {
        let slot = u8::try_from(position).ok().and_then(|index| Slot::try_from(index).ok());
        slot.ok_or_else(|| Invalid::field(field, format!("is {position}; a position is 0 to 5")).within("move.golf"))
    };
    match play.kind {
        Some(Kind::Flip(position)) => slot("flip", position).map(Move::Flip),
        Some(Kind::Draw(_)) => Ok(Move::Draw),
        Some(Kind::TakeDiscard(position)) => slot("take_discard", position).map(Move::TakeDiscard),
        Some(Kind::Swap(position)) => slot("swap", position).map(Move::Swap),
        Some(Kind::Discard(_)) => Ok(Move::Discard),
        Some(Kind::SkipFlip(_)) => Ok(Move::SkipFlip),
        Some(Kind::Knock(_)) => Ok(Move::Knock),
        None => Err(Invalid::field("move.golf", "is empty; send one of legal_moves")),
    }
}

fn position(slot: Slot) -> i32 {
    u8::from(slot).into()
}

pub fn render_move(play: Move) -> proto::GolfMove {
    use golf_move::Kind;
    let kind = match play {
        Move::Flip(slot) => Kind::Flip(position(slot)),
        Move::Draw => Kind::Draw(golf_move::Draw {}),
        Move::TakeDiscard(slot) => Kind::TakeDiscard(position(slot)),
        Move::Swap(slot) => Kind::Swap(position(slot)),
        Move::Discard => Kind::Discard(golf_move::Discard {}),
        Move::SkipFlip => Kind::SkipFlip(golf_move::SkipFlip {}),
        Move::Knock => Kind::Knock(golf_move::Knock {}),
    };
    proto::GolfMove { kind: Some(kind) }
}

pub fn render_state(at: Viewpoint<'_>, view: &View) -> proto::GolfState {
    let grid = |seat: Seat| proto::GolfGrid {
        player_id: at.id(seat),
        slots: view.grids[seat].map(|card| proto::GolfSlot { card: card.map(cards::card) }).into(),
        round_scores: view.scorecard.scores(seat).into(),
        total_score: view.scorecard.total(seat),
        rounds_won: view.scorecard.rounds_won(seat).into(),
        showing: view.showing_value(seat),
    };
    proto::GolfState {
        rules: Some(render_rules(&view.options)),
        grids: view.seating.open().iter().map(grid).collect(),
        discard_top: view.pile.last().copied().map(cards::card),
        discard_count: view.pile.len() as i32,
        stock_count: view.stock_count as i32,
        holds_drawn_card: view.holds_drawn_card,
        drawn_card: own_cards(view).drawn_card,
        finisher_id: at.id_or_empty(view.finisher),
    }
}

pub fn own_cards(view: &View) -> proto::GolfState {
    proto::GolfState { drawn_card: view.drawn_card().map(cards::card), ..Default::default() }
}

pub fn is_private(event: &Event) -> bool {
    matches!(event, Event::Drew(_))
}

pub fn render_event(at: Viewpoint<'_>, event: &Event) -> proto::event::Kind {
    use golf_event::*;
    let up = |card: Card| Some(cards::card(card));
    let flipped =
        |seat, slot, card| CardFlipped { player_id: at.id(seat), position: Some(position(slot)), card: up(card) };
    let placed = |seat, slot, card, discarded| CardPlaced {
        player_id: at.id(seat),
        position: Some(position(slot)),
        card: up(card),
        discarded: up(discarded),
    };
    let kind = match *event {
        Event::GridsDealt(ref grids) => return at.dealt(1, flights(at, grids)),
        Event::PileStarted { card } => Kind::PileStarted(PileStarted { card: up(card) }),
        Event::TurnStarted { seat } => Kind::TurnStarted(TurnStarted { player_id: at.id(seat) }),
        Event::Flipped { seat, slot, card } => Kind::CardFlipped(flipped(seat, slot, card)),
        Event::Reshuffled { ref stock } => Kind::Reshuffled(Reshuffled { stock_count: stock.count() as i32 }),
        Event::Drew(drawn) => Kind::CardDrawn(CardDrawn { player_id: at.id(drawn.seat), card: at.seen(drawn) }),
        Event::Swapped { seat, slot, card, discarded } => Kind::CardSwapped(placed(seat, slot, card, discarded)),
        Event::TookDiscard { seat, slot, card, discarded } => Kind::DiscardTaken(placed(seat, slot, card, discarded)),
        Event::Discarded { seat, card, .. } => {
            Kind::CardDiscarded(CardDiscarded { player_id: at.id(seat), card: up(card) })
        }
        Event::SkippedFlip { seat } => Kind::FlipSkipped(FlipSkipped { player_id: at.id(seat) }),
        Event::Knocked { seat } => Kind::Knocked(Knocked { player_id: at.id(seat) }),
        Event::Revealed { seat, slot, card } => Kind::CardRevealed(flipped(seat, slot, card)),
        Event::WentOut { seat } => Kind::WentOut(WentOut { player_id: at.id(seat) }),
        Event::RoundScored(ref scores) => {
            Kind::RoundScored(RoundScored { scores: scores.iter().map(|each| score(at, each)).collect() })
        }
        Event::PackEnlarged { decks } => Kind::PackEnlarged(PackEnlarged { decks: decks.into() }),
    };
    proto::event::Kind::Golf(proto::GolfEvent { kind: Some(kind) })
}

fn flights(at: Viewpoint<'_>, grids: &[(Seat, FaceDown)]) -> Vec<proto::DealtCard> {
    let flight = |seat, slot| proto::DealtCard { player_id: at.id(seat), card: None, position: Some(position(slot)) };
    Slot::all().flat_map(|slot| grids.iter().map(move |&(seat, _)| flight(seat, slot))).collect()
}

fn score(at: Viewpoint<'_>, score: &Score) -> proto::GolfScore {
    let adjustment = |&(rule, points): &(HouseRule, i8)| {
        let rule = match rule {
            HouseRule::Wolfpack => Rule::Wolfpack,
            HouseRule::FourOfAKind => Rule::FourOfAKind,
            HouseRule::Blackjack => Rule::Blackjack,
            HouseRule::KnockPenalty => Rule::KnockPenalty,
            HouseRule::KnockBonus => Rule::KnockBonus,
            HouseRule::UnderdogBonus => Rule::UnderdogBonus,
            HouseRule::TiedShame => Rule::TiedShame,
        };
        proto::GolfAdjustment { rule: rule.into(), points: points.into() }
    };
    proto::GolfScore {
        player_id: at.id(score.seat),
        columns: score.columns.map(i32::from).into(),
        adjustments: score.adjustments.iter().map(adjustment).collect(),
        score: score.total(),
        won: score.won,
    }
}
