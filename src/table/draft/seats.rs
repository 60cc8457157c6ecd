//! Leaving, taking over a seat, and joining.

use super::Draft;
use crate::{
    games::{Phase, Skill},
    seating::Seat,
    table::{ENGINE_PREFIX, EndReason, Event, Exit, Player, Table, TableRefusal},
};

impl Draft<'_> {
    pub fn remove(&mut self, seat: Seat) -> Result<(), TableRefusal> {
        self.check_contends(seat)?;
        if self.table.setup.absence.leaving_resigns {
            self.resign(seat);
            return Ok(());
        }
        self.give_up_seat(seat);
        if self.table.people().is_empty() {
            self.end(self.table.given_up(EndReason::Deserted));
        }
        Ok(())
    }

    /// It closes, or goes to a bot.
    pub(super) fn give_up_seat(&mut self, seat: Seat) {
        if self.table.game.seats_close() {
            let mut seating = self.table.seating;
            seating.close(seat);
            return self.push(Event::SeatClosed { seat, dealer: seating.dealer() });
        }
        let mut id = format!("{ENGINE_PREFIX}bot-{}", self.table.version + 1);
        // A whole side can go in one version.
        if self.table.find(&id).is_some() {
            id += &format!("-{}", seat.number());
        }
        self.hand_over(seat, Player { id: id.into(), name: Box::default(), bot: Some(Skill::Normal) });
    }

    pub fn replace(&mut self, seat: Seat, successor: &Player) -> Result<(), TableRefusal> {
        self.check_contends(seat)?;
        self.check_has_not_resigned(successor)?;
        let elsewhere = match self.table.find(&successor.id) {
            Some(held) => held != seat,
            None => self.table.players.has_seen_another(&successor.id, seat),
        };
        if elsewhere {
            return Err(TableRefusal::PlayerExists(successor.id.to_string()));
        }
        // Somebody who goes on or off autopilot keeps their name, unless they are given another.
        let named = if successor.name.is_empty() && successor.id == self.table.player(seat).id {
            self.table.player(seat)
        } else {
            successor
        };
        let successor = Player { name: named.name.clone(), ..successor.clone() };
        self.admit(successor, |draft, successor| draft.hand_over(seat, successor));
        Ok(())
    }

    /// Has `seat_them` give `player` a seat. A person who comes back with a `bot` is still a person, and goes on autopilot.
    fn admit(&mut self, player: Player, seat_them: impl FnOnce(&mut Self, Player)) {
        let was_a_person = self.table.players.departure(&player.id).is_some_and(|gone| gone.bot.is_none());
        seat_them(self, Player { bot: player.bot.filter(|_| !was_a_person), ..player.clone() });
        self.resume_for(&player);
        if let Some(seat) = self.table.find(&player.id).filter(|_| was_a_person && player.bot.is_some()) {
            self.hand_over(seat, player);
        }
    }

    pub(super) fn hand_over(&mut self, seat: Seat, successor: Player) {
        self.push(Event::PlayerReplaced { seat, predecessor: self.table.player(seat).id.clone(), successor });
    }

    pub fn add(&mut self, player: &Player, score: Option<i32>) -> Result<(), TableRefusal> {
        let Table { game, seating, players, .. } = &self.table;
        if self.table.find(&player.id).is_some() {
            return Err(TableRefusal::AlreadySeated(player.id.to_string()));
        }
        self.check_has_not_resigned(player)?;
        self.table.check_in_play()?;
        self.check_game(game.seats_close())?;
        if game.phase() != Phase::RoundOver {
            return Err(TableRefusal::NotBetweenRounds);
        }
        if !game.players().contains(&(seating.open().len() + 1)) {
            return Err(TableRefusal::TableFull(seating.open().len()));
        }
        let badness = |score: &i32| game.badness(*score);
        let worst_seated = || seating.open().iter().map(|seat| game.score(seat)).max_by_key(badness);
        // Nobody may improve their score by leaving and coming back.
        let parting = players.departure(&player.id).map(|departure| departure.parting);
        let owed = parting.map(|parting| parting.score.saturating_add(game.charge_for_leaving(parting.slate)));
        let score = score.into_iter().chain(owed).max_by_key(badness).or_else(worst_seated);
        self.admit(player.clone(), |draft, player| {
            draft.push(Event::PlayerAdded { player, score: score.unwrap_or(0) })
        });
        Ok(())
    }

    pub(super) fn check_contends(&self, seat: Seat) -> Result<(), TableRefusal> {
        match self.table.seating.unresigned().contains(seat) {
            true => Ok(()),
            false => Err(TableRefusal::SideResigned(self.table.player(seat).id.to_string())),
        }
    }

    fn check_has_not_resigned(&self, player: &Player) -> Result<(), TableRefusal> {
        match self.table.players.departure(&player.id) {
            Some(gone) if gone.record.exit == Exit::Resigned => Err(TableRefusal::HasResigned(player.id.to_string())),
            _ => Ok(()),
        }
    }
}
