//! A game of Pasur, from round to round.

use std::{borrow::Cow, ops::RangeInclusive, sync::Arc};

use rand::Rng;

use super::{
    Event, Move, Options, Score, View,
    board::Board,
    bot, capture,
    deal::{self, FOUR},
    view::{BatchSoFar, Scorecard},
};
use crate::{
    cards::{self, Card, CardSet},
    games::{Batch, Chance, Hands, HiddenCards, Phase, Refusal, Rules, Skill},
    seating::{BySeat, BySide, Seat, SeatSet, Seating, Side, Sides},
};

#[derive(Clone, Debug, PartialEq)]
pub struct Pasur {
    options: Options,
    scorecard: Scorecard,
    stage: Stage,
    /// Top card first.
    deck: Vec<Card>,
    batches: u8,
    hands: Hands,
    /// The board's pool, oldest first.
    pool: Vec<Card>,
    board: Board,
    /// Shared with views and idle watches, which would otherwise hold a copy each.
    batch: Arc<BatchSoFar>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Stage {
    AwaitingDeal,
    /// Until the pool is laid. It never outlasts a change.
    Dealing,
    Playing,
    RoundOver,
}

impl Pasur {
    fn cleared(options: Options, sides: Sides, scorecard: Scorecard) -> Self {
        let board = Board::new(options, sides, scorecard.points);
        let (batch, (deck, hands, pool)) =
            (Arc::new(BatchSoFar { start: board, moves: Vec::new() }), Default::default());
        Self { options, scorecard, stage: Stage::AwaitingDeal, deck, batches: 0, hands, pool, board, batch }
    }

    fn next_batch(&self, seating: Seating) -> Event {
        Event::BatchDealt(Batch::deal(self.batches.saturating_add(1), FOUR, &self.deck, seating))
    }

    /// The hands are empty, and so is the deck.
    fn end_of_round(&self) -> Event {
        let Board { sides, pool, last_capturer, .. } = self.board;
        match last_capturer {
            Some(seat) if !pool.is_empty() => Event::PoolSwept { seat, cards: pool },
            _ => Event::RoundScored(sides.all().map(|side| Score::of(&self.board, side)).collect()),
        }
    }

    fn end_round(&mut self, scores: &[Score]) {
        let mut round = BySide::default();
        scores.iter().for_each(|score| round[score.side] = score.total());
        self.scorecard.add(round);
        self.stage = Stage::RoundOver;
    }
}

impl Rules for Pasur {
    type Options = Options;
    type Move = Move;
    type Event = Event;
    type View = View;

    const SEATS_CLOSE: bool = false;
    const DEALT_ON_REQUEST: bool = false;

    fn new(options: Options, players: usize) -> Self {
        Self::cleared(options, Sides::new(players), Scorecard::default())
    }

    fn name(&self) -> Cow<'static, str> {
        "pasur".into()
    }

    fn players(&self) -> RangeInclusive<usize> {
        Sides::PLAYERS
    }

    fn start_on(&mut self, seat: Seat, score: i32) {
        self.scorecard.points[self.board.sides.of(seat)] = score;
    }

    fn footprint(&self) -> usize {
        size_of_val(&self.scorecard.rounds[..]) + size_of_val(&self.batch.moves[..]) + self.pool.len()
    }

    /// The sides share each round's twenty points evenly.
    fn length(&self, _: usize) -> u32 {
        (self.board.sides.all().count() as u32 * u32::from(self.options.target_points) / 20 + 1) * 49
    }

    fn pack(&self) -> Vec<Card> {
        cards::deck().collect()
    }

