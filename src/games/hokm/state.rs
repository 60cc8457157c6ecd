//! A game of Hokm, from hand to hand.

use std::{borrow::Cow, mem, ops::RangeInclusive};

use rand::Rng;

use super::{
    Board, Event, Move, Options, Trick, Trump, View, bot,
    deal::{self, Deal},
    draw::{Draw, Step},
    scoring,
};
use crate::{
    cards::{Card, CardSet},
    games::{Chance, Hands, HiddenCards, Phase, Private, Refusal, Rules, Skill},
    seating::{BySeat, BySide, Seat, SeatSet, Seating, Side, Sides},
};

#[derive(Clone, Debug, PartialEq)]
pub struct Hokm {
    options: Options,
    sides: Sides,
    points: BySide<u8>,
    stage: Stage,
    hands: Hands,
    /// What each of two players has laid aside or thrown away.
    thrown: BySeat<CardSet, 2>,
    /// This hand's settled tricks, in order.
    tricks: Vec<Trick>,
}

#[derive(Clone, Debug, PartialEq)]
enum Stage {
    AwaitingDeal,
    Dealing(Deal),
    Drawing(Draw),
    Playing(Board),
    RoundOver { board: Board, winners: Side, baam: bool },
}

/// The Hakem is the seat after the dealer.
fn hakem(seating: Seating) -> Seat {
    seating.first_to_act()
}

impl Hokm {
    fn board(&self) -> Option<&Board> {
        match &self.stage {
            Stage::Playing(board) | Stage::RoundOver { board, .. } => Some(board),
            Stage::AwaitingDeal | Stage::Dealing(_) | Stage::Drawing(_) => None,
        }
    }

    fn draw(&self) -> Option<&Draw> {
        if let Stage::Drawing(draw) = &self.stage { Some(draw) } else { None }
    }

    fn deck(&self) -> &[Card] {
        match &self.stage {
            Stage::Dealing(Deal { deck, .. }) | Stage::Drawing(Draw { deck, .. }) => deck,
            Stage::AwaitingDeal | Stage::Playing(_) | Stage::RoundOver { .. } => &[],
        }
    }

    fn check_phase(&self, play: Move) -> Result<(), Refusal> {
        let complaint = match (self.phase(), play) {
            (Phase::AwaitingDeal, _) => return Err(Refusal::NotDealt),
            (Phase::RoundOver, _) => return Err(Refusal::RoundOver),
            (Phase::TrumpSelection, Move::SelectTrump(_))
            | (Phase::Discarding, Move::Discard(_))
            | (Phase::Drawing, Move::Keep | Move::Decline)
            | (Phase::Playing, Move::PlayCard(_)) => return Ok(()),
            (_, Move::Discard(_) | Move::Keep | Move::Decline) if self.sides.players() > 2 => {
                "only Hokm for two has discards and a draw"
            }
            (Phase::TrumpSelection, _) => "no card is played until the Hakem has named trump",
            (Phase::Discarding, _) => "both players must first lay their cards aside; discard one",
            (Phase::Drawing, _) => "the players are drawing; keep or decline the card on offer",
            _ => "trump has been named for this hand; play a card",
        };
        Err(Refusal::WrongPhase(complaint))
    }

    fn check_card(&self, seat: Seat, card: Card) -> Result<(), Refusal> {
        let (hand, trick) = (self.hands[seat], self.board().map(|board| board.trick));
        match trick.and_then(|trick| trick.led().zip(Some(trick.playable(hand)))) {
            _ if !hand.contains(card) => Err(Refusal::CardNotInHand(card)),
            Some((led, playable)) if !playable.contains(card) => Err(Refusal::MustFollowSuit { led }),
            _ => Ok(()),
        }
    }
}

impl Rules for Hokm {
    type Options = Options;
    type Move = Move;
    type Event = Event;
    type View = View;

    const SEATS_CLOSE: bool = false;
    const DEALT_ON_REQUEST: bool = true;

    fn new(options: Options, players: usize) -> Self {
        let (points, hands, thrown, tricks) = Default::default();
        Self { options, sides: Sides::new(players), points, stage: Stage::AwaitingDeal, hands, thrown, tricks }
    }

