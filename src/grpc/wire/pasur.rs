//! Pasur on the wire.

use super::{Viewpoint, cards, fields, status::Invalid};
use crate::{
    cards::{CardSet, Suit},
    games::pasur::{Event, Move, Options, Score, View},
    proto::{self, pasur_event},
};

pub fn parse_rules(rules: proto::PasurRules, _: &proto::StartGameRequest) -> Result<Options, Invalid> {
    let (proto::PasurRules { target_points, sur_limit, surs_stand }, standard) = (rules, Options::default());
    let target_points = fields::number("pasur.target_points", target_points, Options::TARGET_POINTS)?;
    let sur_limit = fields::number("pasur.sur_limit", sur_limit, Options::SUR_LIMIT)?;
    Ok(Options {
        target_points: target_points.unwrap_or(standard.target_points),
        sur_limit: sur_limit.unwrap_or(standard.sur_limit),
        surs_stand,
    })
}

pub fn render_rules(&Options { target_points, sur_limit, surs_stand }: &Options) -> proto::PasurRules {
    proto::PasurRules { target_points: Some(target_points.into()), sur_limit: Some(sur_limit.into()), surs_stand }
}

pub fn parse_move(play: &proto::PasurMove) -> Result<Move, Invalid> {
    const CARD: &str = "move.pasur.card";
    const CAPTURED: &str = "move.pasur.captured";
    let card = play.card.ok_or_else(|| Invalid::field(CARD, "is required; send one of legal_moves"))?;
    let (card, mut captured) = (cards::parse_card(card).map_err(|invalid| invalid.within(CARD))?, CardSet::EMPTY);
    for &listed in &play.captured {
        let taken = cards::parse_card(listed).map_err(|invalid| invalid.within(CAPTURED))?;
        if captured.contains(taken) {
            return Err(Invalid::field(CAPTURED, format!("lists the {taken} twice")));
        }
        captured |= taken.into();
    }
    Ok(Move { card, captured })
}

pub fn render_move(Move { card, captured }: Move) -> proto::PasurMove {
    proto::PasurMove { card: Some(cards::card(card)), captured: cards::list(captured) }
}

pub fn render_state(at: Viewpoint<'_>, view: &View) -> proto::PasurState {
    let (board, sides) = (&view.board, view.board.sides);
    let team = |side| proto::PasurTeam {
        player_ids: at.ids(sides.seats(side)),
        captured_count: board.captured[side].len() as i32,
        clubs: board.captured[side].of_suit(Suit::Clubs).len() as i32,
        surs: board.surs[side].into(),
        round_scores: view.scorecard.rounds.iter().map(|round| round[side]).collect(),
        points: view.scorecard.points[side],
    };
    proto::PasurState {
        rules: Some(render_rules(&view.options)),
        hand: own_cards(view).hand,
        hand_sizes: view.hand_sizes.0[..sides.players()].iter().map(|&size| size as i32).collect(),
        pool: cards::list(view.pool.iter().copied()),
        deck_count: view.deck_count as i32,
        teams: sides.all().map(team).collect(),
    }
}

pub fn own_cards(view: &View) -> proto::PasurState {
    proto::PasurState { hand: cards::list(view.hand), ..Default::default() }
}

pub fn is_private(event: &Event) -> bool {
    matches!(event, Event::BatchDealt(_))
}

pub fn render_event(at: Viewpoint<'_>, event: &Event) -> proto::event::Kind {
    use pasur_event::*;
    let kind = match *event {
        Event::BatchDealt(ref batch) => return at.batch(batch),
        Event::PoolLaid(ref pool) => Kind::PoolLaid(PoolLaid { cards: cards::list(pool.iter().copied()) }),
        Event::CardPlayed { seat, play } => Kind::CardPlayed(CardPlayed {
            player_id: at.id(seat),
            card: Some(cards::card(play.card)),
            captured: cards::list(play.captured),
        }),
        Event::SurMade { seat } => Kind::SurMade(SurMade { player_id: at.id(seat) }),
        Event::SursCancelled => Kind::SursCancelled(SursCancelled {}),
        Event::PoolSwept { seat, cards } => {
            Kind::PoolSwept(PoolSwept { player_id: at.id(seat), cards: cards::list(cards) })
        }
        Event::RoundScored(ref scores) => {
            Kind::RoundScored(RoundScored { scores: scores.iter().map(|&each| score(at, each)).collect() })
        }
    };
    proto::event::Kind::Pasur(proto::PasurEvent { kind: Some(kind) })
}

fn score(at: Viewpoint<'_>, score: Score) -> proto::PasurScore {
    proto::PasurScore {
        player_ids: at.ids(at.sides().seats(score.side)),
        clubs: score.clubs.into(),
        ten_of_diamonds: score.ten_of_diamonds.into(),
        two_of_clubs: score.two_of_clubs.into(),
        aces: score.aces.into(),
        jacks: score.jacks.into(),
        surs: score.surs.into(),
        score: score.total(),
    }
}
