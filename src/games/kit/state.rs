//! A kit game, from round to round.

use std::{borrow::Cow, ops::RangeInclusive, sync::Arc};

use rand::Rng;

use super::{
    board::Board,
    bot,
    fault::{contain, fault},
    game::Code,
    moves::{Move, Moves, Said},
    parts::{Lay, Shown},
    plan::{Missing, PilePlan, Plan},
    sight::Sight,
    steps::{Audience, Event, Step},
    table::{Ending, Mode, Record, Table},
};
use crate::{
    cards::{Card, Cards},
    games::{Chance, FaceDown, HiddenCards, Phase, Refusal, Rules, Skill},
    seating::{Seat, SeatSet, Seating},
};

/// Cheap to clone.
#[derive(Clone, Debug, PartialEq)]
pub struct Kit(Arc<State>);

#[derive(Clone, Debug, PartialEq)]
struct State {
    board: Board,
    status: Status,
    /// This deal's steps, encoded end to end, for the bots' memory.
    log: Vec<u8>,
    shuffles: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Status {
    AwaitingDeal,
    Playing,
    /// It never outlasts a change.
    ThrownIn,
    RoundOver,
}

impl Kit {
    pub fn board(&self) -> &Board {
        &self.0.board
    }

    pub fn plan(&self) -> &Arc<Plan> {
        &self.0.board.plan
    }

    fn code(&self) -> Result<&Code, Refusal> {
        self.plan().code.as_ref().map_err(|&missing| Refusal::RulesMissing(missing))
    }

    fn with(board: Board) -> Self {
        Self(Arc::new(State { board, status: Status::AwaitingDeal, log: Vec::new(), shuffles: 0 }))
    }

    /// Runs an author's deal or move on a copy of the board, and checks that the round can go on from there.
    fn run(&self, seating: Seating, chance: Chance<'_>, call: impl FnOnce(&mut Table<'_>)) -> Result<Event, Refusal> {
        let (code, board) = (self.code()?, Board { dealer: seating.dealer(), ..self.board().clone() });
        let record = Record { steps: Vec::with_capacity(4), chance, shuffles: self.0.shuffles };
        let mut table = Table::new(board, Mode::Real(record));
        contain(|| {
            call(&mut table);
            match table.ending {
                Some(Ending::Scored) => {
                    // A fault in `is_over` must fail this change, while it still can.
                    table.board.end_round(&table.points);
                    code.winners(&table.board, seating.contenders());
                }
                _ if !table.points.is_empty() => fault("it scored points, but did not end the round"),
                Some(Ending::ThrownIn) => {}
                None if table.has_peeked => {
                    fault("it peeked at a hidden pile, but did not end the round; use show or tell")
                }
                None if table.acting.is_empty() => fault("nobody can act: it neither gave a turn nor ended the round"),
                None => table.acting.iter().for_each(|seat| drop(code.due_moves(&table.board, seat))),
            }
        })?;
        Ok(Event(table.into_steps()))
    }

    pub fn try_move(&self, seating: Seating, seat: Seat, said: Said, chance: Chance<'_>) -> Result<Event, Refusal> {
        let code = self.code()?;
        match self.0.status {
            Status::AwaitingDeal | Status::ThrownIn => return Err(Refusal::NotDealt),
            Status::RoundOver => return Err(Refusal::RoundOver),
            Status::Playing if !self.board().acting.contains(seat) => return Err(Refusal::NotYourTurn),
            Status::Playing => {}
        }
        let moves = contain(|| code.moves(self.board(), seat))?;
        let play = moves.find(&said, &self.plan().layout).ok_or_else(|| self.why_not(seat, &said, &moves))?;
        let Event(mut steps) = self.run(seating, chance, |table| code.play(table, seat, play))?;
        let (Move { action, cards, choices }, audience) = (play, self.audience(seat, play.cards, &steps));
        steps.insert(0, Step::MoveMade { seat, action, cards: cards.iter().collect(), choices, audience });
        Ok(Event(steps))
    }

    /// Who is shown a move's cards: its maker, and whoever sees all that `steps` do with each. With two decks, what
    /// becomes of a face-up card says nothing of its twin in the mover's hand.
    fn audience(&self, mover: Seat, cards: Cards, steps: &[Step]) -> Audience {
        let (plan, held) = (self.plan(), self.held_by(mover));
        let of_card = |card: Card| {
            let handlings = steps.iter().filter_map(|step| step.handling(card, plan));
            let own = handlings.filter(|&(pile, _)| !(held.has(card) && plan.pile(pile).shown.is_public()));
            let lies_open = || !held.has(card) && self.cards_in(|pile| pile.shown.is_public()).has(card);
            let if_untouched = || if lies_open() { Audience::Everybody } else { Audience::Only(SeatSet::EMPTY) };
            own.map(|(_, audience)| audience).reduce(Audience::and).unwrap_or_else(if_untouched)
        };
        match cards.iter().map(of_card).fold(Audience::Everybody, Audience::and) {
            Audience::Only(seats) => Audience::Only(seats.union(mover.into())),
            everybody => everybody,
        }
    }

