//! A bot's guesses fit all that its seat has seen, and vary. What a seat knows is worked out here by each game's own lore.

use std::collections::BTreeSet;

use rand::{SeedableRng, rngs::Xoshiro256PlusPlus, seq::IndexedRandom};

use super::{
    crazy_eights::CrazyEights,
    toys::{Beg, Sets, Snap},
};
use crate::{
    games::{
        Rules,
        kit::{Registered, Said, bot},
    },
    kit::*,
    kit_games::{Hearts, Shelem, Spades},
};

/// The piles of a guess, or of the truth, by name and owner.
struct Piles(Vec<(String, Option<usize>, Cards)>);

impl Piles {
    fn of(game: &TestGame, board: &Board) -> Self {
        let piles = board.piles().map(|(pile, cards)| {
            (game.plan().layout.name_of(pile.part).to_owned(), pile.owners.lowest().map(Seat::number), cards)
        });
        Self(piles.collect())
    }

    fn get(&self, name: &str, owner: Option<usize>) -> Cards {
        self.0.iter().find(|pile| (&*pile.0, pile.1) == (name, owner)).unwrap().2
    }

    fn hand(&self, seat: usize) -> Cards {
        self.get("hand", Some(seat))
    }
}

/// One move, with the piles as it found them.
struct Made {
    seat: usize,
    said: Said,
    before: Piles,
}

/// Plays deals at random. Before each move, `judge` is given the mover, their guesses, the truth and the deal so far.
fn play<G: Game>(players: usize, deals: i64, mut judge: impl FnMut(usize, &[Piles], &Piles, &[Made])) {
    let rules = Registered::of::<G>();
    for seed in 0..deals {
        let rng = &mut Xoshiro256PlusPlus::seed_from_u64(seed.unsigned_abs());
        let settings = rules.settings().map(|(_, spec)| spec.default).collect();
        let (mut game, mut history) = (TestGame::seeded(&rules, players, settings, seed).unwrap(), Vec::new());
        game.deal_from(&game.next_pack()).unwrap();
        while let Some(&me) = game.waiting_for().choose(rng) {
            let (seat, truth) = (game.seat(me), Piles::of(&game, game.board()));
            let boards =
                bot::guesses(&game.kit.sight_with_memory(game.seating, seat), 12, rng).expect("the truth fits");
            let guesses = Vec::from_iter(boards.iter().map(|board| Piles::of(&game, board)));
            for (board, guess) in boards.iter().zip(&guesses) {
                assert_eq!(board.shown_to(Some(seat)), game.board().shown_to(Some(seat)));
                assert_eq!(guess.0.iter().map(|pile| pile.2).sum::<Cards>(), game.plan().pack);
            }
            judge(me, &guesses, &truth, &history);
            let said = *game.moves(seat).choose(rng).unwrap();
            game.kit.evolve(game.seating, &game.try_move(seat, said).unwrap());
            history.push(Made { seat: me, said, before: truth });
        }
    }
}

fn kinds(guesses: &[Piles], of: impl Fn(&Piles) -> Cards) -> usize {
    BTreeSet::from_iter(guesses.iter().map(|guess| of(guess).to_string())).len()
}

fn nobody_is_given_a_suit_that_they_failed_to_follow<G: Game>() {
    let (mut voids, mut exact) = (0, 0);
    play::<G>(4, 20, |me, guesses, truth, history| {
        let plays = Vec::from_iter(history.iter().filter(|made| &made.said.action == "play"));
        for trick in plays.chunks(4) {
            let led = trick[0].said.cards.iter().next().unwrap().suit();
            for failed in trick.iter().filter(|made| !made.said.cards.has(led) && made.seat != me) {
                assert!(guesses.iter().all(|guess| !guess.hand(failed.seat).has(led)));
                voids += 1;
            }
        }
        let rival = (me + 1) % 4;
        assert!(plays.len() > 16 || kinds(guesses, |guess| guess.hand(rival)) > 6, "the guesses do not vary");
        exact += usize::from(
            truth.hand(rival).len() == 2 && guesses.iter().any(|guess| guess.hand(rival) == truth.hand(rival)),
        );
    });
    assert!(voids > 1_000 && exact > 20, "{voids} voids, and {exact} hands guessed right");
}

#[test]
fn no_guess_forgets_a_void() {
    nobody_is_given_a_suit_that_they_failed_to_follow::<Hearts>();
    nobody_is_given_a_suit_that_they_failed_to_follow::<Spades>();
    nobody_is_given_a_suit_that_they_failed_to_follow::<Shelem>();
}

