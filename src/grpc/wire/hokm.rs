//! Hokm on the wire.

use super::{Viewpoint, cards, fields, status::Invalid};
use crate::{
    games::hokm::{Event, Move, Options, Team, Trick, View},
    proto::{self, hokm_event, hokm_move},
};

pub fn parse_rules(rules: proto::HokmRules, _: &proto::StartGameRequest) -> Result<Options, Invalid> {
    let target_points = fields::number("hokm.target_points", rules.target_points, Options::TARGET_POINTS)?;
    Ok(Options {
        target_points: target_points.unwrap_or(Options::default().target_points),
        no_kot: rules.no_kot,
        rotate_every_round: rules.rotate_every_round,
    })
}

pub fn render_rules(&Options { target_points, no_kot, rotate_every_round }: &Options) -> proto::HokmRules {
    proto::HokmRules { target_points: Some(target_points.into()), no_kot, rotate_every_round }
}

pub fn parse_move(play: proto::HokmMove) -> Result<Move, Invalid> {
    match play.kind {
        Some(hokm_move::Kind::SelectTrump(suit)) => {
            cards::parse_suit("move.hokm.select_trump", suit).map(Move::SelectTrump)
        }
        Some(hokm_move::Kind::PlayCard(card)) => {
            cards::parse_card(card).map(Move::PlayCard).map_err(|invalid| invalid.within("move.hokm.play_card"))
        }
        None => Err(Invalid::field("move.hokm", "is empty; send one of legal_moves")),
    }
}

pub fn render_move(play: Move) -> proto::HokmMove {
    let kind = match play {
        Move::SelectTrump(suit) => hokm_move::Kind::SelectTrump(cards::suit(suit)),
        Move::PlayCard(card) => hokm_move::Kind::PlayCard(cards::card(card)),
    };
    proto::HokmMove { kind: Some(kind) }
}

pub fn render_state(at: Viewpoint<'_>, view: &View) -> proto::HokmState {
    let trick =
        |trick: Option<Trick>| trick.map_or_else(Vec::new, |trick| trick.plays().map(|play| at.played(play)).collect());
    let last_trick = view.tricks.last().copied();
    let team = |team: Team| proto::HokmTeam {
        player_ids: at.ids(team.seats()),
        tricks: view.board.map_or(0, |board| board.tricks(team).into()),
        points: view.points[team as usize].into(),
    };
    proto::HokmState {
        rules: Some(render_rules(&view.options)),
        hakem_id: at.id(view.hakem),
        trump: view.board.map_or(0, |board| cards::suit(board.trump)),
        hand: view.hand.into_iter().map(cards::card).collect(),
        hand_sizes: view.hand_sizes.0.map(|size| size as i32).into(),
        deck_count: view.deck_count as i32,
        trick: trick(view.board.map(|board| board.trick)),
        last_trick: trick(last_trick),
        teams: Team::BOTH.map(team).into(),
        last_trick_winner_id: at.id_or_empty(view.last_trick_winner()),
    }
}

pub fn render_event(at: Viewpoint<'_>, event: &Event) -> proto::event::Kind {
    use hokm_event::Kind;
    let kind = match *event {
        Event::BatchDealt { batch, ref cards } => {
            let flights = cards.iter().map(|dealt| proto::DealtCard {
                player_id: at.id(dealt.seat),
                card: dealt.seen_by(at.viewer).map(cards::card),
                position: None,
            });
            return at.dealt(batch, flights.collect());
        }
        Event::TrumpSelected { hakem, trump } => {
            Kind::TrumpSelected(hokm_event::TrumpSelected { player_id: at.id(hakem), suit: cards::suit(trump) })
        }
        Event::CardPlayed { seat, card } => Kind::CardPlayed(at.played((seat, card))),
        Event::TrickWon { seat, card } => {
            Kind::TrickWon(hokm_event::TrickWon { player_id: at.id(seat), card: Some(cards::card(card)) })
        }
        Event::RoundScored { winners, points } => Kind::RoundScored(hokm_event::RoundScored {
            winner_ids: at.ids(winners.seats()),
            points: points.into(),
            kot_bonus: i32::from(points) - 1,
        }),
    };
    proto::event::Kind::Hokm(proto::HokmEvent { kind: Some(kind) })
}