    fn misdeal(&self, pack: &[Card]) -> Option<&'static str> {
        deal::misdeal(pack, self.board.sides)
    }

    fn cards_on_table(&self) -> Vec<Card> {
        let sets = self.hands.0.into_iter().chain(self.board.captured.0).flatten();
        sets.chain(self.pool.iter().chain(&self.deck).copied()).collect()
    }

    fn phase(&self) -> Phase {
        match self.stage {
            Stage::AwaitingDeal => Phase::AwaitingDeal,
            Stage::Dealing | Stage::Playing => Phase::Playing,
            Stage::RoundOver => Phase::RoundOver,
        }
    }

    fn turn(&self, seating: Seating) -> Option<Seat> {
        match self.stage {
            Stage::AwaitingDeal | Stage::Dealing => Some(seating.first_to_act()),
            Stage::Playing => Some(self.board.turn),
            Stage::RoundOver => None,
        }
    }

    fn waiting_for(&self, _: Seating) -> SeatSet {
        if self.stage == Stage::Playing { self.board.turn.into() } else { SeatSet::EMPTY }
    }

    fn dealer_stays(&self, _: Seating) -> bool {
        false
    }

    /// After a round in which one side is alone in the lead, with the target or more.
    fn winners(&self, seating: Seating) -> Option<SeatSet> {
        if self.stage != Stage::RoundOver {
            return None;
        }
        let (sides, points) = (self.board.sides, self.scorecard.points);
        let mut contenders = sides.among(seating.contenders());
        let rivals = contenders.clone();
        let leads = |side: Side| rivals.clone().all(|rival| rival == side || points[rival] < points[side]);
        let winners = contenders.find(|&side| points[side] >= self.options.target_points.into() && leads(side));
        winners.map(|side| sides.seats(side))
    }

    fn side(&self, seat: Seat) -> SeatSet {
        self.board.sides.seats(self.board.sides.of(seat))
    }

    fn score(&self, seat: Seat) -> i32 {
        self.scorecard.points[self.board.sides.of(seat)]
    }

    fn decide(&self, _: Seating, seat: Seat, play: Move, _: Chance<'_>) -> Result<Vec<Event>, Refusal> {
        match self.stage {
            Stage::AwaitingDeal | Stage::Dealing => return Err(Refusal::NotDealt),
            Stage::RoundOver => return Err(Refusal::RoundOver),
            Stage::Playing if seat != self.board.turn => return Err(Refusal::NotYourTurn),
            Stage::Playing if !self.hands[seat].contains(play.card) => return Err(Refusal::CardNotInHand(play.card)),
            Stage::Playing => capture::check(play, self.board.pool)?,
        }
        let sur = self.board.is_sur(play).then_some(Event::SurMade { seat });
        Ok([Event::CardPlayed { seat, play }].into_iter().chain(sur).collect())
    }

    fn consequence(&self, seating: Seating) -> Option<Event> {
        match self.stage {
            Stage::AwaitingDeal | Stage::RoundOver => None,
            Stage::Dealing if self.batches == 0 => Some(self.next_batch(seating)),
            Stage::Dealing => Some(Event::PoolLaid(self.deck.iter().copied().take(FOUR).collect())),
            Stage::Playing if self.board.surs_cancel() => Some(Event::SursCancelled),
            Stage::Playing if self.hands != Hands::default() => None,
            Stage::Playing if self.deck.is_empty() => Some(self.end_of_round()),
            Stage::Playing => Some(self.next_batch(seating)),
        }
    }

    fn starts_turn(event: &Event) -> bool {
        matches!(event, Event::PoolLaid(_) | Event::CardPlayed { .. })
    }

    fn move_of(&self, event: &Event) -> Option<Move> {
        if let Event::CardPlayed { play, .. } = *event { Some(play) } else { None }
    }

    fn evolve(&mut self, seating: Seating, event: &Event) {
        match (self.stage, event) {
            (Stage::Dealing | Stage::Playing, Event::BatchDealt(batch)) => {
                batch.hand_out(&mut self.deck, &mut self.hands);
                self.batches = self.batches.saturating_add(1);
                self.batch = Arc::new(BatchSoFar { start: self.board, moves: Vec::new() });
            }
            (Stage::Dealing, Event::PoolLaid(cards)) => {
                self.deck.drain(..cards.len().min(self.deck.len()));
                self.pool.clone_from(cards);
                (self.board.pool, self.board.turn) = (cards.iter().copied().collect(), seating.first_to_act());
                (Arc::make_mut(&mut self.batch).start, self.stage) = (self.board, Stage::Playing);
            }
            (Stage::Playing, &Event::CardPlayed { seat, play }) => {
                self.hands[seat] -= play.card.into();
                self.board.play(seat, play);
                Arc::make_mut(&mut self.batch).moves.push(play);
                self.pool.push(play.card);
                self.pool.retain(|&card| self.board.pool.contains(card));
            }
            (Stage::Playing, &Event::SurMade { seat }) => self.board.add_sur(seat),
            (Stage::Playing, Event::SursCancelled) => self.board.cancel_surs(),
            (Stage::Playing, &Event::PoolSwept { seat, cards }) => {
                self.board.take(seat, cards);
                self.pool.retain(|&card| !cards.contains(card));
            }
            (Stage::Playing, Event::RoundScored(scores)) => self.end_round(scores),
            _ => {}
        }
    }

    fn open_round(&mut self) {
        *self = Self::cleared(self.options, self.board.sides, std::mem::take(&mut self.scorecard));
    }

    fn take_pack(&mut self, pack: &[Card]) {
        self.open_round();
        (self.deck, self.stage) = (pack.to_vec(), Stage::Dealing);
    }

    fn abandon_round(&mut self, _: Seating) {
        self.end_round(&[]);
    }

    fn view(&self, seating: Seating, viewer: Option<Seat>) -> View {
        View {
            options: self.options,
            to_move: viewer.is_some_and(|seat| self.waiting_for(seating).contains(seat)),
            hand: viewer.map_or(CardSet::EMPTY, |seat| self.hands[seat]),
            hand_sizes: BySeat(self.hands.0.map(CardSet::len)),
            pool: self.pool.clone(),
            deck_count: if self.stage == Stage::AwaitingDeal { CardSet::DECK.len() } else { self.deck.len() },
            board: self.board,
            batch: self.batch.clone(),
            scorecard: self.scorecard.clone(),
            contenders: seating.contenders(),
        }
    }

    fn hidden_cards(&self, seating: Seating) -> HiddenCards {
        HiddenCards::of(&self.hands, &self.deck, seating)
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
