//! Finding an author's mistakes before players do.

use std::{
    ops::RangeInclusive,
    sync::mpsc::{self, RecvTimeoutError, Sender},
    thread,
    time::Duration,
};

use rand::{Rng, RngExt, SeedableRng, rngs::Xoshiro256PlusPlus, seq::IndexedRandom};

use super::{Card, Game, Seat, TestGame, secrecy};
use crate::games::{
    Rules, Skill,
    kit::{Event, Fault, Registered, Said, Value, Values, bot, contain},
};

const SEEDS: RangeInclusive<i64> = 1..=40;
/// The first game is played to its end, and the others for so many deals.
const DEALS: usize = 4;
const LONGEST_ROUND: usize = 5_000;
/// The engine ends a game without a winner at this version.
const LONGEST_GAME: usize = 50_000;
const MOST_REDEALS: usize = 100;
/// Besides the move that is made, so many others are tried at each turn.
const ALTERNATIVES: usize = 4;
/// Before one move in so many, a bot reads the others' hands; and before one in so many, the strong bot chooses.
const READING_EVERY: u32 = 20;
const STRONG_EVERY: u32 = 300;
/// How long one move may take before it is taken to be looping without using the table.
const PATIENCE: Duration = Duration::from_secs(60);

/// Plays a game many times at random, with each number of players and with various options. Call it from a test.
///
/// # Panics
/// At the first mistake, with the seed, the pack and the moves that led to it. These are the laws that it checks:
///
/// - No deal or move panics, loops for ever, takes a card from a pile that lacks it, or reads a hidden pile.
/// - Somebody can always act, every round ends, and so does a game with the default options.
/// - Until the round ends, nothing that others are shown depends on a card that a move keeps hidden from them.
/// - The same move always does the same thing, and no two moves have the same words.
/// - The habit picks legal moves, and the strong bot can play.
///
/// The engine's other laws hold for any kit game, since its code has no way to break them.
#[track_caller]
pub fn check<G: Game>() {
    if let Err(report) = find_mistake(Registered::of::<G>(), PATIENCE) {
        panic!("{report}");
    }
}

/// What the thread that plays has done.
enum News {
    Game(String),
    Deal(String),
    Move(String),
    Finished(Result<(), String>),
}

/// The games are played on a thread of their own, so that one which hangs can still be reported.
pub(crate) fn find_mistake(game: Registered, patience: Duration) -> Result<(), String> {
    let (name, (tell, news)) = (game.name, mpsc::channel());
    game.problem().map_or(Ok(()), |problem| Err(format!("{name} cannot be served: {problem}")))?;
    thread::spawn(move || {
        let outcome = SEEDS.into_iter().try_for_each(|seed| Trial::start(&game, seed, &tell)?.play(seed));
        tell.send(News::Finished(outcome)).ok();
    });
    let (mut setting, mut deal) = (String::new(), Vec::new());
    let cause = loop {
        match news.recv_timeout(patience) {
            Ok(News::Game(line)) => (setting, deal) = (line, Vec::new()),
            Ok(News::Deal(line)) => deal = vec![line],
            Ok(News::Move(line)) => deal.push(line),
            Ok(News::Finished(Ok(()))) => return Ok(()),
            Ok(News::Finished(Err(cause))) => break cause,
            Err(RecvTimeoutError::Timeout) => break format!("it never ends: nothing has happened for {patience:?}"),
            Err(RecvTimeoutError::Disconnected) => break "the check itself has panicked".into(),
        }
    };
    const SHOWN: usize = 150;
    if deal.len() > SHOWN {
        let left_out = deal.len() - SHOWN;
        deal.splice(SHOWN / 2..SHOWN / 2 + left_out, [format!("  and {left_out} more, and then")]);
    }
    Err(format!("{name} has a mistake: {cause}\n{setting}\n{}", deal.join("\n")))
}

/// One game.
struct Trial<'a> {
    game: TestGame,
    rng: Xoshiro256PlusPlus,
    tell: &'a Sender<News>,
    /// Whether most moves are the habit's, which reaches other positions than chance does.
    by_habit: bool,
}

impl<'a> Trial<'a> {
    fn start(game: &Registered, seed: i64, tell: &'a Sender<News>) -> Result<Self, String> {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed.unsigned_abs());
        let counts = Vec::from_iter(game.players.clone());
        let players = counts[(seed as usize / 2) % counts.len()];
        let mut pick = |default: Value, values: Values| match values {
            _ if seed == *SEEDS.start() || rng.random() => default,
            Values::Numbers { least, most } => {
                Value::Number([least, most, rng.random_range(least..=most)][rng.random_range(0..3)])
            }
            _ => Vec::from_iter(values.iter()).choose(&mut rng).copied().unwrap_or(default),
        };
        let settings = Vec::from_iter(game.settings().map(|(_, spec)| pick(spec.default, spec.values)));
        let options =
            game.settings().zip(&settings).map(|((name, _), &value)| format!(", {name} {}", game.layout.text(value)));
        tell.send(News::Game(format!("Seed {seed}, {players} players{}.", String::from_iter(options)))).ok();
        let game = TestGame::seeded(game, players, settings, seed)?;
        let by_habit = seed % 2 == 1 && !game.kit.searches(Skill::Normal);
        Ok(Self { game, rng, tell, by_habit })
    }

