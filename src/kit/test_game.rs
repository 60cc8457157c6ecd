//! A game to be played by hand, in a test.

use std::sync::Arc;

use super::{Board, Card, Cards, Game, Pile, Seat};
use crate::{
    cards::Key,
    games::{
        Chance, Phase, Refusal, Rules,
        kit::{Event, Fault, Kit, Plan, Registered, Said, Value},
    },
    seating::Seating,
};

/// One table of a game, with no server, for testing its rules by example. Seats are numbered from 0, which deals first.
///
/// ```
/// use croupier::{kit::TestGame, kit_games::Spades};
///
/// let mut game = TestGame::new::<Spades>(4, &[("target_points", "200")]);
/// game.deal(&["AS", "KS", "QS", "JS"], "");
/// game.play(1, "bid 13")?;
/// game.play(2, "bid 2")?;
/// assert_eq!(game.legal_moves(3), ["bid 0"]);
/// # Ok::<(), String>(())
/// ```
#[derive(Clone)]
pub struct TestGame {
    pub(crate) kit: Kit,
    pub(crate) seating: Seating,
    key: Key,
    deals: u32,
}

/// What a refusal says, with the cause of a fault.
pub(crate) fn explain(refusal: Refusal) -> String {
    match refusal {
        Refusal::Fault(Fault(cause)) => cause,
        refusal => refusal.to_string(),
    }
}

impl TestGame {
    /// A table that has yet to be dealt. `options` are names and values, such as `("jokers", "yes")`.
    ///
    /// # Panics
    /// If the game cannot be played so.
    #[track_caller]
    pub fn new<G: Game>(players: usize, options: &[(&str, &str)]) -> Self {
        let game = Registered::of::<G>();
        assert_eq!(game.problem(), None);
        assert!(game.players.contains(&players), "{} is not for {players}", game.name);
        let mut settings = Vec::from_iter(game.settings().map(|(_, spec)| spec.default));
        for &(name, text) in options {
            let found = game.settings().enumerate().find(|(_, (each, _))| *each == name);
            let Some((nth, (_, spec))) = found else { panic!("{} has no option {name}", game.name) };
            let Some(value) = spec.values.iter().find(|&value| game.layout.text(value) == text) else {
                panic!("{name} cannot be {text}")
            };
            settings[nth] = value;
        }
        Self::seeded(&game, players, settings, 0).unwrap_or_else(|cause| panic!("{cause}"))
    }

    /// Deals the next round from a pack that is stacked, so that dealing singly gives each seat the cards of its entry in
    /// `hands`, such as `"AH TD"`. The cards in `then` come next, and the rest of the pack follows in order.
    ///
    /// # Panics
    /// If the hands are uneven, the pack lacks a card, or the deal has a fault.
    #[track_caller]
    pub fn deal(&mut self, hands: &[&str], then: &str) {
        let list = |text: &str| Vec::from_iter(text.split_whitespace().map(|card| card.parse::<Card>().expect(card)));
        let hands = Vec::from_iter(hands.iter().map(|hand| list(hand)));
        let each = hands.first().map_or(0, Vec::len);
        let is_even = hands.len() == self.board().players() && hands.iter().all(|hand| hand.len() == each);
        assert!(hands.is_empty() || is_even, "give each seat a hand, of one length");
        self.pass_the_chip();
        let flights = self.seating.dealing_order().take(each * hands.len()).enumerate();
        let mut pack = Vec::from_iter(flights.map(|(nth, seat)| hands[seat.number()][nth / hands.len()]));
        pack.extend(list(then));
        let (whole, top) = (self.plan().pack, Cards::from_iter(pack.iter().copied()));
        assert!((top - whole).is_empty(), "the pack lacks {}", top - whole);
        pack.extend(whole - top);
        self.deal_from(&pack).unwrap_or_else(|cause| panic!("{cause}"));
    }

