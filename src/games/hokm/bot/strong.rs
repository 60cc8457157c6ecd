//! Search by sampling: deal the unseen cards in many ways that fit what this seat has been shown,
//! try each choice in each, and let normal bots play the rest.

use rand::Rng;

use super::{
    candidates, habit, opening,
    playout::Referee,
    reading::Reading,
    remembered,
    sampler::{Guess, Sampler},
};
use crate::{
    cards::{Card, CardSet, shuffle},
    games::{
        Hands,
        hokm::{Board, Move, NoTrump, Trump, View, board::hand_size, draw::discards},
        network,
        search::{self, Measure, Playouts},
    },
    seating::{BySeat, Seat},
};

/// About how many cards are played and rated, in playouts and in weighing guesses, for one choice.
const BUDGET: usize = 115_000;
/// A card that the network rates this far below its first choice looks foolish.
const FOOLISH: f32 = 8.0 * network::SCALE;
/// The doubt of any call or answer but the normal bot's.
const OPENING_DOUBT: f32 = 0.2;

/// Names trump, or answers an offer.
pub fn before_play(view: &View, seat: Seat, habit: Move, rng: &mut impl Rng) -> Move {
    let moves = view.legal_moves().into_iter().map(|play| (play, OPENING_DOUBT));
    search::choose(&mut Undealt::new(view, seat, Measure::Worth, rng), habit, moves, BUDGET)
}

/// `habit` is the normal bot's card.
pub fn play(view: &View, seat: Seat, board: &Board, habit: Card, rng: &mut impl Rng) -> Card {
    let mut position = InPlay::new(view, seat, board, Measure::Worth, rng);
    let rated = habit::rated(board, &position.reading, view.hand);
    let doubt = |card: Card| match rated.iter().find(|&&(each, _)| each == card) {
        Some((_, rating)) => (rated[0].1 - rating) as f32 / FOOLISH,
        None => 1.0,
    };
    let cards = candidates::sensible(board, view.hand).into_iter().map(|card| (card, doubt(card)));
    search::choose(&mut position, habit, cards, BUDGET)
}

pub fn win_chances(view: &View, seat: Seat, moves: &[Move], rng: &mut impl Rng) -> Option<Vec<f32>> {
    let Some(board) = view.board.map(|board| remembered(view, board)) else {
        return Some(search::means(&mut Undealt::new(view, seat, Measure::WinChance, rng), moves, BUDGET));
    };
    let card = |play: &Move| if let Move::PlayCard(card) = *play { Some(card) } else { None };
    let cards: Vec<Card> = moves.iter().map(card).collect::<Option<_>>()?;
    Some(search::means(&mut InPlay::new(view, seat, &board, Measure::WinChance, rng), &cards, BUDGET))
}

struct InPlay<'a, R> {
    board: Board,
    reading: Reading,
    sampler: Sampler,
    guess: Guess,
    referee: Referee,
    rng: &'a mut R,
}

impl<'a, R> InPlay<'a, R> {
    fn new(view: &View, seat: Seat, board: &Board, measure: Measure, rng: &'a mut R) -> Self {
        let (sampler, reading) = Sampler::new(view, seat, board);
        Self {
            board: *board,
            reading,
            sampler,
            guess: Guess::default(),
            referee: Referee::new(view, seat, measure),
            rng,
        }
    }
}

impl<R: Rng> Playouts for InPlay<'_, R> {
    type Move = Card;
    const RUN: usize = 6;

    fn guess(&mut self) {
        self.guess = self.sampler.guess(self.rng);
    }

    fn worth(&mut self, card: Card) -> f32 {
        let (mut board, mut reading, mut guess) = (self.board, self.reading, self.guess);
        guess.hands[board.trick.turn()] -= card.into();
        reading.note(&board, card);
        board.play(card);
        self.referee.play_on(board, reading, guess)
    }

    fn effort(&self) -> usize {
        self.referee.effort + self.sampler.effort
    }
}

