//! What a hint needs of a table, now or at a past version.

use super::{Entry, Event, Table};
use crate::{
    games::{Choice, Move, Skill, bot_generator},
    seating::Seat,
};

/// What became of a player's turn.
#[derive(Debug, PartialEq)]
pub enum Sequel {
    Made(Move),
    /// They gave up the seat first, or the round or the game was stopped.
    NoMove,
    StillToMove,
}

impl Table {
    /// The choices of `seat`, given the strong bot's move, to be worked out later and elsewhere. Like a bot's
    /// [thought](Self::thought), it captures the seat's view and a generator, and nothing else of the table.
    pub fn appraisal(&self, seat: Seat, made: Option<Move>) -> impl FnOnce(Move) -> Option<Vec<Choice>> + Send + use<> {
        let view = self.game.bots_view(self.seating, seat, Skill::Strong);
        let (mut rng, can_win) =
            (bot_generator(&self.setup.key, self.version, seat), self.seating.contenders().contains(seat));
        move |best| {
            let mut choices = view.choices(best, made, &mut rng)?;
            if !can_win {
                choices.iter_mut().for_each(|choice| choice.win_chance = 0.0);
            }
            Some(choices)
        }
    }

    /// What `entry`, which made the next version, did with the turn of `player`. A successor's move is none of theirs to see.
    pub fn sequel(&self, player: &str, entry: &Entry) -> Sequel {
        let Some(seat) = self.find(player).filter(|&seat| self.to_move().contains(seat)) else { return Sequel::NoMove };
        let [_, play, rest] = entry.parts();
        if let Some(Event::Game(first)) = play.first()
            && first.mover().or(self.to_move().lowest()) == Some(seat)
        {
            return self.game.move_of(first).map_or(Sequel::NoMove, Sequel::Made);
        }
        if rest.iter().any(|event| matches!(event, Event::PackGathered(_))) {
            Sequel::NoMove
        } else {
            Sequel::StillToMove
        }
    }
}