    fn play(&mut self, seed: i64) -> Result<(), String> {
        let (mut deals, mut versions, mut redeals) = (0, 0, 0);
        while self.game.winners().is_none() && (deals < DEALS || seed == *SEEDS.start()) {
            versions += 1 + self.play_deal()?;
            deals += 1;
            redeals = if self.game.kit.is_thrown_in() { redeals + 1 } else { 0 };
            if redeals > MOST_REDEALS {
                return Err(format!("the round never ends: it has been dealt again {MOST_REDEALS} times"));
            }
            if versions > LONGEST_GAME {
                return Err(format!("the game never ends: is_over is still false after {deals} deals"));
            }
        }
        Ok(())
    }

    /// Returns how many moves it took.
    fn play_deal(&mut self) -> Result<usize, String> {
        self.game.pass_the_chip();
        let (pack, round, dealer) = (self.game.next_pack(), self.game.board().round(), self.game.seating.dealer());
        let cards = Vec::from_iter(pack.iter().map(|card| format!("{card:?}"))).join(" ");
        self.tell.send(News::Deal(format!("Round {round}, dealt by seat {} from {cards}", dealer.number()))).ok();
        self.game.deal_from(&pack)?;
        for moves in 0..LONGEST_ROUND {
            let Some(&seat) = self.game.waiting_for().choose(&mut self.rng) else { return Ok(moves) };
            self.take_turn(self.game.seat(seat))?;
        }
        Err(format!("the round never ends: it has had {LONGEST_ROUND} moves"))
    }

    fn take_turn(&mut self, seat: Seat) -> Result<(), String> {
        let moves = self.game.moves(seat);
        if let Some((_, twice)) = moves.iter().enumerate().find(|&(nth, said)| moves[..nth].contains(said)) {
            return Err(format!("seat {} has two moves that are both written \"{twice}\"", seat.number()));
        }
        let skill = if self.by_habit && self.rng.random_ratio(9, 10) { Skill::Normal } else { Skill::Easy };
        if self.rng.random_ratio(1, READING_EVERY) {
            contain(|| bot::read_hands(&self.game.kit.sight_with_memory(self.game.seating, seat))).map_err(
                |Fault(cause)| format!("as a bot asked for the moves of a hand with cards left out, {cause}"),
            )?;
        }
        if self.rng.random_ratio(1, STRONG_EVERY) {
            self.ask_bot(seat, Skill::Strong, &moves)?;
        }
        let said = self.ask_bot(seat, skill, &moves)?;

        let attempt = |said: Said| {
            self.game.try_move(seat, said).map_err(|cause| format!("at seat {}'s \"{said}\", {cause}", seat.number()))
        };
        self.tell.send(News::Move(format!("  seat {}: {said}", seat.number()))).ok();
        let event = attempt(said)?;
        if event != attempt(said)? {
            return Err("the same move did two things; the rules may use no chance or state of their own".into());
        }
        let rng = &mut self.rng.clone();
        let others = moves.sample(rng, ALTERNATIVES).map(|&other| Ok((other, attempt(other)?)));
        let others = others.collect::<Result<Vec<_>, String>>()?;
        for (other, its_event) in others.into_iter().chain(self.with_another_card(seat, said, rng)) {
            if let Some(leak) = secrecy::leak(self.game.plan(), seat, [&event, &its_event]) {
                return Err(format!(
                    "{leak} shows whether seat {}'s move was \"{said}\" or \"{other}\"",
                    seat.number()
                ));
            }
        }
        self.game.kit.evolve(self.game.seating, &event);
        Ok(())
    }

    /// The same move as it would have gone had one of its cards been another, if it would still have been legal.
    fn with_another_card(&self, seat: Seat, said: Said, rng: &mut impl Rng) -> Option<(Said, Event)> {
        let (one, other) =
            (said.cards.except(Card::JOKER).pick(rng)?, self.game.plan().pack.except(Card::JOKER).pick(rng)?);
        let exchange = |card: Card| match card {
            _ if card == one => other,
            _ if card == other => one,
            _ => card,
        };
        let (mut twin, said) = (self.game.clone(), Said { cards: said.cards.iter().map(exchange).collect(), ..said });
        twin.kit = twin.kit.with_exchanged(exchange);
        Some((said, twin.try_move(seat, said).ok()?))
    }

    fn ask_bot(&mut self, seat: Seat, skill: Skill, moves: &[Said]) -> Result<Said, String> {
        let sight = self.game.kit.bots_view(self.game.seating, seat, skill);
        match contain(|| bot::choose(&sight, skill, &mut self.rng)) {
            Ok(Some(said)) if moves.contains(&said) => Ok(said),
            Ok(Some(said)) => Err(format!("the habit picks \"{said}\" for seat {}, which is not legal", seat.number())),
            Ok(None) => Err(format!("nobody can act: seat {} has the turn, and no legal move", seat.number())),
            Err(Fault(cause)) if skill == Skill::Normal => {
                Err(format!("in the habit for seat {}, {cause}", seat.number()))
            }
            Err(Fault(cause)) => Err(format!("some moves after these, in a round that a bot imagined, {cause}")),
        }
    }
}