/// A position before play, in which the unseen cards are as likely to lie in one order as in another.
struct Undealt<'a, R> {
    view: &'a View,
    seat: Seat,
    deck: Vec<Card>,
    play_seed: u64,
    referee: Referee,
    rng: &'a mut R,
}

impl<'a, R> Undealt<'a, R> {
    fn new(view: &'a View, seat: Seat, measure: Measure, rng: &'a mut R) -> Self {
        let deck = (view.pack - view.hand - view.thrown - view.offered.into_iter().collect()).into_iter().collect();
        Self { view, seat, deck, play_seed: 0, referee: Referee::new(view, seat, measure), rng }
    }

    /// The first lead that `play` comes to, if the unseen cards lie as in the deck.
    fn first_lead(&self, play: Move) -> Option<(Board, Hands)> {
        let Self { view, seat, ref deck, .. } = *self;
        let (hand, deck) = match play {
            Move::SelectTrump(call @ Trump::Suit(_)) => return Some(deal(view, call, view.hand, deck)),
            Move::SelectTrump(Trump::None(order)) => {
                let mirror = |card: Card| order.mirror(card);
                let deck: Vec<Card> = deck.iter().copied().map(mirror).collect();
                return Some(deal(view, Trump::None(NoTrump::Saras), view.hand.map(mirror), &deck));
            }
            Move::Discard(card) => {
                let more = discards(seat == view.hakem).saturating_sub(view.thrown.len() as u8 + 1);
                (opening::final_hand(view.hand - card.into(), more, &[], view.trump?), &deck[..])
            }
            Move::Keep => (view.hand | view.offered?.into(), deck.get(1..)?),
            Move::Decline => (view.hand | CardSet::from(*deck.first()?), deck.get(1..)?),
            Move::PlayCard(_) => return None,
        };
        let trump = view.trump?;
        Some((remembered(view, Board::new(trump, view.hakem, view.sides)), draw_hands(view, seat, trump, hand, deck)))
    }
}

impl<R: Rng> Playouts for Undealt<'_, R> {
    type Move = Move;

    fn guess(&mut self) {
        shuffle(&mut self.deck, self.rng);
        self.play_seed = self.rng.next_u64();
        self.referee.effort += 1 + self.deck.len() / 2;
    }

    fn worth(&mut self, play: Move) -> f32 {
        self.first_lead(play).map_or(0.0, |(board, hands)| self.referee.play_out(board, hands, self.play_seed))
    }

    fn effort(&self) -> usize {
        self.referee.effort
    }
}

/// The rest of the deal, after a call by the Hakem, who holds `five`.
fn deal(view: &View, trump: Trump, five: CardSet, deck: &[Card]) -> (Board, Hands) {
    let (hakem, mut hands) = (view.hakem, Hands::default());
    if view.sides.players() == 2 {
        hands = draw_hands(view, hakem, trump, opening::final_hand(five, discards(true), &[], trump), deck);
    } else {
        hands[hakem] = five;
        for (steps, cards) in (1..).zip(deck.chunks(hand_size(view.sides).into())) {
            hands[view.sides.after(hakem, steps)] |= cards.iter().copied().collect();
        }
    }
    (Board::new(trump, hakem, view.sides), hands)
}

/// The two final hands, if `seat` has discarded down to `hand` and the cards that it has not seen lie as in `deck`.
/// Its own draws come from the top. The rest are all that the other player sees, from their first five on.
fn draw_hands(view: &View, seat: Seat, trump: Trump, hand: CardSet, deck: &[Card]) -> Hands {
    let (other, turns) = (view.sides.after(seat, 1), usize::from(hand_size(view.sides)).saturating_sub(hand.len()));
    let (ours, theirs) = deck.split_at(deck.len().min(2 * turns));
    let (five, drawn) = theirs.split_at(theirs.len().min(5));
    let mut hands = BySeat::default();
    hands[seat] = opening::final_hand(hand, 0, ours, trump);
    hands[other] = opening::final_hand(five.iter().copied().collect(), discards(other == view.hakem), drawn, trump);
    hands
}
