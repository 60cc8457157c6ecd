//! A game of Golf, from round to round.

use std::{borrow::Cow, ops::RangeInclusive};

use rand::Rng;

use super::{
    Event, Move, Options, View, bot,
    round::{Round, Stage},
    scoring::{self, Scorecard},
};
use crate::{
    cards::Card,
    games::{Chance, FaceDown, HiddenCards, Phase, Refusal, Rules, Skill, Slate},
    seating::{BySeat, MAX_SEATS, Seat, SeatSet, Seating},
};

#[derive(Clone, Debug, PartialEq)]
pub struct Golf {
    options: Options,
    /// The decks in the pack from the next deal on.
    decks: u8,
    scorecard: Scorecard,
    pub(super) round: Round,
}

impl Rules for Golf {
    type Options = Options;
    type Move = Move;
    type Event = Event;
    type View = View;

    const SEATS_CLOSE: bool = true;
    const DEALT_ON_REQUEST: bool = false;

    fn new(options: Options, _: usize) -> Self {
        Self { options, decks: options.decks, scorecard: Scorecard::default(), round: Round::awaiting_deal() }
    }

    fn name(&self) -> Cow<'static, str> {
        "golf".into()
    }

    fn players(&self) -> RangeInclusive<usize> {
        1..=MAX_SEATS
    }

    fn lowest_wins(&self) -> bool {
        true
    }

    fn start_on(&mut self, seat: Seat, score: i32) {
        self.scorecard.start_on(seat, score);
    }

    fn footprint(&self) -> usize {
        let cards = self.round.stock.len() + self.round.pile.len() + self.round.set_aside.len();
        cards + self.scorecard.worst_scores().len() * size_of::<BySeat<i32>>()
    }

    /// Two flips and some ten turns each, of two moves.
    fn length(&self, players: usize) -> u32 {
        u32::from(self.options.rounds) * players as u32 * 22
    }

    fn pack(&self) -> Vec<Card> {
        self.options.pack()
    }

    fn cards_on_table(&self) -> Vec<Card> {
        let round = &self.round;
        let mut cards = [&round.stock[..], &round.pile, &round.set_aside].concat();
        cards.extend(round.grids.0.iter().flatten().flat_map(|grid| grid.cards()));
        cards.extend(round.drawn().map(|(_, card)| card));
        cards
    }

    fn phase(&self) -> Phase {
        match self.round.stage {
            Stage::AwaitingDeal => Phase::AwaitingDeal,
            Stage::Dealing | Stage::Flipping => Phase::InitialFlip,
            Stage::Over => Phase::RoundOver,
            _ if self.round.last_turns.is_some() => Phase::FinalTurn,
            _ => Phase::Playing,
        }
    }

    fn turn(&self, seating: Seating) -> Option<Seat> {
        match self.round.stage {
            Stage::AwaitingDeal | Stage::Dealing | Stage::Flipping => Some(seating.first_to_act()),
            Stage::Turn(seat, _) => Some(seat),
            Stage::TurnOver(_) | Stage::Over => None,
        }
    }

    fn waiting_for(&self, seating: Seating) -> SeatSet {
        self.round.waiting_for(&self.options, seating)
    }

    fn dealer_stays(&self, _: Seating) -> bool {
        false
    }

    fn winners(&self, seating: Seating) -> Option<SeatSet> {
        let played_out = self.scorecard.scores(seating.dealer()).len() >= usize::from(self.options.rounds);
        played_out.then(|| self.scorecard.leaders(seating.contenders()))
    }

    fn side(&self, seat: Seat) -> SeatSet {
        seat.into()
    }

    fn score(&self, seat: Seat) -> i32 {
        self.scorecard.total(seat)
    }

    fn decide(&self, seating: Seating, seat: Seat, play: Move, chance: Chance<'_>) -> Result<Vec<Event>, Refusal> {
        self.round.decide(&self.options, seating, seat, play, chance)
    }

    fn consequence(&self, seating: Seating) -> Option<Event> {
        let decks = Options::decks_for(seating.open().len());
        if self.options.pack_grows && decks > self.decks {
            return Some(Event::PackEnlarged { decks });
        }
        self.round.consequence(&self.options, seating)
    }

    fn starts_turn(event: &Event) -> bool {
        matches!(event, Event::GridsDealt(_) | Event::TurnStarted { .. })
    }

    fn mover(event: &Event) -> Option<Seat> {
        if let &Event::Flipped { seat, .. } = event { Some(seat) } else { None }
    }

    fn move_of(&self, event: &Event) -> Option<Move> {
        Some(match *event {
            Event::Flipped { slot, .. } => Move::Flip(slot),
            Event::Reshuffled { .. } | Event::Drew(_) => Move::Draw,
            Event::Swapped { slot, .. } => Move::Swap(slot),
            Event::TookDiscard { slot, .. } => Move::TakeDiscard(slot),
            Event::Discarded { .. } => Move::Discard,
            Event::SkippedFlip { .. } => Move::SkipFlip,
            Event::Knocked { .. } => Move::Knock,
            _ => return None,
        })
    }

    fn reshuffles(event: &Event) -> Vec<FaceDown> {
        if let Event::Reshuffled { stock } = event { vec![stock.clone()] } else { Vec::new() }
    }

    fn evolve(&mut self, seating: Seating, event: &Event) {
        self.round.evolve(seating, event);
        match event {
            Event::RoundScored(scores) => self.scorecard.add(scores, seating.open()),
            &Event::PackEnlarged { decks } => self.decks = decks,
            _ => {}
        }
    }

    fn open_round(&mut self) {
        self.options.decks = self.decks;
        self.round = Round::awaiting_deal();
    }

    fn take_pack(&mut self, pack: &[Card]) {
        self.round = Round::new(pack);
    }

    fn abandon_round(&mut self, seating: Seating) {
        self.round.stop(Stage::Over);
        self.scorecard.add(&[], seating.open());
    }

    fn close_seat(&mut self, seat: Seat) {
        self.round.close_seat(seat);
    }

    fn open_seat(&mut self, open: SeatSet, seat: Seat, score: i32) {
        self.round.close_ranks(open);
        self.scorecard.open_seat(open, seat, score);
    }

    /// Nobody has seen a card that is face down, so it counts as an average one, and the total gives none away.
    fn slate(&self, seat: Seat) -> Slate {
        const AVERAGE_CARD: i32 = 5;
        let went_out = self.round.last_turns.is_some_and(|last| last.finisher == seat);
        let penalty = if went_out && self.options.knock_penalty { scoring::KNOCK_PENALTY.into() } else { 0 };
        let in_hand = self.round.grids[seat].filter(|_| self.round.stage != Stage::Over).map(|grid| {
            scoring::showing_value(&self.options, &grid.showing()) + AVERAGE_CARD * grid.down_count() as i32 + penalty
        });
        Slate { rounds_over: self.scorecard.worst_scores().len() as u8, in_hand: in_hand.map(|points| points as i16) }
    }

    /// The worst score of each round that they left or missed, or their own grid if that is worse.
    fn charge_for_leaving(&self, Slate { rounds_over, in_hand }: Slate) -> i32 {
        let own = [in_hand].into_iter().chain(std::iter::repeat(None));
        let rounds = self.scorecard.worst_scores().iter().skip(rounds_over.into()).zip(own);
        rounds.filter_map(|(&worst, own)| worst.and(worst.max(own))).map(i32::from).sum()
    }

    fn view(&self, seating: Seating, viewer: Option<Seat>) -> View {
        let round = &self.round;
        let mut grids = BySeat::default();
        for (seat, grid) in round.grids(seating) {
            grids[seat] = grid.showing();
        }
        View {
            options: Options { decks: self.decks, ..self.options },
            seating,
            to_move: viewer.filter(|&seat| self.waiting_for(seating).contains(seat)).zip(round.step()),
            opening: round.stage == Stage::Flipping,
            grids,
            pile: round.pile.clone(),
            stock_count: if round.stage == Stage::AwaitingDeal { self.pack().len() } else { round.stock.len() },
            holds_drawn_card: round.drawn().is_some(),
            finisher: round.finisher(seating),
            last_turns: round.last_turns,
            turns: round.turns,
            memory: round.memory,
            scorecard: self.scorecard.clone(),
        }
    }

    fn hidden_cards(&self, seating: Seating) -> HiddenCards {
        let round = &self.round;
        let held_by = |seat: Seat| {
            let down = round.grids[seat].into_iter().flat_map(|grid| grid.down().map(move |slot| grid.card(slot)));
            let drawn = round.drawn().filter(|&(holder, _)| holder == seat).map(|(_, card)| card);
            (seat, down.chain(drawn).collect())
        };
        HiddenCards {
            seats: seating.open().iter().map(held_by).collect(),
            stock: round.stock.iter().rev().copied().collect(),
        }
    }

    fn legal_moves(view: &View) -> Vec<Move> {
        view.legal_moves()
    }

    fn choose(view: &View, skill: Skill, rng: &mut impl Rng) -> Option<Move> {
        bot::choose(view, skill, rng)
    }

    fn win_chances(view: &View, moves: &[Move], rng: &mut impl Rng) -> Option<Vec<f32>> {
        bot::win_chances(view, moves, rng)
    }
}
