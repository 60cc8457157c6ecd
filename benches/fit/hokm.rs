//! A hand of Hokm, from the first lead.

use rand::{Rng, RngExt};

use crate::{
    cards::{Card, CardSet, deck, shuffle},
    games::{
        Hands,
        hokm::{
            Board, NoTrump, Options, Trump,
            bot::{
                candidates,
                features::{Play, Player, Position},
                habit::{self, Network},
                opening,
                reading::Reading,
            },
        },
    },
    learner::{Choices, Round},
    seating::{Seat, Sides},
};

/// One hand in so many has no trump.
const NO_TRUMP: u32 = 16;
/// Beside 1 for the hand: what a kot adds, and each trick of the margin.
const KOT: f32 = 0.25;
const TRICK: f32 = 0.03;

#[derive(Clone, Copy)]
pub struct Hand {
    board: Board,
    reading: Reading,
    hands: Hands,
    /// The cards that each seat knows to be in no hand.
    out: Hands,
}

impl Hand {
    fn as_seen(&self) -> (Board, CardSet) {
        let (mut board, seat) = (self.board, self.board.trick.turn());
        board.gone |= self.out[seat];
        (board, self.hands[seat])
    }
}

impl Round for Hand {
    type Position = Position;
    type Play = Play;
    type Move = Card;
    const UNIT: f32 = 0.015;
    const STEPS: u64 = 4_000;

    fn deal(sides: Sides, rng: &mut impl Rng) -> Self {
        let (hakem, players) = (Seat::HOST, sides.players());
        let left_out = CardSet::from_iter("2H".parse().ok().filter(|_| players == 3));
        let mut pack = Vec::from_iter(deck().filter(|&card| !left_out.contains(card)));
        shuffle(&mut pack, rng);
        let five = |cards: &[Card]| CardSet::from_iter(cards[..5].iter().copied());
        let trump = match rng.random_ratio(1, NO_TRUMP) {
            true => Trump::None(NoTrump::Saras),
            false => opening::name_trump(five(&pack), Options::default()),
        };
        let [mut hands, mut out] = [Hands::default(); 2];
        // With two players, the Hakem sees 27 cards and the other 25.
        for (steps, cards) in pack.chunks(if players == 2 { 27 } else { pack.len() / players }).enumerate() {
            let (seat, all) = (sides.after(hakem, steps), CardSet::from_iter(cards.iter().copied()));
            hands[seat] =
                if players == 2 { opening::final_hand(five(cards), 3 - steps as u8, &cards[5..], trump) } else { all };
            out[seat] = left_out | (all - hands[seat]);
        }
        Self { board: Board::new(trump, hakem, sides), reading: Reading::new(hakem), hands, out }
    }

    fn choices(&self) -> Option<Choices<Self>> {
        let (board, hand) = self.as_seen();
        let player = Player::new(&board, &self.reading, hand);
        let moves = candidates::usual(&board, hand).into_iter().map(|card| (card, player.play(card)));
        board.winners(false).is_none().then(|| Choices { position: player.position(), moves: moves.collect() })
    }

    fn play(&mut self, card: Card) {
        self.hands[self.board.trick.turn()] -= card.into();
        self.reading.note(&self.board, card);
        self.board.play(card);
        if let Some((winner, _)) = self.board.trick.winning().filter(|_| self.board.trick.is_complete()) {
            self.board.settle(winner);
        }
    }

    fn play_out(&self, card: Card, network: &Network) -> f32 {
        let (mut end, sides) = (*self, self.board.sides());
        end.play(card);
        let winners = loop {
            if let Some(winners) = end.board.winners(false) {
                break winners;
            }
            let (board, hand) = end.as_seen();
            end.play(habit::play(network, &board, &end.reading, hand, &mut 0).expect("a card"));
        };
        let margin = 7.0 - f32::from(end.board.conceded_by(winners)) / (sides.count() - 1) as f32;
        let stake = 0.5 + KOT * f32::from(end.board.kot.is_some()) + TRICK * margin;
        if winners == sides.of(self.board.trick.turn()) { stake } else { -stake }
    }
}