    /// The same game with two cards exchanged wherever they lie hidden. It is only for trying a move in.
    pub fn with_exchanged(&self, exchange: impl Fn(Card) -> Card) -> Self {
        let mut state = State::clone(&self.0);
        for pile in (0..self.plan().piles.len() as u8).filter(|&pile| !self.plan().pile(pile).shown.is_public()) {
            state.board.restack(pile, &Vec::from_iter(self.board().list(pile).into_iter().map(&exchange)));
        }
        Self(state.into())
    }

    fn cards_in(&self, is_wanted: impl Fn(&PilePlan) -> bool) -> Cards {
        let wanted = self.board().piles.iter().zip(&self.plan().piles).filter(|(_, pile)| is_wanted(pile));
        wanted.fold(Cards::NONE, |cards, (contents, _)| cards.saturating_add(contents.cards))
    }

    /// The cards that `seat` sees and a spectator does not.
    fn held_by(&self, seat: Seat) -> Cards {
        self.cards_in(|pile| pile.shown == Shown::ToOwner && pile.owners.contains(seat))
    }

    /// The refusal that best explains why `said` is not among `moves`, from what `seat` can see.
    fn why_not(&self, seat: Seat, said: &Said, moves: &Moves) -> Refusal {
        let (plan, held) = (self.plan(), self.held_by(seat));
        let alike = Moves::from_iter(moves.iter().filter(|play| plan.layout.word(play.action) == &said.action));
        let is_open_trick = |pile: u8| plan.pile(pile).lay == Lay::Trick && plan.pile(pile).shown.is_public();
        let led = self.board().laid.iter().find(|laid| is_open_trick(laid.pile)).map(|laid| laid.card.suit());
        let is_from_hand = !alike.cards().is_empty() && alike.cards().except(held).is_empty();
        match ((said.cards - held).iter().next(), led) {
            _ if alike.is_empty() => Refusal::IllegalMove("none of your legal moves has that action"),
            (Some(card), _) if is_from_hand => Refusal::CardNotInHand(card),
            (_, Some(led)) if is_from_hand && alike.cards().except(led).is_empty() && !said.cards.has(led) => {
                Refusal::MustFollowSuit { led }
            }
            _ => Refusal::IllegalMove("none of your legal moves has those cards and that choice"),
        }
    }

    fn log(state: &mut State, step: &Step) {
        state.log = postcard::to_extend(step, std::mem::take(&mut state.log)).expect("a Vec takes any bytes");
    }

    /// The view of `seat`, with all that it has been shown of this deal.
    pub fn sight_with_memory(&self, seating: Seating, seat: Seat) -> Sight {
        let mut log = &self.0.log[..];
        let steps = std::iter::from_fn(|| {
            let step: Step;
            (step, log) = postcard::take_from_bytes(log).ok()?;
            Some(step.shown_to(self.plan(), Some(seat)))
        });
        Sight { memory: steps.collect(), ..self.view(seating, Some(seat)) }
    }
}

impl Rules for Kit {
    type Options = Arc<Plan>;
    type Move = Said;
    type Event = Event;
    type View = Sight;

    const SEATS_CLOSE: bool = false;
    const DEALT_ON_REQUEST: bool = false;

    fn new(plan: Arc<Plan>, _: usize) -> Self {
        Self::with(Board::new(plan))
    }

