//! Hokm on the wire.

use super::{Viewpoint, cards, fields, status::Invalid};
use crate::{
    games::{
        Private,
        hokm::{Event, Move, NoTrump, Options, Trick, Trump, View},
    },
    proto::{self, hokm_event, hokm_move},
};

pub fn parse_rules(rules: proto::HokmRules, _: &proto::StartGameRequest) -> Result<Options, Invalid> {
    let proto::HokmRules { target_points, no_kot, rotate_every_round, no_trump_calls, baam } = rules;
    let target_points = fields::number("hokm.target_points", target_points, Options::TARGET_POINTS)?;
    if baam && no_kot {
        return Err(Invalid::field("hokm.baam", "follows a kot, so it cannot go with hokm.no_kot"));
    }
    let target_points = target_points.unwrap_or(Options::default().target_points);
    Ok(Options { target_points, no_kot, rotate_every_round, no_trump_calls, baam })
}

pub fn render_rules(options: &Options) -> proto::HokmRules {
    let Options { target_points, no_kot, rotate_every_round, no_trump_calls, baam } = *options;
    proto::HokmRules { target_points: Some(target_points.into()), no_kot, rotate_every_round, no_trump_calls, baam }
}

pub fn parse_move(play: &proto::HokmMove) -> Result<Move, Invalid> {
    use hokm_move::Kind;
    let parse = |field: &str, card: proto::Card| cards::parse_card(card).map_err(|invalid| invalid.within(field));
    Ok(match play.kind {
        Some(Kind::SelectTrump(suit)) => {
            Move::SelectTrump(Trump::Suit(cards::parse_suit("move.hokm.select_trump", suit)?))
        }
        Some(Kind::SelectNoTrump(call)) => Move::SelectTrump(Trump::None(parse_no_trump(call)?)),
        Some(Kind::Discard(card)) => Move::Discard(parse("move.hokm.discard", card)?),
        Some(Kind::Keep(_)) => Move::Keep,
        Some(Kind::Decline(_)) => Move::Decline,
        Some(Kind::PlayCard(card)) => Move::PlayCard(parse("move.hokm.play_card", card)?),
        None => return Err(Invalid::field("move.hokm", "is empty; send one of legal_moves")),
    })
}

fn parse_no_trump(number: i32) -> Result<NoTrump, Invalid> {
    const FIELD: &str = "move.hokm.select_no_trump";
    match fields::choice(FIELD, number)? {
        proto::NoTrump::Unspecified => Err(Invalid::field(FIELD, "is required: saras, naras or tak naras")),
        proto::NoTrump::Saras => Ok(NoTrump::Saras),
        proto::NoTrump::Naras => Ok(NoTrump::Naras),
        proto::NoTrump::TakNaras => Ok(NoTrump::TakNaras),
    }
}

fn no_trump(order: NoTrump) -> i32 {
    let call = match order {
        NoTrump::Saras => proto::NoTrump::Saras,
        NoTrump::Naras => proto::NoTrump::Naras,
        NoTrump::TakNaras => proto::NoTrump::TakNaras,
    };
    call.into()
}

/// A suit and a no-trump call, of which one is unspecified.
fn call(trump: Trump) -> (i32, i32) {
    match trump {
        Trump::Suit(suit) => (cards::suit(suit), 0),
        Trump::None(order) => (0, no_trump(order)),
    }
}

pub fn render_move(play: Move) -> proto::HokmMove {
    use hokm_move::Kind;
    let kind = match play {
        Move::SelectTrump(Trump::Suit(suit)) => Kind::SelectTrump(cards::suit(suit)),
        Move::SelectTrump(Trump::None(order)) => Kind::SelectNoTrump(no_trump(order)),
        Move::Discard(card) => Kind::Discard(cards::card(card)),
        Move::Keep => Kind::Keep(hokm_move::Keep {}),
        Move::Decline => Kind::Decline(hokm_move::Decline {}),
        Move::PlayCard(card) => Kind::PlayCard(cards::card(card)),
    };
    proto::HokmMove { kind: Some(kind) }
}

pub fn render_state(at: Viewpoint<'_>, view: &View) -> proto::HokmState {
    let (trump, no_trump) = view.trump.map(call).unwrap_or_default();
    let proto::HokmState { hand, offered_card, thrown_cards, .. } = own_cards(view);
    let plays = |trick: Option<Trick>| trick.into_iter().flat_map(Trick::plays).map(|play| at.played(play)).collect();
    let team = |side| proto::HokmTeam {
        player_ids: at.ids(view.sides.seats(side)),
        tricks: view.board.map_or(0, |board| board.tricks[side].into()),
        points: view.points[side].into(),
    };
    proto::HokmState {
        rules: Some(render_rules(&view.options)),
        hakem_id: at.id(view.hakem),
        trump,
        hand,
        hand_sizes: view.hand_sizes.0[..view.sides.players()].iter().map(|&size| size as i32).collect(),
        deck_count: view.deck_count as i32,
        trick: plays(view.board.map(|board| board.trick)),
        last_trick: plays(view.tricks.last().copied()),
        teams: view.sides.all().map(team).collect(),
        last_trick_winner_id: at.id_or_empty(view.last_trick_winner()),
        no_trump,
        offered_card,
        thrown_cards,
    }
}

pub fn own_cards(view: &View) -> proto::HokmState {
    proto::HokmState {
        hand: cards::list(view.hand),
        offered_card: view.offered.map(cards::card),
        thrown_cards: cards::list(view.thrown),
        ..Default::default()
    }
}

pub fn is_private(event: &Event) -> bool {
    matches!(event, Event::BatchDealt(_) | Event::Discarded(_) | Event::CardOffered(_) | Event::OfferAnswered { .. })
}

pub fn render_event(at: Viewpoint<'_>, event: &Event) -> proto::event::Kind {
    use hokm_event::*;
    let private = |card: Private| PrivateCard { player_id: at.id(card.seat), card: at.seen(card) };
    let kind = match *event {
        Event::BatchDealt(ref batch) => return at.batch(batch),
        Event::TrumpSelected { hakem, trump } => {
            let (suit, no_trump) = call(trump);
            Kind::TrumpSelected(TrumpSelected { player_id: at.id(hakem), suit, no_trump })
        }
        Event::Discarded(card) => Kind::CardLaidAside(private(card)),
        Event::CardOffered(card) => Kind::CardOffered(private(card)),
        Event::OfferAnswered { kept: true, thrown, .. } => {
            Kind::OfferKept(OfferKept { player_id: at.id(thrown.seat), thrown: at.seen(thrown) })
        }
        Event::OfferAnswered { kept: false, taken, .. } => {
            Kind::OfferDeclined(OfferDeclined { player_id: at.id(taken.seat), taken: at.seen(taken) })
        }
        Event::CardPlayed { seat, card } => Kind::CardPlayed(at.played((seat, card))),
        Event::TrickWon { seat, card } => {
            Kind::TrickWon(TrickWon { player_id: at.id(seat), card: Some(cards::card(card)) })
        }
        Event::RoundScored { winners, points, baam } => Kind::RoundScored(RoundScored {
            winner_ids: at.ids(at.sides().seats(winners)),
            points: points.into(),
            kot_bonus: i32::from(points) - 1,
            baam,
        }),
    };
    proto::event::Kind::Hokm(proto::HokmEvent { kind: Some(kind) })
}
