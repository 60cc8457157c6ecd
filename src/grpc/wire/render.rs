//! Events, hints, summaries and results out. Cards reach this module only in an event that says who may see them, or in the
//! proof of a deal that is over.

use std::sync::Arc;

use prost_types::{Duration, Timestamp};

use super::{Viewpoint, cards, games};
use crate::{
    engine::Hint,
    games::{Choice, Phase, Skill},
    proto::{self, event::Kind},
    seating::SeatSet,
    table::{
        Actor, Cut, EndReason, Entry, Event, Exit, GameResult, Millis, Pause, Player, Proof, Standing, Summary, Time,
    },
};

impl Viewpoint<'_> {
    /// `entry` must be the one that made this version of the table.
    pub fn events(self, entry: Option<&Entry>) -> Vec<proto::Event> {
        let Some(entry) = entry else { return Vec::new() };
        let (actor, mut events) = (actor(entry.actor).into(), Vec::new());
        for event in &entry.events {
            self.event(event, |kind| events.push(proto::Event { actor, kind: Some(kind) }));
        }
        events
    }

    fn event(self, event: &Event, mut add: impl FnMut(Kind)) {
        let kind = match event {
            Event::DealerDrawn { turned } => {
                Kind::DealerDrawn(proto::DealerDrawn { cards: turned.iter().map(|&up| self.played(up)).collect() })
            }
            &Event::RoundStarted { dealer } => Kind::RoundStarted(proto::RoundStarted {
                round: self.table.round() as i32,
                dealer_id: self.id(dealer),
                first_player_id: self.id(self.table.seating().next(dealer)),
            }),
            Event::PackGathered(pack) => Kind::PackGathered(proto::PackGathered { card_count: pack.count() as i32 }),
            Event::Game(event) => return games::render_events(self, event, add),
            Event::RoundAbandoned => Kind::RoundAbandoned(proto::RoundAbandoned {}),
            &Event::SeatClosed { seat, .. } => Kind::SeatClosed(proto::SeatClosed {
                player_id: self.id(seat),
                dealer_id: self.id_or_empty(self.dealer()),
            }),
            Event::PlayerReplaced { predecessor, successor, .. } => Kind::PlayerReplaced(proto::PlayerReplaced {
                player_id: String::from(&**predecessor),
                successor: Some(player(successor)),
            }),
            Event::GameEnded(ending) => Kind::GameEnded(proto::GameEnded {
                reason: end_reason(ending.reason).into(),
                winner_ids: ids(self.table.winner_ids(ending)),
            }),
            Event::PlayerAdded { player: added, score } => {
                Kind::PlayerAdded(proto::PlayerAdded { player: Some(player(added)), score: *score })
            }
            Event::Resigned { player, .. } => Kind::Resigned(proto::Resigned { player_id: String::from(&**player) }),
            &Event::Paused(why) => Kind::GamePaused(proto::GamePaused { table_empty: why == Pause::TableEmpty }),
            Event::Resumed => Kind::GameResumed(proto::GameResumed {}),
            Event::DealCommitted(key) => {
                Kind::DealCommitted(proto::DealCommitted { commitment: key.commitment().into() })
            }
            Event::DeckCut { cut: made, .. } => Kind::DeckCut(cut(made)),
            Event::DealThrownIn => Kind::DealThrownIn(proto::DealThrownIn {}),
            Event::DealRevealed(whole) => Kind::DealRevealed(proof(whole)),
        };
        add(kind);
    }
}

pub(super) fn proof(Proof { commitment, cuts, key, pack }: &Proof) -> Box<proto::DealProof> {
    Box::new(proto::DealProof {
        commitment: commitment.into(),
        cuts: cuts.iter().map(cut).collect(),
        key: key.map(Vec::from).unwrap_or_default(),
        pack: cards::list(pack.iter().copied()),
    })
}

fn cut(cut: &Cut) -> proto::Cut {
    proto::Cut { player_id: String::from(&*cut.player), cut: cut.bytes.to_vec() }
}

pub fn summary(summary: &Summary) -> proto::GameSummary {
    let Summary { id, game, version, updated, roster, status, .. } = summary;
    let ids = |places: SeatSet| -> Vec<String> {
        places.iter().filter_map(|place| Some(String::from(&*roster.players.get(place.number())?.id))).collect()
    };
    proto::GameSummary {
        game_id: String::from(&**id),
        version: *version as i32,
        phase: phase(summary.phase).into(),
        players: roster.players.iter().map(player).collect(),
        game: game.to_string(),
        labels: (&roster.labels).into(),
        round: status.round as i32,
        update_time: Some(timestamp(*updated)),
        waiting_for: ids(status.waiting_for),
        turn_deadline: summary.deadline().map(timestamp),
        paused: status.paused,
        winner_ids: [ids(status.winners), self::ids(&roster.departed_winners)].concat(),
        end_reason: status.end_reason.map_or(proto::EndReason::Unspecified, end_reason).into(),
    }
}

