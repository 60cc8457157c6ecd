//! An author's mistake fails one change, and nothing else.

use std::{
    ops::RangeInclusive,
    sync::{Arc, Mutex},
};

use croupier::{
    Program,
    kit::{self, Board, Each, Moves, Part, Pile, STOCK, Seat, Setting, Table, Totals, layout},
};

use super::serve_with;
use crate::support::{Bot, Code, Game, bot, kit as start_request, kit_move, reason};

layout! {
    words: WAIT, PANIC, SPIN, STALL, STEAL, PRY;

    HAND: Each<Pile> = Pile::hand().seen_by_owner().for_each_seat();
    EACH: Setting<i32> = Setting::number(1, 0..=99, "Cards in a hand.");
}

struct Faulty;

impl kit::Game for Faulty {
    const NAME: &str = "faulty";
    const PLAYERS: RangeInclusive<usize> = 2..=2;
    const LAYOUT: &[Part] = LAYOUT;
    const HABIT: Option<kit::Habit> = Some(|view, _| Some(kit::Move::new(WAIT).with(view.cards(STOCK))));

    fn sides(board: &Board) -> usize {
        2 * board.option(EACH).min(1) as usize
    }

    fn deal(table: &mut Table) {
        table.deal(HAND, table.option(EACH) as usize);
        table.give_turn(table.dealer());
    }

    fn moves(_: &kit::View) -> Moves {
        [WAIT, PANIC, SPIN, STALL, STEAL, PRY].map(kit::Move::new).into_iter().collect()
    }

    fn play(table: &mut Table, seat: Seat, play: kit::Move) {
        table.move_top(STOCK, HAND.of(seat), 1);
        match play.action() {
            PANIC => panic!("a secret\nin two lines"),
            SPIN => while table.count(STOCK) > 0 {},
            STALL => table.give_turn_to_all([]),
            STEAL => table.move_cards(STOCK, HAND.of(seat), kit::Cards::DECK),
            PRY => assert!(table.cards(STOCK).is_empty()),
            _ => table.give_turn(table.next(seat)),
        }
    }

    fn is_over(_: &Board, _: Totals) -> bool {
        true
    }
}

#[derive(Clone, Default)]
struct Log(Arc<Mutex<Vec<u8>>>);

impl std::io::Write for Log {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

#[tokio::test]
async fn each_fault_is_internal_is_logged_with_its_cause_and_changes_nothing() {
    let log = Log::default();
    let writer = log.clone();
    let _logging =
        tracing::subscriber::set_default(tracing_subscriber::fmt().with_writer(move || writer.clone()).finish());
    let last_line = || String::from_utf8_lossy(&log.0.lock().unwrap()).lines().last().unwrap().to_owned();
    let (client, _running) = serve_with(Program::new().game::<Faulty>(), &[]).await;
    let game = Game::start(&client, start_request("faulty", 2, &[])).await;
    let before = game.state("a").await;
    for (action, cause) in [
        ("panic", r"it panicked: a secret\nin two lines"),
        ("spin", "it never ends"),
        ("stall", "nobody can act"),
        ("steal", "lacks a card"),
        ("pry", "is hidden, and was read"),
    ] {
        let status = game.play("a", kit_move(action, "", "")).await.unwrap_err();
        assert!(status.code() == Code::Internal && !status.message().contains("secret"), "{status:?}");
        assert!(last_line().contains(cause) && last_line().contains(&game.id), "{}", last_line());
        assert_eq!((reason::<()>(Err(status)), game.state("a").await), ("INTERNAL".into(), before.clone()));
    }
    assert_eq!(game.play("a", kit_move("wait", "", "")).await.unwrap().state.unwrap().version, 2);

    // A bot whose habit fails makes the first legal move.
    game.replace("b", bot("b", Bot::Normal)).await.unwrap();
    game.watch("a", Some(3)).await.unwrap().one().await;
    let text = String::from_utf8_lossy(&log.0.lock().unwrap()).into_owned();
    assert!(text.lines().any(|line| line.contains("a bot has met a fault") && line.contains("is hidden")), "{text}");

    for (each, cause) in [(27, "has run out"), (0, "it has 0 sides")] {
        let refusal = Game::try_start(&client, start_request("faulty", 2, &[("each", each.into())])).await.map(drop);
        assert!(reason(refusal) == "INTERNAL" && last_line().contains(cause), "{}", last_line());
    }
}

#[tokio::test]
async fn a_program_with_two_games_of_one_name_does_not_start() {
    let refusal =
        Program::new().game::<Faulty>().game::<Faulty>().bind(["--listen", "127.0.0.1:0"]).await.err().unwrap();
    assert_eq!(refusal.to_string(), "the game \"faulty\" cannot be served: another game has that name and edition");
}
