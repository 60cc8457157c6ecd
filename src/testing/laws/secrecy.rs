//! The secrecy law. A game is played again with everything that one viewer has never been shown made
//! different: in this deal and earlier ones, in reshuffled stocks, in decks still to come, and the key.
//! No byte that they are sent may change, nor any error of theirs, nor any bot's choice for them, nor a past state or hint.
//!
//! A verifiable deal that is over has been shown to everybody; [`proofs`](super::proofs) says when that must be.
//! Until then its key is made different too, which may change the commitment and nothing else.

use rand::{RngExt, seq::IndexedRandom};
use tonic::Status;

use super::{
    past,
    script::{self, Script},
    sent_to,
};
use crate::{
    cards::{Card, Digest, Key, shuffle},
    engine::Error,
    games::{Phase, Skill, lawful::Lawful},
    seating::{MAX_SEATS, Seat},
    table::{Actor, Change, Command, Event, Table, Time},
    testing::Rng,
};

/// How often each thing really differed between a game and its twin.
#[derive(Clone, Copy, Debug, Default)]
pub struct Coverage {
    pub this_deal: usize,
    pub earlier_deals: usize,
    pub reshuffles: usize,
    pub jokers: usize,
    /// Cards that another player laid aside unseen.
    pub discards: usize,
    /// The games compared, by their number of players.
    pub tables: [usize; MAX_SEATS + 1],
    pub keys: usize,
    pub deal_keys: usize,
    pub at_the_end: usize,
    pub past_hints: usize,
}

pub fn secrets_stay_in<G: Lawful>(
    script: &Script,
    changes: &[Change],
    viewer: Option<Seat>,
    rng: &mut Rng,
    varied: &mut Coverage,
) {
    let deals = script::deals(changes).len() as u32;
    // A bot's luck comes from the key, so its choices are compared only under the same one.
    let same_key: bool = rng.random();
    // An exchange across suits may make another player's past move illegal. One within suits cannot.
    let attempts = [0, deals, u32::MAX].into_iter().find_map(|across_suits_from| {
        let mut twin = exchanged::<G>(script, changes, viewer, across_suits_from, rng);
        if !same_key {
            twin.key = Key::new(rng.random());
        }
        let commitments = if is_sealed(changes) { change_last_deal_key(&mut twin, rng) } else { Default::default() };
        Some((twin.run().ok()?, twin, commitments))
    });
    let (twin_changes, twin_script, [commitment, twins]) = attempts.unwrap();

    for (change, twin) in changes.iter().zip(&twin_changes) {
        let mut sent = sent_to(viewer, twin);
        while let Some(at) = sent.array_windows().position(|bytes| *bytes == twins && twins != commitment) {
            sent[at..][..commitment.len()].copy_from_slice(&commitment);
        }
        assert_eq!(sent_to(viewer, change), sent, "{viewer:?} at version {}", change.table.version());
    }
    let (table, twin) = (&changes.last().unwrap().table, &twin_changes.last().unwrap().table);
    assert_eq!(table.view(viewer), twin.view(viewer));
    if let Some(seat) = viewer {
        errors_are_the_same::<G>(table, twin, seat);
        if same_key {
            bots_choose_the_same(table, twin, seat);
        }
        // A hint takes long, and a new commitment is not put back here.
        if same_key && twins == commitment && rng.random_ratio(1, 8) {
            varied.past_hints += usize::from(looking_back_shows_the_same(changes, &twin_changes, seat, rng));
        }
    }

    varied.tables[table.setup().players.len()] += 1;
    let pairs = script.commands.iter().zip(&twin_script.commands);
    varied.discards += pairs
        .filter(|pair| matches!(pair, (Command::Move { play, .. }, Command::Move { play: other, .. }) if play != other))
        .count();
    varied.keys += usize::from(!same_key);
    varied.deal_keys += usize::from(twins != commitment);
    varied.at_the_end += usize::from(table.is_over() && table.game() != twin.game());
    for ((&(deal, nth), cards), others) in script.shuffles.borrow().iter().zip(twin_script.shuffles.borrow().values()) {
        let differs = cards != others;
        varied.this_deal += usize::from(differs && deal == deals);
        varied.earlier_deals += usize::from(differs && deal < deals);
        varied.reshuffles += usize::from(differs && nth > 0);
        varied.jokers +=
            usize::from(cards.iter().zip(others).any(|(&card, &other)| card == Card::JOKER && other != card));
    }
}

