//! WatchTable with `open_hands`.

use prost::Message;

use crate::support::*;

/// Every version so far.
async fn replay(game: &Game, open_hands: bool) -> Vec<WatchTableResponse> {
    let request =
        WatchTableRequest { game_id: game.id.clone(), after_version: Some(0), open_hands, ..Default::default() };
    let (mut stream, mut messages) = (game.client.clone().watch_table(request).await.unwrap().into_inner(), Vec::new());
    for _ in 0..game.version().await {
        messages.push(stream.message().await.unwrap().unwrap());
    }
    messages
}

/// Each seat's id and cards, and the stock, with the cards as places in the unshuffled pack.
async fn hidden(game: &Game) -> (Vec<(String, Vec<usize>)>, Vec<usize>) {
    let HiddenCards { seats, stock } = replay(game, true).await.pop().unwrap().hidden.unwrap();
    let places =
        |cards: Vec<Card>| cards.iter().flat_map(|card| pack().iter().position(|other| other == card)).collect();
    (seats.into_iter().map(|seat| (seat.player_id, places(seat.cards))).collect(), places(stock))
}

fn unshuffled(request: StartGameRequest) -> StartGameRequest {
    StartGameRequest { decks: vec![Deck { cards: pack() }], bot_delay: millis(3_600_000), ..request }
}

#[tokio::test]
async fn golf_shows_face_down_cards_by_position_and_then_a_drawn_one() {
    let game = start(unshuffled(golf(&["a", "b"], 1))).await;
    for (player, position) in [("a", 0), ("a", 4), ("b", 5), ("b", 1)] {
        game.play(player, flip(position)).await.unwrap();
    }
    game.play("b", draw()).await.unwrap();
    let a = ("a".to_owned(), vec![3, 5, 7, 11]);
    assert_eq!(hidden(&game).await, (vec![a.clone(), ("b".into(), vec![0, 4, 6, 8, 13])], (14..52).collect()));
    game.remove("b").await.unwrap();
    assert_eq!(hidden(&game).await.0, [a]);
}

#[tokio::test]
async fn hokm_shows_every_hand_a_bots_included_and_the_undealt_cards() {
    let game = start(unshuffled(hokm(1))).await;
    assert_eq!(hidden(&game).await, (FOUR.map(|id| (id.into(), vec![])).into(), vec![]));
    game.deal(false).await.unwrap();
    game.replace("c", bot("x", Bot::Normal)).await.unwrap();
    let hands =
        [("a", 3), ("b", 0), ("x", 1), ("d", 2)].map(|(id, first)| (id.into(), (first..20).step_by(4).collect()));
    assert_eq!(hidden(&game).await, (hands.into(), (20..52).collect()));
}

mod on_each_store {
    use super::*;
    crate::stores::suite!([it_changes_no_byte_of_any_view] on memory, folder, #[ignore = "needs PostgreSQL"] postgres);
}

async fn it_changes_no_byte_of_any_view(place: Place) {
    let client = &serve(&["--store", &place.store, "--cache-games", "0"]).await.client;
    for request in [golf(&FOUR, 1), verifiable(hokm(1))] {
        let game = Game::start(client, request).await;
        game.finish().await;
        for (plain, mut open) in replay(&game, false).await.into_iter().zip(replay(&game, true).await) {
            assert_eq!(open.hidden.take().unwrap().seats.len(), 4);
            assert_eq!(open.encode_to_vec(), plain.encode_to_vec());
        }
    }
}
