//! A game of Hokm, from hand to hand.

use std::ops::RangeInclusive;

use rand::Rng;

use super::{Board, Event, Hands, Move, Options, SEATS, Team, Trick, View, bot, deal::Deal, scoring};
use crate::{
    cards::{self, Card, CardSet},
    games::{Chance, HiddenCards, Phase, Refusal, Rules, Skill},
    seating::{BySeat, Seat, SeatSet, Seating},
};

#[derive(Clone, Debug, PartialEq)]
pub struct Hokm {
    options: Options,
    points: [u8; 2],
    stage: Stage,
    hands: Hands,
    /// This hand's settled tricks, in order.
    tricks: Vec<Trick>,
}

#[derive(Clone, Debug, PartialEq)]
enum Stage {
    AwaitingDeal,
    Dealing(Deal),
    Playing(Board),
    /// With the hand's winners.
    RoundOver(Board, Team),
}

/// The Hakem is the seat after the dealer.
fn hakem(seating: Seating) -> Seat {
    seating.first_to_act()
}

impl Hokm {
    pub fn new(options: Options) -> Self {
        Self { options, points: [0; 2], stage: Stage::AwaitingDeal, hands: Hands::default(), tricks: Vec::new() }
    }

    fn board(&self) -> Option<&Board> {
        match &self.stage {
            Stage::Playing(board) | Stage::RoundOver(board, _) => Some(board),
            Stage::AwaitingDeal | Stage::Dealing(_) => None,
        }
    }

    fn check_card(&self, board: &Board, seat: Seat, card: Card) -> Result<(), Refusal> {
        let hand = self.hands[seat];
        match board.trick.led() {
            _ if !hand.contains(card) => Err(Refusal::CardNotInHand(card)),
            Some(led) if !board.trick.playable(hand).contains(card) => Err(Refusal::MustFollowSuit { led }),
            _ => Ok(()),
        }
    }
}

impl Rules for Hokm {
    type Move = Move;
    type Event = Event;
    type View = View;

    const NAME: &str = "hokm";
    const PLAYERS: RangeInclusive<usize> = SEATS..=SEATS;
    const SEATS_CLOSE: bool = false;
    const LOWEST_WINS: bool = false;
    const DEALT_ON_REQUEST: bool = true;

    fn pack(&self) -> Vec<Card> {
        cards::deck().collect()
    }

    fn cards_on_table(&self) -> Vec<Card> {
        let mut cards = match &self.stage {
            Stage::AwaitingDeal => Vec::new(),
            Stage::Dealing(deal) => deal.deck.clone(),
            Stage::Playing(board) | Stage::RoundOver(board, _) => board.gone.into_iter().collect(),
        };
        cards.extend(self.hands.0.into_iter().flatten());
        cards
    }

    fn phase(&self) -> Phase {
        match self.stage {
            Stage::AwaitingDeal => Phase::AwaitingDeal,
            Stage::Dealing(_) => Phase::TrumpSelection,
            Stage::Playing(_) => Phase::Playing,
            Stage::RoundOver(..) => Phase::RoundOver,
        }
    }

    fn turn(&self, seating: Seating) -> Option<Seat> {
        match &self.stage {
            Stage::AwaitingDeal | Stage::Dealing(_) => Some(hakem(seating)),
            Stage::Playing(board) => Some(board.trick.turn()),
            Stage::RoundOver(..) => None,
        }
    }

    fn waiting_for(&self, seating: Seating) -> SeatSet {
        self.turn(seating).filter(|_| self.stage != Stage::AwaitingDeal).into_iter().collect()
    }

    fn dealer_stays(&self, seating: Seating) -> bool {
        let hakem_won = matches!(self.stage, Stage::RoundOver(_, winners) if winners == Team::of(hakem(seating)));
        hakem_won && !self.options.rotate_every_round
    }

    fn winners(&self, _: Seating) -> Option<SeatSet> {
        Team::BOTH.into_iter().find(|&team| self.points[team as usize] >= self.options.target_points).map(Team::seats)
    }

    fn side(&self, seat: Seat) -> SeatSet {
        Team::of(seat).seats()
    }

    fn score(&self, seat: Seat) -> i32 {
        self.points[Team::of(seat) as usize].into()
    }

