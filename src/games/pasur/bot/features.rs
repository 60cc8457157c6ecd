//! What the network is told of a position, and of each move that might be made in it.

use super::reading::Reading;
use crate::{
    cards::{Card, CardSet, Rank, Suit},
    games::{
        network::features,
        pasur::{
            Move,
            board::Board,
            capture::{self, ELEVEN, JACKS, QUEENS_AND_KINGS},
            deal::FOUR,
            scoring::{self, card_points},
        },
    },
};

features! {
    /// "Next" is the player after us.
    Position {
        /// Our cards, less one; plus four if the next player will have a new hand, or none.
        cards_held: 8,
        /// How many players there are after us in each turn of this batch.
        players_after: 4,
        batches_to_come: 6,
        our_clubs: 8,
        /// The most that a rival has.
        their_clubs: 8,
        /// A bit for us and one for the next player.
        sur_is_open: 4,
        jacks_unseen: 5,
        we_captured_last: 2,
    }
}

features! {
    /// A haul is counted in points, with two for each club while the most clubs are still to be won.
    Play {
        /// Ace to ten, jack, and queen or king: laid down, and then capturing.
        card: 24,
        points_taken: 8,
        clubs_taken: 5,
        is_sur: 2,
        /// What the card is worth, if it is laid down.
        haul_laid: 5,

        /// What is left in the pool: for a jack to take, and then the queens and kings.
        points_left: 7,
        clubs_left: 5,
        cards_left: 7,
        pictures_left: 3,
        picture_clubs_left: 3,

        /// The unseen cards that would empty the pool, and those of them that the next player may hold.
        clearers_unseen: 5,
        clearers_feared: 5,
        /// Of the cards other than jacks that the next player may hold: the tenths that would capture, their mean haul in
        /// fifths, and the best haul.
        takers: 11,
        mean_threat: 16,
        worst_threat: 10,
        /// The mean again, over all the unseen cards.
        blind_threat: 16,

        /// What is left in our hand: its jacks, the worth of the rest, and how many of them are worth nothing.
        jacks_kept: 3,
        haul_kept: 9,
        worthless_kept: 4,
        /// How many of them could capture from what is left, their best haul, and whether one would empty the pool.
        takers_kept: 4,
        follow_up: 10,
        clearer_kept: 2,
        /// Whether one of them would capture another that was laid down.
        pair_kept: 2,
    }
}

/// A number for each rank, with the ace as 1. Whole arrays are added and compared at once.
type ByRank = [u8; 16];

fn rank_of(card: Card) -> usize {
    if card.rank() == Rank::ACE { 1 } else { card.rank().number().into() }
}

/// Some cards that the next player may hold.
struct Threats {
    cards: CardSet,
    by_rank: ByRank,
    /// At least 1.
    count: u32,
}

/// The most that a card of each rank could take from a pool, plus one; or 0 if it could take nothing. Jacks are left out.
struct Hauls {
    by_rank: ByRank,
    takers: CardSet,
}

/// The seat to move, and what it knows.
pub struct Player<'a> {
    board: &'a Board,
    hand: CardSet,
    club: u8,
    unseen: Threats,
    /// Those that its play does not speak against.
    feared: Threats,
}

impl<'a> Player<'a> {
    pub fn new(board: &'a Board, reading: &Reading, hand: CardSet) -> Self {
        let unseen = CardSet::DECK - board.seen() - hand;
        let [unseen, feared] = [unseen, unseen - reading.lacks[board.sides.after(board.turn, 1)]].map(|cards| {
            let mut by_rank = cards.by_rank();
            by_rank.swap(1, Rank::ACE.number().into());
            Threats { cards, by_rank, count: cards.len().max(1) as u32 }
        });
        let club = if scoring::clubs(board).0.iter().any(|&clubs| clubs >= 7) { 0 } else { 2 };
        Self { board, hand, club, unseen, feared }
    }

    pub fn position(&self) -> Position {
        let (board, sides, clubs) = (self.board, self.board.sides, scoring::clubs(self.board));
        let (side, later, batch) = (sides.of(board.turn), board.to_play.saturating_sub(1), FOUR * sides.players());
        let mut next = *board;
        (next.turn, next.to_play) = (sides.after(board.turn, 1), later);
        Position {
            cards_held: self.hand.len().saturating_sub(1) + FOUR * usize::from(later % batch == 0),
            players_after: later % sides.players(),
            batches_to_come: later / batch,
            our_clubs: clubs[side].into(),
            their_clubs: sides.rivals(side).map(|rival| clubs[rival]).max().unwrap_or(0).into(),
            sur_is_open: 2 * usize::from(board.sur_is_open()) + usize::from(next.sur_is_open()),
            jacks_unseen: (self.unseen.cards & JACKS).len(),
            we_captured_last: usize::from(board.last_capturer.is_some_and(|seat| sides.of(seat) == side)),
        }
    }

