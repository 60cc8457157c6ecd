//! Who can take a seat: the product's bots, and fixed opponents that live only here. No search has these as its model.

mod release_1_golf;
mod release_1_hokm;
mod release_2_hokm;
mod release_2_pasur;
mod styles;

use rand::RngExt;

use crate::{
    games::{Move, Skill, View, bot_generator, hokm},
    seating::Seat,
    table::Table,
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bot {
    Easy,
    Normal,
    Strong,
    /// Release 1's normal bot, which plays Golf, and Hokm for four.
    Release1,
    /// Release 2's normal bot, which plays Hokm and Pasur. In Golf it is today's.
    Release2,
    Greedy,
    /// It does not play Pasur.
    Cautious,
    /// [`Self::Release1`], but one move in four is made at random.
    Careless,
}

impl Bot {
    pub fn choose(self, table: &Table, seat: Seat) -> Option<Move> {
        let view = || table.view(Some(seat));
        let slips = || bot_generator(&table.setup().key, !table.version(), seat).random_ratio(1, 4);
        match self {
            Self::Easy => table.thought(seat, Skill::Easy)(),
            Self::Normal => table.thought(seat, Skill::Normal)(),
            Self::Strong => table.thought(seat, Skill::Strong)(),
            Self::Careless => if slips() { Self::Easy } else { Self::Release1 }.choose(table, seat),
            Self::Release1 => match view() {
                View::Golf(view) => Some(Move::Golf(release_1_golf::choose(&view, seat))),
                View::Hokm(view) => release_1_hokm::choose(&view).map(Move::Hokm),
                View::Pasur(_) | View::Kit(_) => None,
            },
            Self::Release2 => match view() {
                View::Hokm(view) if view.board.is_some() => {
                    release_2_hokm::choose(&view).map(|card| Move::Hokm(hokm::Move::PlayCard(card)))
                }
                View::Pasur(view) => release_2_pasur::choose(&view).map(Move::Pasur),
                _ => Self::Normal.choose(table, seat),
            },
            Self::Greedy | Self::Cautious => styles::choose(&view(), seat, self == Self::Greedy),
        }
    }
}
