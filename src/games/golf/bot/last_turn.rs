//! The normal bot's last turn of a round. Little is left to chance by then, so it works out what each move does to the game.

use super::{
    Asked,
    normal::Normal,
    sight::{Faces, Sight, down},
    stakes::Stakes,
};
use crate::{
    games::golf::{
        Move, Slot,
        face::Face,
        scoring::{KNOCK_BONUS, score_round},
    },
    seating::BySeat,
};

/// The variance of a hidden card's value, and what a rival's last turn is expected to save.
const CARD_VARIANCE: f32 = 16.0;
const TURN_SAVES: f32 = 2.0;

/// `None` for a flip, which changes nothing any more.
pub fn choose(normal: &Normal, stakes: &Stakes, sight: &Sight, asked: Asked) -> Option<Move> {
    let worth = appraiser(normal, stakes, sight);
    let best_place = |face: Face| {
        Slot::all().map(|slot| (slot, worth(sight.own_with(slot, face)))).max_by(|one, other| one.1.total_cmp(&other.1))
    };
    let as_it_is = worth(*sight.own());
    match asked {
        Asked::Start => {
            let after_drawing = |face: Face| best_place(face).map_or(as_it_is, |(_, worth)| worth.max(as_it_is));
            let draw: f32 = Face::all().map(|face| normal.stock.of(face) * after_drawing(face)).sum();
            Some(
                best_place(sight.top)
                    .filter(|&(_, worth)| worth > draw)
                    .map_or(Move::Draw, |(slot, _)| Move::TakeDiscard(slot)),
            )
        }
        Asked::Place(face) => Some(
            best_place(face).filter(|&(_, worth)| worth > as_it_is).map_or(Move::Discard, |(slot, _)| Move::Swap(slot)),
        ),
        Asked::Flip { .. } => None,
    }
}

/// What it is worth to end the turn with a given grid.
fn appraiser(normal: &Normal, stakes: &Stakes, sight: &Sight) -> impl Fn(Faces) -> f32 {
    let (rivals, options, mut scores) = (sight.seats.without(sight.seat), &normal.options, BySeat::default());
    for rival in rivals.iter() {
        let is_owed = sight.last_turns.is_some_and(|last| last.owed.contains(rival));
        scores[rival] = normal.score(&sight.grids[rival]) - TURN_SAVES * f32::from(is_owed);
    }
    let hidden_elsewhere: usize = rivals.iter().map(|rival| sight.down_count(rival)).sum();
    let scores_interact = options.knock_penalty || options.knock_bonus || options.underdog_bonus || options.tied_shame;
    move |own| {
        let (mut scores, hidden) = (scores, hidden_elsewhere + down(&own).count());
        scores[sight.seat] = normal.score(&own);
        let finisher = sight.last_turns.map(|last| last.finisher);
        if scores_interact && hidden == 0 {
            let grids = sight.seats.iter().map(|seat| (seat, if seat == sight.seat { own } else { sight.grids[seat] }));
            return stakes.worth_of_result(&score_round(options, grids, finisher));
        }
        if let Some(finisher) = finisher.filter(|_| options.knock_bonus) {
            scores[finisher] += f32::from(KNOCK_BONUS);
        }
        stakes.worth(&scores, CARD_VARIANCE * hidden as f32)
    }
}