    fn name(&self) -> Cow<'static, str> {
        self.plan().layout.name.clone()
    }

    fn players(&self) -> RangeInclusive<usize> {
        self.plan().players..=self.plan().players
    }

    fn lowest_wins(&self) -> bool {
        self.plan().layout.lowest_wins
    }

    fn missing(&self) -> Option<Missing> {
        self.plan().code.as_ref().err().copied()
    }

    fn start_on(&mut self, seat: Seat, score: i32) {
        let side = self.plan().side_of(seat);
        Arc::make_mut(&mut Arc::make_mut(&mut self.0).board.scorecard).totals[side] = score;
    }

    fn footprint(&self) -> usize {
        self.0.log.len() + size_of_val(&self.board().scorecard.rounds[..]) + size_of_val(&self.board().laid[..])
    }

    /// Some twenty rounds, in moves that take half as much room again as other games' do.
    fn length(&self, _: usize) -> u32 {
        30 * self.plan().pack.len() as u32
    }

    fn pack(&self) -> Vec<Card> {
        self.plan().pack.as_pack()
    }

    fn cards_on_table(&self) -> Vec<Card> {
        (0..self.plan().piles.len()).flat_map(|pile| self.board().list(pile as u8)).collect()
    }

    fn phase(&self) -> Phase {
        match self.0.status {
            Status::AwaitingDeal => Phase::AwaitingDeal,
            Status::Playing | Status::ThrownIn => Phase::Playing,
            Status::RoundOver => Phase::RoundOver,
        }
    }

    fn turn(&self, seating: Seating) -> Option<Seat> {
        match self.0.status {
            Status::AwaitingDeal => Some(seating.first_to_act()),
            _ => self.board().acting.next_after(seating.dealer()),
        }
    }

    fn waiting_for(&self, _: Seating) -> SeatSet {
        self.board().acting
    }

    fn dealer_stays(&self, _: Seating) -> bool {
        false
    }

    /// A fault in `is_over` has failed the move that would have scored the round.
    fn winners(&self, seating: Seating) -> Option<SeatSet> {
        let code = self.code().ok().filter(|_| self.0.status == Status::RoundOver)?;
        contain(|| code.winners(self.board(), seating.contenders())).ok()?
    }

    fn side(&self, seat: Seat) -> SeatSet {
        self.plan().seats_of(self.plan().side_of(seat))
    }

    fn score(&self, seat: Seat) -> i32 {
        self.board().total(seat)
    }

    fn deal(&self, seating: Seating, chance: Chance<'_>) -> Result<Option<Event>, Refusal> {
        Ok(Some(self.run(seating, chance, self.code()?.deal)?))
    }

    fn is_thrown_in(&self) -> bool {
        self.0.status == Status::ThrownIn
    }

    fn decide(&self, seating: Seating, seat: Seat, said: Said, chance: Chance<'_>) -> Result<Vec<Event>, Refusal> {
        Ok(vec![self.try_move(seating, seat, said, chance)?])
    }

    fn consequence(&self, _: Seating) -> Option<Event> {
        None
    }

    fn starts_turn(Event(steps): &Event) -> bool {
        steps.iter().any(|step| matches!(step, Step::TurnGiven(_)))
    }

    fn mover(Event(steps): &Event) -> Option<Seat> {
        if let Some(&Step::MoveMade { seat, .. }) = steps.first() { Some(seat) } else { None }
    }

    fn move_of(&self, Event(steps): &Event) -> Option<Said> {
        let Step::MoveMade { action, ref cards, choices, .. } = *steps.first()? else { return None };
        let cards = cards.0.iter().fold(Cards::NONE, |all, &card| all.saturating_add(card.into()));
        Some(Move { action, cards, choices }.said(&self.plan().layout))
    }

    fn reshuffles(Event(steps): &Event) -> Vec<FaceDown> {
        let order = |step: &Step| if let Step::Shuffled { cards, .. } = step { Some(cards.clone()) } else { None };
        steps.iter().filter_map(order).collect()
    }

    fn evolve(&mut self, seating: Seating, Event(steps): &Event) {
        let state = Arc::make_mut(&mut self.0);
        state.board.dealer = seating.dealer();
        for step in steps {
            if state.status != Status::Playing {
                return;
            }
            state.board.apply(step);
            Self::log(state, step);
            match step {
                Step::Shuffled { .. } => state.shuffles = state.shuffles.saturating_add(1),
                Step::Scored(_) => (state.status, state.log) = (Status::RoundOver, Vec::new()),
                Step::ThrownIn => state.status = Status::ThrownIn,
                _ => {}
            }
        }
    }

    fn open_round(&mut self) {
        *self = Self::with(self.board().cleared());
    }

    fn take_pack(&mut self, pack: &[Card]) {
        self.open_round();
        let state = Arc::make_mut(&mut self.0);
        state.board.restack(0, pack);
        state.status = Status::Playing;
        // A bot's memory starts from an empty board, so it must be told of the tallies that were kept.
        for (tally, value) in state.board.tallies.clone().into_iter().enumerate().filter(|(_, value)| value.is_some()) {
            Self::log(state, &Step::TallySet { tally: tally as u8, value });
        }
    }

    fn abandon_round(&mut self, _: Seating) {
        let state = Arc::make_mut(&mut self.0);
        state.board.end_round(&[]);
        (state.status, state.log) = (Status::RoundOver, Vec::new());
    }

    fn view(&self, seating: Seating, viewer: Option<Seat>) -> Sight {
        Sight { board: self.board().shown_to(viewer), viewer, contenders: seating.contenders(), memory: Vec::new() }
    }

    fn bots_view(&self, seating: Seating, seat: Seat, skill: Skill) -> Sight {
        if self.searches(skill) { self.sight_with_memory(seating, seat) } else { self.view(seating, Some(seat)) }
    }

    fn searches(&self, skill: Skill) -> bool {
        bot::searches(self.plan(), skill)
    }

    fn hidden_cards(&self, seating: Seating) -> HiddenCards {
        let plan = self.plan();
        let of = |owner: Option<Seat>| -> FaceDown {
            let piles = (0..plan.piles.len() as u8).filter(|&pile| !plan.pile(pile).shown.is_public());
            piles
                .filter(|&pile| plan.pile(pile).owners.lowest() == owner)
                .flat_map(|pile| self.board().list(pile))
                .collect()
        };
        HiddenCards { seats: seating.open().iter().map(|seat| (seat, of(Some(seat)))).collect(), stock: of(None) }
    }

    fn legal_moves(sight: &Sight) -> Vec<Said> {
        sight.legal_moves()
    }

    fn choose(sight: &Sight, skill: Skill, rng: &mut impl Rng) -> Option<Said> {
        bot::choose(sight, skill, rng)
    }

    fn win_chances(sight: &Sight, moves: &[Said], rng: &mut impl Rng) -> Option<Vec<f32>> {
        bot::win_chances(sight, moves, rng)
    }
}