pub fn result(result: &GameResult) -> proto::GameResult {
    proto::GameResult {
        game_id: String::from(&*result.id),
        game: result.game.to_string(),
        labels: (&result.labels).into(),
        version: result.version as i32,
        start_time: Some(timestamp(result.started)),
        end_time: Some(timestamp(result.ended)),
        end_reason: end_reason(result.reason).into(),
        winner_ids: ids(&result.winners),
        standings: standings(&result.standings),
        waiting_for: ids(&result.waiting_for),
        paused: result.paused,
    }
}

pub fn hint(Hint { version, play, choices }: Hint) -> proto::SuggestMoveResponse {
    let choice = |Choice { play, win_chance }| proto::Choice {
        r#move: Some(games::render_move(play)),
        win_chance: win_chance.into(),
    };
    let (r#move, choices) = (Some(games::render_move(play)), choices.into_iter().map(choice).collect());
    proto::SuggestMoveResponse { r#move, version: version as i32, choices }
}

pub fn ids<'a>(ids: impl IntoIterator<Item = &'a Arc<str>>) -> Vec<String> {
    ids.into_iter().map(|id| String::from(&**id)).collect()
}

pub(super) fn standings(standings: &[Standing]) -> Vec<proto::Standing> {
    standings.iter().map(standing).collect()
}

fn standing(standing: &Standing) -> proto::Standing {
    let exit = match standing.exit {
        Exit::Stayed => proto::Exit::Stayed,
        Exit::Left => proto::Exit::Left,
        Exit::Resigned => proto::Exit::Resigned,
        Exit::Replaced => proto::Exit::Replaced,
        Exit::Absent => proto::Exit::Absent,
    };
    proto::Standing {
        player_id: String::from(&*standing.id),
        bot: bot(standing.bot).into(),
        side: standing.side as i32,
        score: standing.score,
        rank: standing.rank as i32,
        exit: exit.into(),
        timeouts: standing.timeouts as i32,
        turns: standing.turns as i32,
        turns_away: standing.turns_away as i32,
    }
}

pub(super) fn player(player: &Player) -> proto::Player {
    proto::Player { id: String::from(&*player.id), name: String::from(&*player.name), bot: bot(player.bot).into() }
}

fn bot(skill: Option<Skill>) -> proto::Bot {
    match skill {
        None => proto::Bot::Unspecified,
        Some(Skill::Easy) => proto::Bot::Easy,
        Some(Skill::Normal) => proto::Bot::Normal,
        Some(Skill::Strong) => proto::Bot::Strong,
    }
}

pub(super) fn timestamp(Time(millis): Time) -> Timestamp {
    Timestamp { seconds: millis.div_euclid(1_000), nanos: millis.rem_euclid(1_000) as i32 * 1_000_000 }
}

pub(super) fn duration(millis: Millis) -> Duration {
    Duration { seconds: millis / 1_000, nanos: (millis % 1_000) as i32 * 1_000_000 }
}

pub(super) fn phase(phase: Phase) -> proto::Phase {
    match phase {
        Phase::AwaitingDeal => proto::Phase::AwaitingDeal,
        Phase::TrumpSelection => proto::Phase::TrumpSelection,
        Phase::Discarding => proto::Phase::Discarding,
        Phase::Drawing => proto::Phase::Drawing,
        Phase::InitialFlip => proto::Phase::InitialFlip,
        Phase::Playing => proto::Phase::Playing,
        Phase::FinalTurn => proto::Phase::FinalTurn,
        Phase::RoundOver => proto::Phase::RoundOver,
        Phase::GameOver => proto::Phase::GameOver,
    }
}

fn actor(actor: Actor) -> proto::Actor {
    match actor {
        Actor::Gateway => proto::Actor::Gateway,
        Actor::Player => proto::Actor::Player,
        Actor::Bot => proto::Actor::Bot,
        Actor::Clock => proto::Actor::Clock,
        Actor::AutoAdvance => proto::Actor::AutoAdvance,
    }
}

pub(super) fn end_reason(reason: EndReason) -> proto::EndReason {
    match reason {
        EndReason::PlayedOut => proto::EndReason::PlayedOut,
        EndReason::Deserted => proto::EndReason::Deserted,
        EndReason::VersionLimit => proto::EndReason::VersionLimit,
        EndReason::Resigned => proto::EndReason::Resigned,
        EndReason::Declared => proto::EndReason::Declared,
        EndReason::Deleted => proto::EndReason::Deleted,
        EndReason::Expired => proto::EndReason::Expired,
    }
}