    fn name(&self) -> Cow<'static, str> {
        "hokm".into()
    }

    fn players(&self) -> RangeInclusive<usize> {
        Sides::PLAYERS
    }

    fn starting_scores(&self) -> RangeInclusive<i32> {
        0..=i32::from(self.options.target_points) - 1
    }

    fn start_on(&mut self, seat: Seat, score: i32) {
        self.points[self.sides.of(seat)] = score.try_into().unwrap_or(0);
    }

    fn footprint(&self) -> usize {
        size_of_val(&self.tricks[..])
    }

    /// Every side but the winners falls one point short.
    fn length(&self, _: usize) -> u32 {
        (self.sides.all().count() as u32 * u32::from(self.options.target_points.saturating_sub(1)) + 1) * 54
    }

    fn pack(&self) -> Vec<Card> {
        deal::pack(self.sides).into_iter().collect()
    }

    fn cards_on_table(&self) -> Vec<Card> {
        let sets = self.hands.0.into_iter().chain(self.thrown.0).chain(self.board().map(|board| board.gone));
        sets.flatten().chain(self.deck().iter().copied()).collect()
    }

    fn phase(&self) -> Phase {
        match self.stage {
            Stage::AwaitingDeal => Phase::AwaitingDeal,
            Stage::Dealing(_) => Phase::TrumpSelection,
            Stage::Drawing(Draw { step: Step::Discarding(_), .. }) => Phase::Discarding,
            Stage::Drawing(_) => Phase::Drawing,
            Stage::Playing(_) => Phase::Playing,
            Stage::RoundOver { .. } => Phase::RoundOver,
        }
    }

    fn turn(&self, seating: Seating) -> Option<Seat> {
        match &self.stage {
            Stage::AwaitingDeal | Stage::Dealing(_) => Some(hakem(seating)),
            Stage::Drawing(draw) => Some(draw.offer().map_or(draw.hakem, |offer| offer.seat)),
            Stage::Playing(board) => Some(board.trick.turn()),
            Stage::RoundOver { .. } => None,
        }
    }

    fn waiting_for(&self, seating: Seating) -> SeatSet {
        match &self.stage {
            Stage::AwaitingDeal => SeatSet::EMPTY,
            Stage::Drawing(draw) => draw.waiting_for(seating),
            _ => self.turn(seating).into_iter().collect(),
        }
    }

    fn dealer_stays(&self, seating: Seating) -> bool {
        let hakem_won =
            matches!(self.stage, Stage::RoundOver { winners, .. } if winners == self.sides.of(hakem(seating)));
        hakem_won && !self.options.rotate_every_round
    }

    /// Points change only as a hand ends, and then only for its winners.
    fn winners(&self, seating: Seating) -> Option<SeatSet> {
        let Stage::RoundOver { winners, baam, .. } = self.stage else { return None };
        let seats = self.sides.seats(winners);
        let enough = baam || self.points[winners] >= self.options.target_points;
        (enough && seats.except(seating.contenders()).is_empty()).then_some(seats)
    }

    fn side(&self, seat: Seat) -> SeatSet {
        self.sides.seats(self.sides.of(seat))
    }

    fn score(&self, seat: Seat) -> i32 {
        self.points[self.sides.of(seat)].into()
    }

    fn decide(&self, seating: Seating, seat: Seat, play: Move, _: Chance<'_>) -> Result<Vec<Event>, Refusal> {
        self.check_phase(play)?;
        if !self.waiting_for(seating).contains(seat) {
            return Err(Refusal::NotYourTurn);
        }
        Ok(vec![match play {
            Move::SelectTrump(Trump::None(_)) if !self.options.no_trump_calls => {
                return Err(Refusal::IllegalMove("this table does not play no-trump calls; name a suit"));
            }
            Move::SelectTrump(trump) => Event::TrumpSelected { hakem: seat, trump },
            Move::Discard(card) => self.check_card(seat, card).map(|()| Event::Discarded(Private { seat, card }))?,
            Move::Keep | Move::Decline => {
                let answer = self.draw().and_then(|draw| draw.answer(play == Move::Keep));
                answer.ok_or(Refusal::IllegalMove("there is no card to take"))?
            }
            Move::PlayCard(card) => self.check_card(seat, card).map(|()| Event::CardPlayed { seat, card })?,
        }])
    }

    fn consequence(&self, seating: Seating) -> Option<Event> {
        match &self.stage {
            Stage::Dealing(deal) => deal.next_batch(seating).map(Event::BatchDealt),
            Stage::Drawing(draw) => draw.next_offer(seating),
            Stage::Playing(board) if board.trick.is_complete() => {
                board.trick.winning().map(|(seat, card)| Event::TrickWon { seat, card })
            }
            Stage::Playing(board) => board.winners(self.options.baam).map(|winners| Event::RoundScored {
                winners,
                points: scoring::points(self.options, board, winners, hakem(seating)),
                baam: board.has_taken_every_trick(winners),
            }),
            Stage::AwaitingDeal | Stage::RoundOver { .. } => None,
        }
    }

    /// Both players' discards share the turn that naming trump starts.
    fn starts_turn(event: &Event) -> bool {
        !matches!(event, Event::Discarded(_) | Event::TrickWon { .. } | Event::RoundScored { .. })
    }

    fn mover(event: &Event) -> Option<Seat> {
        if let Event::Discarded(discard) = event { Some(discard.seat) } else { None }
    }

    fn move_of(&self, event: &Event) -> Option<Move> {
        Some(match *event {
            Event::TrumpSelected { trump, .. } => Move::SelectTrump(trump),
            Event::Discarded(discard) => Move::Discard(discard.card),
            Event::OfferAnswered { kept: true, .. } => Move::Keep,
            Event::OfferAnswered { kept: false, .. } => Move::Decline,
            Event::CardPlayed { card, .. } => Move::PlayCard(card),
            _ => return None,
        })
    }

    fn evolve(&mut self, _: Seating, event: &Event) {
        match (&mut self.stage, event) {
            (Stage::Dealing(deal), Event::BatchDealt(batch)) => {
                batch.hand_out(&mut deal.deck, &mut self.hands);
                deal.batches = deal.batches.saturating_add(1);
                if let Some((hakem, trump)) = deal.trump.filter(|_| deal.deck.is_empty()) {
                    self.stage = Stage::Playing(Board::new(trump, hakem, self.sides));
                }
            }
            (Stage::Dealing(deal), &Event::TrumpSelected { hakem, trump }) if self.sides.players() == 2 => {
                self.stage = Stage::Drawing(Draw::new(mem::take(&mut deal.deck), hakem, trump));
            }
            (Stage::Dealing(deal), &Event::TrumpSelected { hakem, trump }) => deal.trump = Some((hakem, trump)),
            (Stage::Drawing(draw), &Event::Discarded(Private { seat, card })) => {
                draw.evolve(event);
                self.hands[seat] -= card.into();
                self.thrown[seat] |= card.into();
            }
            (Stage::Drawing(draw), Event::CardOffered(_)) => draw.evolve(event),
            (Stage::Drawing(draw), Event::OfferAnswered { taken, thrown, .. }) => {
                draw.evolve(event);
                self.hands[taken.seat] |= taken.card.into();
                self.thrown[thrown.seat] |= thrown.card.into();
                if draw.deck.is_empty() {
                    self.stage = Stage::Playing(Board::new(draw.trump, draw.hakem, self.sides));
                }
            }
            (Stage::Playing(board), &Event::CardPlayed { seat, card }) => {
                self.hands[seat] -= card.into();
                board.play(card);
            }
            (Stage::Playing(board), &Event::TrickWon { seat, .. }) => {
                self.tricks.push(board.trick);
                board.settle(seat);
            }
            (Stage::Playing(board), &Event::RoundScored { winners, points, baam }) => {
                self.points[winners] = self.points[winners].saturating_add(points);
                self.stage = Stage::RoundOver { board: *board, winners, baam };
            }
            _ => {}
        }
    }

    fn open_round(&mut self) {
        *self = Self { points: self.points, ..Self::new(self.options, self.sides.players()) };
    }

    fn take_pack(&mut self, pack: &[Card]) {
        self.open_round();
        self.stage = Stage::Dealing(Deal::new(pack));
    }

    fn abandon_round(&mut self, _: Seating) {
        self.open_round();
    }

    fn view(&self, seating: Seating, viewer: Option<Seat>) -> View {
        let pack = deal::pack(self.sides);
        View {
            options: self.options,
            sides: self.sides,
            pack,
            phase: self.phase(),
            hakem: hakem(seating),
            trump: self.board().map(|board| board.trump).or(self.draw().map(|draw| draw.trump)),
            to_move: viewer.filter(|&seat| self.waiting_for(seating).contains(seat)),
            hand: viewer.map_or(CardSet::EMPTY, |seat| self.hands[seat]),
            thrown: viewer.map_or(CardSet::EMPTY, |seat| self.thrown[seat]),
            offered: self.draw().and_then(|draw| draw.offer()?.seen_by(viewer)),
            hand_sizes: BySeat(self.hands.0.map(CardSet::len)),
            deck_count: if self.stage == Stage::AwaitingDeal { pack.len() } else { self.deck().len() },
            board: self.board().copied(),
            tricks: self.tricks.clone(),
            points: self.points,
            contenders: seating.contenders(),
        }
    }

    fn hidden_cards(&self, seating: Seating) -> HiddenCards {
        HiddenCards::of(&self.hands, self.deck(), seating)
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