    pub fn play(&self, play @ Move { card, captured }: Move) -> Play {
        let (captures, kept) = (!captured.is_empty(), self.hand - card.into());
        let (taken, left) = match captures {
            true => (captured | card.into(), self.board.pool - captured),
            false => (CardSet::EMPTY, self.board.pool | card.into()),
        };
        let (pictures, hauls) = (left & QUEENS_AND_KINGS, self.hauls(left));
        let (mut takers_kept, mut follow_up, mut haul_kept, mut worthless_kept, mut pairs) =
            (0, 0, 0, 0, CardSet::EMPTY);
        for card in kept - JACKS {
            let (worth, haul) = (self.worth(card), hauls.by_rank[rank_of(card)]);
            takers_kept += usize::from(haul > 0);
            follow_up = follow_up.max(haul.checked_sub(1).map_or(0, |haul| haul + worth));
            (haul_kept, worthless_kept) = (haul_kept + usize::from(worth), worthless_kept + usize::from(worth == 0));
            pairs |= clearers(card.into()) & (kept - card.into());
        }
        let (clearers, feared) = (clearers(left), self.feared.by_rank);
        let worst_threat = (0..16).map(|rank| if feared[rank] > 0 { hauls.by_rank[rank] } else { 0 }).max();
        Play {
            card: rank_of(card).min(12) - 1 + 12 * usize::from(captures),
            points_taken: card_points(taken).into(),
            clubs_taken: taken.of_suit(Suit::Clubs).len(),
            is_sur: self.board.is_sur(play).into(),
            haul_laid: if captures { 0 } else { self.worth(card).into() },
            points_left: card_points(left).into(),
            clubs_left: (left - pictures).of_suit(Suit::Clubs).len(),
            cards_left: (left - pictures).len(),
            pictures_left: pictures.len(),
            picture_clubs_left: pictures.of_suit(Suit::Clubs).len(),
            clearers_unseen: (clearers & self.unseen.cards).len(),
            clearers_feared: (clearers & self.feared.cards).len(),
            takers: (10 * (hauls.takers & self.feared.cards).len() as u32).div_ceil(self.feared.count) as usize,
            mean_threat: self.mean_threat(&self.feared, &hauls),
            worst_threat: worst_threat.unwrap_or(0).saturating_sub(1).into(),
            blind_threat: self.mean_threat(&self.unseen, &hauls),
            jacks_kept: (kept & JACKS).len(),
            haul_kept,
            worthless_kept,
            takers_kept,
            follow_up: follow_up.into(),
            clearer_kept: usize::from(!(clearers & kept).is_empty()),
            pair_kept: usize::from(!pairs.is_empty()),
        }
    }

    fn worth(&self, card: Card) -> u8 {
        scoring::points_of(card) + self.club * u8::from(card.suit() == Suit::Clubs)
    }

    fn hauls(&self, pool: CardSet) -> Hauls {
        // Nothing taken leaves eleven pips to be made up. Each card taken leaves fewer, and the card played must have those.
        // Hauls that can be had start from `POSSIBLE`, which all the others together cannot reach.
        const POSSIBLE: u8 = 64;
        let (mut hauls, mut sums) = (u128::from(POSSIBLE) << (8 * ELEVEN), 1_u32 << ELEVEN);
        for card in pool - JACKS - QUEENS_AND_KINGS {
            let with = (hauls >> (8 * rank_of(card))) + u128::from_le_bytes([self.worth(card); 16]);
            let (with, without) = (with.to_le_bytes(), hauls.to_le_bytes());
            hauls = u128::from_le_bytes(std::array::from_fn(|pips| with[pips].max(without[pips])));
            sums |= sums >> rank_of(card);
        }
        let mut hauls = hauls.to_le_bytes().map(|haul| haul.saturating_sub(POSSIBLE - 1));
        (hauls[0], hauls[usize::from(ELEVEN)]) = (0, 0);
        let mut takers = capture::with_pips_among(sums);
        for card in pool & QUEENS_AND_KINGS {
            hauls[rank_of(card)] = hauls[rank_of(card)].max(self.worth(card) + 1);
            takers |= capture::of_rank(card);
        }
        Hauls { by_rank: hauls, takers }
    }

    /// In fifths: what one of `threats` would take on average, itself included.
    fn mean_threat(&self, threats: &Threats, hauls: &Hauls) -> usize {
        let taken: u16 = (0..16)
            .map(|rank| u16::from(hauls.by_rank[rank].saturating_sub(1)) * u16::from(threats.by_rank[rank]))
            .sum();
        let takers = hauls.takers & threats.cards;
        let own = card_points(takers) + self.club * takers.of_suit(Suit::Clubs).len() as u8;
        (5 * (u32::from(taken) + u32::from(own))).div_ceil(threats.count) as usize
    }
}

/// The cards, other than jacks, that would empty `pool`.
fn clearers(pool: CardSet) -> CardSet {
    let sum = pool.into_iter().try_fold(0, |sum, card| Some(sum + capture::pips(card)?).filter(|&sum| sum < ELEVEN));
    match (sum, pool.first()) {
        (_, None) => CardSet::EMPTY,
        (Some(sum), _) => capture::with_pips(ELEVEN - sum),
        (None, Some(only)) if pool == only.into() => capture::of_rank(only) & QUEENS_AND_KINGS,
        (None, _) => CardSet::EMPTY,
    }
}
