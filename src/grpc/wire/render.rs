//! States and events out, built from nothing for one viewer. Cards reach this module only through a
//! game's view, or in an event that says who may see them.

use prost_types::Timestamp;

use super::{Viewpoint, games};
use crate::{
    games::{Phase, Skill},
    proto::{self, event::Kind},
    seating::{Seat, SeatSet},
    table::{Actor, EndReason, Entry, Event, Player, Summary, Time},
};

impl Viewpoint<'_> {
    pub fn state(self) -> proto::GameState {
        let Self { table, viewer } = self;
        let view = table.view(viewer);
        let index = |seat: Option<Seat>| table.seating().index_of(seat?).map(|index| index as i32);
        let (dealer, turn, waiting_for) = (self.dealer(), table.turn(), table.waiting_for());
        let may_move = viewer.is_some_and(|seat| waiting_for.contains(seat));
        proto::GameState {
            game_id: String::from(&**table.id()),
            version: table.version() as i32,
            update_time: Some(timestamp(table.updated())),
            viewer_id: self.id_or_empty(viewer),
            phase: phase(table.phase()).into(),
            round: table.round() as i32,
            players: table.seated().map(player).collect(),
            dealer_id: self.id_or_empty(dealer),
            dealer_idx: index(dealer),
            current_player_id: self.id_or_empty(turn),
            current_player_idx: index(turn),
            waiting_for: self.ids(waiting_for),
            legal_moves: if may_move {
                view.legal_moves().into_iter().map(games::render_move).collect()
            } else {
                Vec::new()
            },
            turn_deadline: table.deadline().map(timestamp),
            winner_ids: self.ids(table.ending().map_or(SeatSet::EMPTY, |ending| ending.winners)),
            fixed_deal: table.is_fixed_deal(),
            autopilot_ids: self.ids(table.people().iter().filter(|&seat| table.player(seat).bot.is_some()).collect()),
            end_reason: table.ending().map_or(proto::EndReason::Unspecified, |ending| end_reason(ending.reason)).into(),
            game: Some(games::render_state(self, &view)),
        }
    }

    /// `entry` must be the one that made this version of the table.
    pub fn events(self, entry: &Entry) -> Vec<proto::Event> {
        let actor = actor(entry.actor).into();
        entry.events.iter().map(|event| proto::Event { actor, kind: Some(self.event(event)) }).collect()
    }

    pub fn view(self, entry: Option<&Entry>) -> proto::View {
        proto::View { state: Some(self.state()), events: entry.map(|entry| self.events(entry)).unwrap_or_default() }
    }

    fn event(self, event: &Event) -> Kind {
        match event {
            Event::DealerDrawn { turned } => {
                Kind::DealerDrawn(proto::DealerDrawn { cards: turned.iter().map(|&up| self.played(up)).collect() })
            }
            &Event::RoundStarted { dealer } => Kind::RoundStarted(proto::RoundStarted {
                round: self.table.round() as i32,
                dealer_id: self.id(dealer),
                first_player_id: self.id(self.table.seating().next(dealer)),
            }),
            Event::PackGathered(pack) => Kind::PackGathered(proto::PackGathered { card_count: pack.count() as i32 }),
            Event::Game(event) => games::render_event(self, event),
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
                winner_ids: self.ids(ending.winners),
            }),
        }
    }
}

pub fn summary(summary: &Summary) -> proto::GameSummary {
    proto::GameSummary {
        game_id: String::from(&*summary.id),
        version: summary.version as i32,
        phase: phase(summary.phase).into(),
        players: summary.players.iter().map(player).collect(),
        game: summary.game.to_string(),
    }
}

fn player(player: &Player) -> proto::Player {
    let bot = match player.bot {
        None => proto::Bot::Unspecified,
        Some(Skill::Easy) => proto::Bot::Easy,
        Some(Skill::Normal) => proto::Bot::Normal,
        Some(Skill::Strong) => proto::Bot::Strong,
    };
    proto::Player { id: String::from(&*player.id), name: String::from(&*player.name), bot: bot.into() }
}

fn timestamp(Time(millis): Time) -> Timestamp {
    Timestamp { seconds: millis.div_euclid(1_000), nanos: millis.rem_euclid(1_000) as i32 * 1_000_000 }
}

fn phase(phase: Phase) -> proto::Phase {
    match phase {
        Phase::AwaitingDeal => proto::Phase::AwaitingDeal,
        Phase::TrumpSelection => proto::Phase::TrumpSelection,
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

fn end_reason(reason: EndReason) -> proto::EndReason {
    match reason {
        EndReason::PlayedOut => proto::EndReason::PlayedOut,
        EndReason::Deserted => proto::EndReason::Deserted,
        EndReason::VersionLimit => proto::EndReason::VersionLimit,
    }
}
