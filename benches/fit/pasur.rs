//! A round of Pasur.

use rand::{Rng, RngExt};

use crate::{
    cards::{Card, CardSet, deck, shuffle},
    games::{
        Hands,
        pasur::{
            Move, Options,
            board::Board,
            bot::{
                features::{Play, Player, Position},
                habit::{self, Network},
                reading::Reading,
                stakes,
            },
            capture::{self, JACKS},
        },
    },
    learner::{Choices, Round},
    seating::{BySide, SeatSet, Sides},
};

/// One side in so many has too many points to score a sur.
const AT_THE_LIMIT: u32 = 6;
/// A playout stops at the end of the first batch that is this many turns each away. What comes later is mostly luck.
const HORIZON: usize = 3;

#[derive(Clone, Copy)]
pub struct Deal {
    board: Board,
    reading: Reading,
    hands: Hands,
    /// The pool's first cards are the last of these.
    pack: [Card; 52],
}

impl Deal {
    fn is_between_batches(&self) -> bool {
        self.board.to_play.is_multiple_of(4 * self.board.sides.players())
    }

    fn deal_batch(&mut self) {
        for (seat, cards) in
            SeatSet::first(self.board.sides.players()).iter().zip(self.pack[..self.board.to_play].rchunks(4))
        {
            self.hands[seat] = cards.iter().copied().collect();
        }
    }
}

impl Round for Deal {
    type Position = Position;
    type Play = Play;
    type Move = Move;
    const UNIT: f32 = 0.4;
    const STEPS: u64 = 3_000;

    fn deal(sides: Sides, rng: &mut impl Rng) -> Self {
        let (options, mut pack) = (Options::default(), Vec::from_iter(deck()));
        let points = BySide::<i32>::default()
            .0
            .map(|_| i32::from(options.sur_limit) * i32::from(rng.random_ratio(1, AT_THE_LIMIT)));
        let mut board = Board::new(options, sides, BySide(points));
        while board.pool.is_empty() || !(board.pool & JACKS).is_empty() {
            shuffle(&mut pack, rng);
            board.pool = CardSet::from_iter(pack[board.to_play..].iter().copied());
        }
        let mut deal = Self {
            board,
            reading: Reading::default(),
            hands: Hands::default(),
            pack: pack.try_into().expect("a deck"),
        };
        deal.deal_batch();
        deal
    }

    fn choices(&self) -> Option<Choices<Self>> {
        let hand = self.hands[self.board.turn];
        let player = Player::new(&self.board, &self.reading, hand);
        let moves = capture::moves(hand, self.board.pool).into_iter().filter(|&play| habit::is_usual(play, hand));
        let moves = moves.map(|play| (play, player.play(play)));
        (!hand.is_empty()).then(|| Choices { position: player.position(), moves: moves.collect() })
    }

    fn play(&mut self, play: Move) {
        self.hands[self.board.turn] -= play.card.into();
        self.reading.note(&self.board, play);
        self.board = self.board.after(play);
        if self.is_between_batches() {
            self.deal_batch();
        }
    }

    fn play_out(&self, play: Move, network: &Network) -> f32 {
        let (mut end, sides) = (*self, self.board.sides);
        let horizon = self.board.to_play.saturating_sub(HORIZON * sides.players());
        end.play(play);
        while end.board.to_play > horizon || !end.is_between_batches() {
            end.play(
                habit::play(network, &end.board, &end.reading, end.hands[end.board.turn], &mut 0).expect("a move"),
            );
        }
        let (side, points) = (sides.of(self.board.turn), stakes::likely_points(&end.board));
        points[side] - sides.rivals(side).map(|rival| points[rival]).sum::<f32>() / (sides.count() - 1) as f32
    }
}