/// Whether the last deal is a verifiable one whose cards can still be played. It asks the phase, and not the proof.
fn is_sealed(changes: &[Change]) -> bool {
    let table = &changes.last().unwrap().table;
    table.setup().verifiable_deals && !matches!(table.phase(), Phase::RoundOver | Phase::GameOver)
}

/// Returns the old commitment and the new.
fn change_last_deal_key(script: &mut Script, rng: &mut Rng) -> [Digest; 2] {
    let key = script.deal_keys.get_mut().values_mut().next_back().unwrap();
    let [old, new] = [std::mem::replace(key, Key::new(rng.random())).commitment(), key.commitment()];
    for command in &mut script.commands {
        match command {
            Command::Cut { commitment, .. } if *commitment == old => *commitment = new.into(),
            _ => {}
        }
    }
    [old, new]
}

/// The script with the cards that `viewer` was never shown changing places. The draw for dealer is public.
fn exchanged<G: Lawful>(
    script: &Script,
    changes: &[Change],
    viewer: Option<Seat>,
    across_suits_from: u32,
    rng: &mut Rng,
) -> Script {
    let (mut twin, events) = (script.clone(), script::deals(changes));
    let shuffles = twin.shuffles.get_mut();
    let last = shuffles.last_key_value().map_or(0, |(&(last, _), _)| last);
    let is_in_play = is_sealed(changes) && changes.last().unwrap().table.phase() != Phase::AwaitingDeal;
    let revealed = if script.verifiable_deals { last - u32::from(is_in_play) } else { 0 };
    for deal in revealed + 1..=last {
        let mut of_deal: Vec<&mut Vec<Card>> =
            shuffles.range_mut((deal, 0)..(deal + 1, 0)).map(|(_, cards)| cards).collect();
        let events = events.get(deal as usize - 1).map_or(&[][..], Vec::as_slice);
        let hidden =
            G::never_shown(&script.options, &Vec::from_iter(of_deal.iter().map(|cards| &cards[..])), events, viewer);
        for (cards, mut places) in of_deal.iter_mut().zip(hidden) {
            let mut moved: Vec<Card> = places.iter().map(|&place| cards[place]).collect();
            shuffle(&mut moved, rng);
            if deal < across_suits_from {
                places.sort_by_key(|&place| cards[place].suit() as u8);
                moved.sort_by_key(|card| card.suit() as u8);
            }
            places.into_iter().zip(moved).for_each(|(place, card)| cards[place] = card);
        }
    }

    let mut deal = 0;
    for (command, before) in twin.commands.iter_mut().zip(changes) {
        deal += before.entry.events.iter().filter(|event| matches!(event, Event::PackGathered(_))).count() as u32;
        if let Command::Move { play, .. } = command {
            let place = |card: Card| script.shuffles.borrow()[&(deal, 0)].iter().position(|&other| other == card);
            *play = G::with_cards_exchanged(*play, |card| shuffles[&(deal, 0)][place(card).unwrap()]);
        }
    }
    twin
}

/// At one of the versions at which `seat` was to move, if there is any. Returns whether there was a hint.
fn looking_back_shows_the_same(changes: &[Change], twin: &[Change], seat: Seat, rng: &mut Rng) -> bool {
    let turns =
        Vec::from_iter(changes.iter().map(|change| &change.table).filter(|table| table.waiting_for().contains(seat)));
    let Some(&table) = turns.choose(rng) else { return false };
    let answers = [changes, twin].map(|changes| past::look_back(changes, table.version(), &table.player(seat).id));
    assert_eq!(answers[0], answers[1], "{seat:?} at version {}", table.version());
    answers[0].hint.is_some()
}

fn errors_are_the_same<G: Lawful>(table: &Table, twin: &Table, seat: Seat) {
    for play in G::moves_to_try(&table.view(Some(seat))) {
        let error = |table: &Table| {
            let refusal = table.decide(&table.move_for(seat, play), Actor::Player, Time(0)).err()?;
            let status = Status::from(Error::from(refusal));
            Some((status.code(), status.message().to_owned(), status.details().to_vec()))
        };
        assert_eq!(error(table), error(twin));
    }
}

fn bots_choose_the_same(table: &Table, twin: &Table, seat: Seat) {
    let moves = table.view(Some(seat)).legal_moves();
    for skill in [Skill::Easy, Skill::Normal, Skill::Strong] {
        let choice = table.thought(seat, skill)();
        assert_eq!(choice, twin.thought(seat, skill)(), "{skill:?}");
        assert!(choice.map_or(moves.is_empty(), |choice| moves.contains(&choice)), "{skill:?} chose {choice:?}");
    }
}
