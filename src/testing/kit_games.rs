//! What the laws need to know of the kit's own three games.

use rand::{Rng, RngExt, seq::IteratorRandom};

use crate::{
    cards::{self, Card, Cards},
    engine::built_in_games,
    games::{
        GameEvent, Move, Options, View,
        kit::{Kit, Plan, Said, Step, Value, Values},
        lawful::Lawful,
    },
    seating::Seat,
};

impl Lawful for Kit {
    fn random_options(rng: &mut impl Rng) -> (Options, usize) {
        let games = built_in_games();
        let game = games.games().choose(rng).unwrap();
        let settings = game.settings().map(|(_, spec)| match spec.values {
            Values::Flags => Value::Flag(rng.random()),
            _ => Value::Number(rng.random_range(1..=40)),
        });
        (Options::Kit(game.plan(4, settings.collect()).unwrap()), 4)
    }

    /// Each card with the action that is open, and some moves of every other shape.
    fn moves_to_try(view: &View) -> Vec<Move> {
        let View::Kit(sight) = view else { unreachable!() };
        let said = |action: &str, cards: Cards, choice: &str| {
            Move::Kit(Said { action: action.try_into().unwrap(), cards, choice: choice.try_into().unwrap() })
        };
        let open = sight.legal_moves().pop().filter(|play| !play.cards.is_empty());
        let action = open.as_ref().map_or("play", |play| &play.action);
        let singles = cards::deck().chain([Card::JOKER]).map(|card| said(action, card.into(), ""));
        let bids =
            ["", "0", "7", "07", "13", "14", "100", "103", "165", "170"].map(|bid| said("bid", Cards::NONE, bid));
        let held = open.map_or(Cards::NONE, |play| play.cards);
        let others = ["pass", "discard", "play", "stock"].into_iter().flat_map(|action| {
            [
                said(action, Cards::NONE, ""),
                said(action, held, ""),
                said(action, held + held, ""),
                said(action, held, "1"),
            ]
        });
        singles.chain(bids).chain(others).collect()
    }

    fn with_cards_exchanged(play: Move, exchange: impl Fn(Card) -> Card) -> Move {
        let Move::Kit(said) = play else { unreachable!() };
        Move::Kit(Said { cards: said.cards.iter().map(exchange).collect(), ..said })
    }

    fn never_shown(
        options: &Options,
        shuffles: &[&[Card]],
        events: &[&GameEvent],
        viewer: Option<Seat>,
    ) -> Vec<Vec<usize>> {
        let Options::Kit(plan) = options else { unreachable!() };
        let steps =
            events.iter().flat_map(|event| if let GameEvent::Kit(event) = event { &event.0 } else { unreachable!() });
        let shown: Vec<Card> = steps.flat_map(|step| shown(plan, step, viewer)).collect();
        let hidden = |pack: &&[Card]| (0..pack.len()).filter(|&place| !shown.contains(&pack[place])).collect();
        shuffles.iter().map(hidden).collect()
    }
}

/// It goes by the piles' names and the rules' pages, and not by what the games declare.
fn shown(plan: &Plan, step: &Step, viewer: Option<Seat>) -> Vec<Card> {
    let is_shown_in = |place: u8| {
        let pile = plan.pile(place);
        match plan.layout.name_of(pile.part) {
            "trick" => true,
            "hand" => viewer.is_some_and(|seat| pile.owners.contains(seat)),
            _ => false,
        }
    };
    match *step {
        Step::Dealt { dealer, ref cards, .. } => {
            let own = |&(nth, _): &(usize, &Card)| viewer == Some(dealer.after::<4>(nth + 1));
            cards.expose().iter().enumerate().filter(own).map(|(_, &card)| card).collect()
        }
        Step::Moved { to, ref cards, .. } if is_shown_in(to) => cards.expose().to_vec(),
        // Who holds the two of clubs.
        Step::Told { among, .. } => among.iter().collect(),
        _ => Vec::new(),
    }
}