    /// Makes a move, in the words that [`Self::legal_moves`] gives it: its action, any cards, and any choices, as in
    /// `"play 8H spades"`. Its cards may come in any order. The error says why it was refused, and what was legal.
    pub fn play(&mut self, seat: usize, words: &str) -> Result<(), String> {
        let parts = |words: &str| {
            let (mut cards, others): (Vec<_>, Vec<_>) =
                words.split_whitespace().map(String::from).partition(|word| word.parse::<Card>().is_ok());
            cards.sort();
            (cards, others)
        };
        let (legal, moves) = (self.legal_moves(seat), self.moves(self.seat(seat)));
        let Some(nth) = legal.iter().position(|listed| parts(listed) == parts(words)) else {
            return Err(format!("seat {seat} cannot {words:?}; its legal moves are {legal:?}"));
        };
        let event = self.try_move(self.seat(seat), moves[nth])?;
        self.kit.evolve(self.seating, &event);
        Ok(())
    }

    /// A seat's legal moves, in the words that [`Self::play`] takes.
    pub fn legal_moves(&self, seat: usize) -> Vec<String> {
        self.moves(self.seat(seat)).iter().map(Said::to_string).collect()
    }

    /// The seats whose turn it is. There are none once the round is over.
    pub fn waiting_for(&self) -> Vec<usize> {
        self.kit.waiting_for(self.seating).iter().map(Seat::number).collect()
    }

    /// Each seat's total, which is its side's.
    pub fn totals(&self) -> Vec<i32> {
        self.seating.open().iter().map(|seat| self.kit.score(seat)).collect()
    }

    /// The winning seats, once the game is over.
    pub fn winners(&self) -> Option<Vec<usize>> {
        Some(self.kit.winners(self.seating)?.iter().map(Seat::number).collect())
    }

    /// The seat with this number, to name its piles and tallies by.
    #[track_caller]
    pub fn seat(&self, number: usize) -> Seat {
        self.seating.open().iter().nth(number).expect("a seat at this table")
    }

    /// The tallies, the stage and the piles that everybody sees.
    pub fn board(&self) -> &Board {
        self.kit.board()
    }

    /// The cards of any pile, hidden or not.
    pub fn peek(&self, pile: Pile) -> Cards {
        self.board().contents(pile)
    }
}

impl TestGame {
    pub(crate) fn seeded(game: &Registered, players: usize, settings: Vec<Value>, seed: i64) -> Result<Self, String> {
        let plan = game.plan(players, settings.into()).map_err(|Fault(cause)| cause)?;
        Ok(Self { kit: Kit::new(plan, players), seating: Seating::new(players), key: Key::from_seed(seed), deals: 0 })
    }

    pub(crate) fn plan(&self) -> &Arc<Plan> {
        self.kit.plan()
    }

    fn chance(&self) -> Chance<'_> {
        Chance { shuffler: &self.key, deal: self.deals, seed: None }
    }

    /// Unless the deal was thrown in.
    pub(crate) fn pass_the_chip(&mut self) {
        if self.kit.phase() == Phase::RoundOver {
            self.seating.give_chip_to(self.seating.first_to_act());
        }
    }

    /// The pack that StartGame's `seed` would give the next deal.
    pub(crate) fn next_pack(&self) -> Vec<Card> {
        Chance { deal: self.deals + 1, ..self.chance() }.shuffle(self.kit.pack())
    }

    pub(crate) fn deal_from(&mut self, pack: &[Card]) -> Result<(), String> {
        self.deals += 1;
        self.kit.take_pack(pack);
        let deal = || self.kit.deal(self.seating, self.chance()).map_err(explain);
        let event = deal()?;
        if event != deal()? {
            return Err("the same pack was dealt in two ways; the rules may use no chance or state of their own".into());
        }
        event.iter().for_each(|event| self.kit.evolve(self.seating, event));
        Ok(())
    }

    pub(crate) fn moves(&self, seat: Seat) -> Vec<Said> {
        self.kit.view(self.seating, Some(seat)).legal_moves()
    }

    pub(crate) fn try_move(&self, seat: Seat, said: Said) -> Result<Event, String> {
        self.kit.try_move(self.seating, seat, said, self.chance()).map_err(explain)
    }
}
