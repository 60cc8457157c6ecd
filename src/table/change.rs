//! Deciding a change. It is worked out on a copy, so a refusal at any point leaves no trace.

use std::sync::Arc;

use super::{Actor, Entry, Event, Player, Setup, Table, TableRefusal, Time, draft::Draft};
use crate::{
    games::{Chance, Move, Phase, Refusal, Rerun, Shuffler, find_move, with_typed_card},
    seating::Seat,
};

#[derive(Clone, Debug)]
pub enum Command {
    Deal {
        redeal: bool,
    },
    Cut {
        player: String,
        bytes: Vec<u8>,
        commitment: Vec<u8>,
    },
    Move {
        player: String,
        play: Move,
    },
    /// A move in words.
    Say {
        player: String,
        text: String,
    },
    NextRound {
        abandon: bool,
    },
    Remove {
        player: String,
    },
    Replace {
        player: String,
        successor: Player,
    },
    Add {
        player: Player,
        score: Option<i32>,
    },
    Resign {
        player: String,
    },
    Declare {
        winners: Vec<String>,
    },
    Pause,
    Resume,
    /// Only the table's own clock gives these two.
    WaitForPeople,
    StopWaiting,
}

/// One version: the table as it then stands, and what led there.
#[derive(Clone, Debug)]
pub struct Change {
    pub table: Table,
    pub entry: Entry,
}

impl Table {
    /// Version 1 of a new game.
    pub fn start_with(shuffler: &dyn Shuffler, setup: Arc<Setup>, now: Time) -> Result<Change, TableRefusal> {
        let empty = Self::new(setup);
        let mut draft = Draft::on(&empty, shuffler, Actor::Gateway, now);
        let mut dealer = draft.table.seating.dealer();
        if draft.table.setup.draw_for_dealer {
            let turned;
            let shuffled = draft.chance().shuffle(draft.table.game.pack());
            (turned, dealer) = draft.table.seating.draw_for_dealer(&shuffled);
            draft.push(Event::DealerDrawn { turned });
        }
        draft.start_round(dealer)?;
        draft.finish()
    }

    /// The next version, if `command` is allowed.
    pub fn decide_with(
        &self,
        shuffler: &dyn Shuffler,
        command: &Command,
        actor: Actor,
        now: Time,
    ) -> Result<Change, TableRefusal> {
        let rerun =
            self.setup.imported.as_ref().map(|imported| Rerun { shuffles: &imported.shuffles, otherwise: shuffler });
        let mut draft = Draft::on(self, rerun.as_ref().map_or(shuffler, |rerun| rerun), actor, now);
        match command {
            &Command::Deal { redeal } => draft.deal_on_request(redeal)?,
            Command::Cut { player, bytes, commitment } => draft.cut(self.seat_in_play(player)?, bytes, commitment)?,
            &Command::NextRound { abandon } => draft.next_round(abandon)?,
            Command::Move { player, play } => draft.play(self.seat_in_play(player)?, *play)?,
            Command::Say { player, text } => {
                let seat = self.seat_to_move(player)?;
                draft.play(seat, self.read_move(seat, text, draft.chance())?)?;
            }
            Command::Remove { player } => draft.remove(self.seat_in_play(player)?)?,
            Command::Replace { player, successor } => draft.replace(self.seat_in_play(player)?, successor)?,
            Command::Add { player, score } => draft.add(player, *score)?,
            Command::Resign { player } => draft.resign_on_request(self.seat_in_play(player)?)?,
            Command::Declare { winners } => draft.declare(winners)?,
            Command::Pause => draft.pause()?,
            Command::Resume => draft.resume()?,
            Command::WaitForPeople => draft.wait_for_people(),
            Command::StopWaiting => draft.stop_waiting(),
        }
        draft.finish()
    }

    /// The seat of a player who may move now; otherwise the refusal that any move of theirs would get.
    pub fn seat_to_move(&self, player: &str) -> Result<Seat, TableRefusal> {
        let seat = self.seat_in_play(player)?;
        self.check_not_held()?;
        self.check_has_rules()?;
        match self.phase() {
            Phase::AwaitingDeal => Err(Refusal::NotDealt.into()),
            Phase::RoundOver => Err(Refusal::RoundOver.into()),
            _ if !self.waiting_for().contains(seat) => Err(Refusal::NotYourTurn.into()),
            _ => Ok(seat),
        }
    }

    /// The legal move that `text` names.
    fn read_move(&self, seat: Seat, text: &str, chance: Chance<'_>) -> Result<Move, TableRefusal> {
        let legal = self.view(Some(seat)).legal_moves();
        find_move(text, &legal).ok_or_else(|| {
            let meant = legal.iter().find_map(|&like| with_typed_card(text, like));
            let why = match meant.map(|play| self.game.decide(self.seating, seat, play, chance)) {
                Some(Err(why @ (Refusal::CardNotInHand(_) | Refusal::MustFollowSuit { .. }))) => why,
                _ => Refusal::IllegalMove("that does not name just one of your legal moves"),
            };
            TableRefusal::NotAmong { why, legal: list_briefly(&legal) }
        })
    }

    /// Says whose turn it is, if `refusal` is that it is not the player's.
    pub fn explain(&self, refusal: TableRefusal) -> TableRefusal {
        match refusal {
            TableRefusal::Rules(Refusal::NotYourTurn) => {
                let ids = Vec::from_iter(self.to_move().iter().map(|seat| format!("{:?}", self.player(seat).id)));
                TableRefusal::WaitingFor(ids.join(" and "))
            }
            other => other,
        }
    }

    fn seat_in_play(&self, player: &str) -> Result<Seat, TableRefusal> {
        let seat = self.seat_of(player)?;
        self.check_in_play()?;
        Ok(seat)
    }

    pub(super) fn check_in_play(&self) -> Result<(), TableRefusal> {
        if self.is_over() { Err(TableRefusal::GameOver) } else { Ok(()) }
    }

    pub(super) fn check_has_rules(&self) -> Result<(), Refusal> {
        self.missing_rules().map_or(Ok(()), |missing| Err(Refusal::RulesMissing(missing)))
    }

    pub(super) fn check_not_held(&self) -> Result<(), TableRefusal> {
        if self.is_held() { Err(TableRefusal::Paused) } else { Ok(()) }
    }

    pub(super) fn check_running(&self) -> Result<(), TableRefusal> {
        if self.is_paused() { Err(TableRefusal::Paused) } else { Ok(()) }
    }
}

/// An error travels in a header, which has little room.
fn list_briefly(moves: &[Move]) -> String {
    const LONGEST: usize = 800;
    let mut list = String::new();
    for (nth, play) in moves.iter().enumerate() {
        if list.len() > LONGEST {
            return format!("{list} and {} more", moves.len() - nth);
        }
        list += &format!("{}{play}", if nth == 0 { "" } else { ", " });
    }
    list
}