#[test]
fn a_passed_card_stays_with_whoever_got_it() {
    let mut held = 0;
    play::<Hearts>(4, 10, |me, guesses, truth, history| {
        let passed = history.iter().filter(|made| &made.said.action == "pass" && made.seat == me);
        let kept = truth.hand((me + 1) % 4).only(passed.map(|made| made.said.cards).sum::<Cards>());
        assert!(guesses.iter().all(|guess| guess.hand((me + 1) % 4).only(kept) == kept));
        held += kept.len();
    });
    assert!(held > 200, "{held}");
}

#[test]
fn a_defender_does_not_know_the_discards() {
    let mut tried = 0;
    play::<Shelem>(4, 10, |me, guesses, truth, _| {
        if let Some(declarer) =
            (0..4).find(|&seat| truth.get("discards", Some(seat)).len() == 4 && truth.hand(me).len() > 6)
        {
            assert_eq!(kinds(guesses, |guess| guess.get("discards", Some(declarer))) == 1, declarer == me);
            tried += 1;
        }
    });
    assert!(tried > 100, "{tried}");
}

#[test]
fn whoever_had_to_draw_holds_no_more_matches_than_they_have_drawn_since() {
    let (mut bounded, mut reshuffled) = (0, 0);
    play::<CrazyEights>(3, 30, |me, guesses, truth, history| {
        let draws = history.iter().enumerate().filter(|(_, made)| &made.said.action == "draw");
        for (nth, made) in draws.clone().filter(|(_, made)| made.seat != me) {
            let since = draws.clone().filter(|&(later, draw)| later >= nth && draw.seat == made.seat).count();
            let eights = |guess: &Piles| guess.hand(made.seat).only(Rank::EIGHT).len();
            assert!(guesses.iter().all(|guess| eights(guess) <= since));
            bounded += usize::from(since < 2);
        }
        // A reshuffled stock has only cards that were discarded, in an order that nobody knows.
        if let Some((_, last)) = draws.rev().find(|(_, made)| made.before.get("stock", None).is_empty()) {
            let old = last.before.get("discards", None);
            assert!(guesses.iter().all(|guess| guess.get("stock", None).except(old).is_empty()));
            reshuffled +=
                usize::from(kinds(guesses, |guess| guess.get("stock", None)) > 1 && truth.get("stock", None).len() > 5);
        }
    });
    assert!(bounded > 100 && reshuffled > 20, "{bounded} and {reshuffled}");
}

#[test]
fn a_card_taken_from_the_discards_is_known_until_one_is_buried() {
    let (mut known, mut blurred) = (0, 0);
    play::<Sets>(3, 10, |me, guesses, _, history| {
        let [.., take, then] = history else { return };
        if &take.said.action == "take" && take.seat != me && !then.said.cards.has(take.said.cards) {
            let holds = guesses.iter().filter(|guess| guess.hand(take.seat).has(take.said.cards)).count();
            let was_buried = &then.said.action == "bury";
            assert!(was_buried || holds == guesses.len());
            known += usize::from(!was_buried);
            blurred += usize::from(holds < guesses.len());
        }
    });
    assert!(known > 20 && blurred > 2, "{known} and {blurred}");
}

#[test]
fn what_was_shown_or_told_is_remembered() {
    let (mut shown, mut told) = (0, 0);
    play::<Snap>(4, 60, |me, guesses, truth, history| {
        let Some(snap) = history.last().filter(|made| &made.said.action == "snap") else { return };
        let victim = (snap.seat + 1) % 4;
        if snap.seat == me {
            assert!(guesses.iter().all(|guess| guess.hand(victim) == truth.hand(victim)));
            shown += 1;
        } else {
            let has_an_ace = |piles: &Piles| piles.hand(snap.seat).has(Rank::ACE);
            assert!(guesses.iter().all(|guess| has_an_ace(guess) == has_an_ace(truth)));
            told += usize::from(has_an_ace(truth));
        }
    });
    assert!(shown > 5 && told > 2, "{shown} and {told}");
}

#[test]
fn whoever_may_beg_for_a_suit_holds_it_and_whoever_is_asked_holds_only_what_they_show() {
    let mut tried = 0;
    play::<Beg>(5, 20, |_, guesses, truth, history| {
        for made in history {
            let (asked, suit) = made.said.choice.split_once(' ').unwrap();
            let (asked, suit) =
                (asked.parse().unwrap(), Suit::ALL.into_iter().find(|each| each.to_string() == suit).unwrap());
            assert!(guesses.iter().all(|guess| guess.hand(made.seat).has(suit)), "{}", made.said);
            assert!(guesses.iter().all(|guess| guess.hand(asked).only(suit) == truth.hand(asked).only(suit)));
            tried += 1;
        }
    });
    assert_eq!(tried, 20 * (1 + 2 + 3 + 4));
}