    fn decide(&self, seating: Seating, seat: Seat, play: Move, _: Chance<'_>) -> Result<Vec<Event>, Refusal> {
        match (&self.stage, play) {
            (Stage::AwaitingDeal, _) => Err(Refusal::NotDealt),
            (Stage::RoundOver(..), _) => Err(Refusal::RoundOver),
            (Stage::Dealing(_), Move::PlayCard(_)) => {
                Err(Refusal::WrongPhase("no card is played until the Hakem has named trump"))
            }
            (Stage::Playing(_), Move::SelectTrump(_)) => {
                Err(Refusal::WrongPhase("trump has been named for this hand; play a card"))
            }
            _ if self.turn(seating) != Some(seat) => Err(Refusal::NotYourTurn),
            (Stage::Dealing(_), Move::SelectTrump(trump)) => Ok(vec![Event::TrumpSelected { hakem: seat, trump }]),
            (Stage::Playing(board), Move::PlayCard(card)) => {
                self.check_card(board, seat, card)?;
                Ok(vec![Event::CardPlayed { seat, card }])
            }
        }
    }

    fn consequence(&self, seating: Seating) -> Option<Event> {
        match &self.stage {
            Stage::Dealing(deal) => deal.next_batch(seating),
            Stage::Playing(board) if board.trick.is_complete() => {
                board.trick.winning().map(|(seat, card)| Event::TrickWon { seat, card })
            }
            Stage::Playing(board) => board.winners().map(|winners| Event::RoundScored {
                winners,
                points: scoring::points(self.options, board, winners, hakem(seating)),
            }),
            Stage::AwaitingDeal | Stage::RoundOver(..) => None,
        }
    }

    fn starts_turn(event: &Event) -> bool {
        matches!(event, Event::BatchDealt { .. } | Event::CardPlayed { .. })
    }

    fn evolve(&mut self, _: Seating, event: &Event) {
        match (&mut self.stage, event) {
            (Stage::Dealing(deal), Event::BatchDealt { cards, .. }) => {
                for dealt in cards {
                    self.hands[dealt.seat] |= dealt.card.into();
                }
                if let Some((hakem, trump)) = deal.remove(cards) {
                    self.stage = Stage::Playing(Board::new(trump, hakem));
                }
            }
            (Stage::Dealing(deal), &Event::TrumpSelected { hakem, trump }) => deal.trump = Some((hakem, trump)),
            (Stage::Playing(board), &Event::CardPlayed { seat, card }) => {
                self.hands[seat] -= card.into();
                board.play(card);
            }
            (Stage::Playing(board), &Event::TrickWon { seat, .. }) => {
                self.tricks.push(board.trick);
                board.settle(seat);
            }
            (Stage::Playing(board), &Event::RoundScored { winners, points }) => {
                self.points[winners as usize] = self.points[winners as usize].saturating_add(points);
                self.stage = Stage::RoundOver(*board, winners);
            }
            _ => {}
        }
    }

    fn open_round(&mut self) {
        *self = Self { points: self.points, ..Self::new(self.options) };
    }

    fn take_pack(&mut self, pack: &[Card]) {
        self.open_round();
        self.stage = Stage::Dealing(Deal::new(pack));
    }

    fn abandon_round(&mut self, _: Seating) {
        self.open_round();
    }

    fn view(&self, seating: Seating, viewer: Option<Seat>) -> View {
        View {
            options: self.options,
            hakem: hakem(seating),
            to_move: viewer.filter(|&seat| self.waiting_for(seating).contains(seat)),
            hand: viewer.map_or(CardSet::EMPTY, |seat| self.hands[seat]),
            hand_sizes: BySeat(self.hands.0.map(CardSet::len)),
            deck_count: match &self.stage {
                Stage::AwaitingDeal => CardSet::DECK.len(),
                Stage::Dealing(deal) => deal.deck.len(),
                Stage::Playing(_) | Stage::RoundOver(..) => 0,
            },
            board: self.board().copied(),
            tricks: self.tricks.clone(),
            points: self.points,
        }
    }

    fn hidden_cards(&self, seating: Seating) -> HiddenCards {
        let stock = if let Stage::Dealing(deal) = &self.stage { &deal.deck[..] } else { &[] };
        HiddenCards {
            seats: seating.open().iter().map(|seat| (seat, self.hands[seat].into_iter().collect())).collect(),
            stock: stock.iter().copied().collect(),
        }
    }

    fn legal_moves(view: &View) -> Vec<Move> {
        view.legal_moves()
    }

    fn choose(view: &View, skill: Skill, rng: &mut impl Rng) -> Option<Move> {
        bot::choose(view, skill, rng)
    }
}
