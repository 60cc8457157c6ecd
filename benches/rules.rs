//! Micro-benchmarks of the pure core: `cargo bench --bench rules`.

// The games on the kit are then built on this copy of it.
extern crate self as croupier;

#[path = "support/pure.rs"]
mod pure;

use std::{hint::black_box, time::Instant};

use cards::{Card, Key, Suit};
use games::{Chance, Options, Phase, Skill, golf, hokm};
use pure::{cards, games, kit, kit_games, seating, table};
use rand::{SeedableRng, rngs::Xoshiro256PlusPlus};
use seating::{BySeat, Seat, Sides};
use table::{Actor, Command, Ledger, Time};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Repeats `work`, which returns how many of `unit` it did, and prints the median of nine fifths of a second.
fn measure(name: &str, unit: &str, mut work: impl FnMut() -> usize) {
    let mut nanos = [0.0; 9].map(|_| {
        let (began, mut count) = (Instant::now(), 0);
        while began.elapsed().as_millis() < 200 {
            count += work();
        }
        began.elapsed().as_secs_f64() * 1e9 / count as f64
    });
    nanos.sort_by(f64::total_cmp);
    println!("{name:36} {:7.1} ns a {unit}, {:6.1} million a second", nanos[4], 1e3 / nanos[4]);
}

/// A whole game between normal bots: its commands, and its history.
fn record(options: Options) -> (Vec<Command>, Ledger) {
    let (mut commands, mut ledger) = (Vec::new(), Ledger::open(&pure::start(options, 1, &[Skill::Normal; 4]), None));
    while !ledger.table().is_over() {
        let table = ledger.table();
        let command = match table.chores().next() {
            Some((_, chore)) => table.command_for(chore).expect("a move").0,
            None if table.phase() == Phase::AwaitingDeal => Command::Deal { redeal: false },
            None => Command::NextRound { abandon: false },
        };
        ledger.append(&table.decide(&command, Actor::Bot, Time(0)).expect("a legal move").entry, None);
        commands.push(command);
    }
    (commands, ledger)
}

fn main() {
    let key = Key::from_seed(1);
    let shuffled = |deal: u32| Chance { shuffler: &key, deal, seed: None }.shuffle(cards::deck().collect());
    measure("Shuffling one deck", "shuffle", || black_box(Vec::from_iter((1..=100).map(shuffled))).len());

    let hands = |pack: Vec<Card>| BySeat(std::array::from_fn(|seat| pack[13 * seat..][..13].iter().copied().collect()));
    let deals: Vec<games::Hands> = (1..=1_000).map(shuffled).map(hands).collect();
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    measure("Hokm, unchecked playouts", "card", || {
        let play_out = |(&hands, &trump)| {
            let mut board = hokm::Board::new(hokm::Trump::Suit(trump), Seat::HOST, black_box(Sides::new(4)));
            board.play_out(hands, false, |board, hand| board.trick.playable(hand).pick(&mut rng));
            black_box(&board).gone.len()
        };
        deals.iter().zip(Suit::ALL.iter().cycle()).map(play_out).sum()
    });

    // The fourth round of Hearts has no pass, and so is like the yardstick's.
    let hearts = |seed: i64| {
        let first = pure::start(pure::on_the_kit::<kit_games::Hearts>(4), seed, &[Skill::Easy; 4]).table;
        let abandon = Command::NextRound { abandon: true };
        (0..3).fold(first, |table, _| table.decide(&abandon, Actor::Gateway, Time(0)).expect("a new round").table)
    };
    let dealt = Vec::from_iter((0..100).map(hearts));
    measure("Hearts, unchecked playouts", "card", || {
        let play_out = |table: &table::Table| match table.game() {
            games::Game::Kit(hearts) => games::kit::bot::playout::play_out(hearts.board(), &mut rng),
            _ => unreachable!(),
        };
        dealt.iter().map(play_out).sum()
    });

    let mut play_checked = |mut table: table::Table| {
        let mut cards = 0;
        while table.phase() != Phase::RoundOver {
            cards += usize::from(table.phase() == Phase::Playing);
            let command = table.waiting_for().iter().next().map_or(Command::Deal { redeal: false }, |seat| {
                let moves = table.view(Some(seat)).legal_moves();
                table.move_for(seat, moves[cards::below(moves.len(), &mut rng)])
            });
            table = table.decide(&command, Actor::Player, Time(0)).expect("a legal move").table;
        }
        cards
    };
    let mut seeds = 0..;
    measure("Hokm, whole hands, checked", "card", || {
        let options = Options::Hokm(hokm::Options::default());
        play_checked(pure::start(options, seeds.next().unwrap_or(0), &[Skill::Easy; 4]).table)
    });
    measure("Hearts, dealt hands, checked", "card", || dealt.iter().cloned().map(&mut play_checked).sum());

    for (name, options) in
        [("Hokm", Options::Hokm(hokm::Options::default())), ("Golf", Options::Golf(golf::Options::standard(4)))]
    {
        let (commands, ledger) = record(options);
        let first = ledger.cursor_at(1).expect("version 1");
        measure(&format!("{name}, deciding a change"), "change", || {
            let decide =
                |table: table::Table, command| table.decide(command, Actor::Bot, Time(0)).expect("a legal move").table;
            black_box(commands.iter().fold(first.table().clone(), decide));
            commands.len()
        });
        measure(&format!("{name}, replaying a history"), "version", || {
            let mut cursor = first.clone();
            std::iter::from_fn(|| ledger.advance(&mut cursor)).count()
        });
    }
}
