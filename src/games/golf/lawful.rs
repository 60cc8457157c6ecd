//! What the laws need to know of Golf.

use rand::{Rng, RngExt};

use super::{Event, FlipMode, Golf, Jokers, Move, Options, SLOTS};
use crate::{
    cards::Card,
    games::{self, GameEvent, lawful::Lawful},
    seating::{BySeat, Seat},
};

impl Lawful for Golf {
    fn random_options(rng: &mut impl Rng) -> (games::Options, usize) {
        let jokers = [Jokers::None, Jokers::Standard, Jokers::LuckySwing][rng.random_range(0..3)];
        let options = Options {
            rounds: rng.random_range(1..=3),
            decks: [1, 1, 2, 3][rng.random_range(0..4)],
            pack_grows: rng.random(),
            initial_flips: rng.random_range(0..=2),
            flip_mode: [FlipMode::Never, FlipMode::Always, FlipMode::Endgame][rng.random_range(0..3)],
            jokers,
            eagle_eye: jokers != Jokers::None && rng.random(),
            flip_as_action: rng.random(),
            knock_early: rng.random(),
            super_kings: rng.random(),
            ten_penny: rng.random(),
            one_eyed_jacks: rng.random(),
            negative_pairs_keep_value: rng.random(),
            wolfpack: rng.random(),
            four_of_a_kind: rng.random(),
            blackjack: rng.random(),
            knock_penalty: rng.random(),
            knock_bonus: rng.random(),
            underdog_bonus: rng.random(),
            tied_shame: rng.random(),
        };
        (games::Options::Golf(options), rng.random_range(1..=6))
    }

    fn moves_to_try(_: &games::View) -> Vec<games::Move> {
        Move::all().map(games::Move::Golf).collect()
    }

    fn never_shown(
        _: &games::Options,
        shuffles: &[&[Card]],
        events: &[&GameEvent],
        viewer: Option<Seat>,
    ) -> Vec<Vec<usize>> {
        let mut hidden: Vec<Vec<usize>> = shuffles.iter().map(|cards| (0..cards.len()).collect()).collect();
        let mut show = |(shuffle, place): (usize, usize)| hidden[shuffle].retain(|&other| other != place);
        // Each is a shuffle and a place in it.
        let (mut dealt, mut top, mut drawn) = (BySeat::<[(usize, usize); SLOTS]>::default(), (0, 0), (0, 0));
        for event in events {
            let GameEvent::Golf(event) = event else { unreachable!() };
            match *event {
                Event::GridsDealt(ref grids) => {
                    for (nth, &(seat, _)) in grids.iter().enumerate() {
                        dealt[seat] = std::array::from_fn(|slot| (0, slot * grids.len() + nth));
                    }
                    top = (0, SLOTS * grids.len());
                }
                Event::Reshuffled { .. } => top = (top.0 + 1, 0),
                Event::PileStarted { .. } | Event::Drew(_) => {
                    (drawn, top) = (top, (top.0, top.1 + 1));
                    if !matches!(event, Event::Drew(private) if Some(private.seat) != viewer) {
                        show(drawn);
                    }
                }
                Event::Discarded { .. } => show(drawn),
                Event::Swapped { seat, slot, .. } => [drawn, dealt[seat][slot.index()]].into_iter().for_each(&mut show),
                Event::Flipped { seat, slot, .. }
                | Event::Revealed { seat, slot, .. }
                | Event::TookDiscard { seat, slot, .. } => {
                    show(dealt[seat][slot.index()]);
                }
                Event::TurnStarted { .. }
                | Event::SkippedFlip { .. }
                | Event::Knocked { .. }
                | Event::WentOut { .. }
                | Event::RoundScored(_)
                | Event::PackEnlarged { .. } => {}
            }
        }
        hidden
    }
}
