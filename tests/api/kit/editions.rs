//! A stored game outlives its rules.

use std::ops::RangeInclusive;

use croupier::{
    Program,
    kit::{self, Board, Cards, Moves, Part, Seat, Table, Totals},
};

use super::{serve_with, toys::Snap};
use crate::support::*;

crate::stores::suite!([a_game_is_played_on_only_by_its_own_edition_and_can_be_read_and_ended_by_any] on folder, #[ignore = "needs PostgreSQL"] postgres);

/// Snap under another edition, or with another pack.
struct Revised<const EDITION: u32, const WHOLE_DECK: bool = false>;

impl<const EDITION: u32, const WHOLE_DECK: bool> kit::Game for Revised<EDITION, WHOLE_DECK> {
    const NAME: &str = Snap::NAME;
    const EDITION: u32 = EDITION;
    const PLAYERS: RangeInclusive<usize> = Snap::PLAYERS;
    const LAYOUT: &[Part] = Snap::LAYOUT;

    fn pack(board: &Board) -> Cards {
        if WHOLE_DECK { Cards::DECK } else { Snap::pack(board) }
    }

    fn deal(table: &mut Table) {
        Snap::deal(table);
    }

    fn moves(view: &kit::View) -> Moves {
        Snap::moves(view)
    }

    fn play(table: &mut Table, seat: Seat, play: kit::Move) {
        Snap::play(table, seat, play);
    }

    fn is_over(board: &Board, totals: Totals) -> bool {
        Snap::is_over(board, totals)
    }
}

async fn a_game_is_played_on_only_by_its_own_edition_and_can_be_read_and_ended_by_any(place: Place) {
    let flags = ["--store", &place.store];
    let (client, shut_down) = serve_with(Program::new().game::<Revised<2>>(), &flags).await;
    let mut game = Game::start(&client, kit("snap", 3, &[])).await;
    game.steps(4).await;
    let undealt = Game::start(&client, verifiable(kit("snap", 3, &[]))).await;
    let (mut history, next) = (game.history("a").await, game.some_move(&game.state("").await).await.unwrap());
    history.iter_mut().for_each(|view| view.state.as_mut().unwrap().legal_moves.clear());
    shut_down().await;

    for (program, refusal) in [
        (Program::new(), "NEEDS_NEWER_RELEASE"),
        (Program::new().game::<Revised<1>>(), "NEEDS_NEWER_RELEASE"),
        (Program::new().game::<Revised<3>>(), "RULES_RETIRED"),
        (Program::new().game::<Revised<2, true>>(), "RULES_RETIRED"),
    ] {
        let shut_down;
        (game.client, shut_down) = serve_with(program, &flags).await;
        assert_eq!(game.history("a").await, history);
        assert_eq!([reason(game.send(next.clone()).await), reason(game.next_round(true).await)], [refusal; 2]);
        let undealt = Game { client: game.client.clone(), ..undealt.clone() };
        let cut = undealt.cut("a", b"cut", &undealt.proof().await.commitment).await;
        assert_eq!([cut, undealt.deal(false).await, undealt.next_round(true).await].map(reason), [refusal; 3]);
        shut_down().await;
    }

    let (client, shut_down) = serve_with(Program::new().game::<Revised<3>>().game::<Revised<2>>(), &flags).await;
    game.client = client;
    assert_eq!(kit_of(game.send(next).await.unwrap().state()).edition, 2);
    assert_eq!(kit_of(&Game::start(&game.client, kit("snap", 3, &[])).await.state("").await).edition, 3);
    shut_down().await;

    let _running;
    (game.client, _running) = serve_with(Program::new(), &flags).await;
    game.declare(&["b"]).await.unwrap();
    let (result, _) = Results::so_far(&game.client, "").await.pop().unwrap();
    assert_eq!((&*result.game, result.winner_ids), ("snap", vec!["b".into()]));
}
