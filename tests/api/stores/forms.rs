//! Every form of every game gets all that the table gives.

use futures_util::future::join_all;

use crate::support::*;

super::suite!([bots_clocks_and_leavers_bring_every_form_to_one_result] on memory, folder, #[ignore = "needs PostgreSQL"] postgres);

/// With no cache, a durable store reads each game back for every change.
async fn bots_clocks_and_leavers_bring_every_form_to_one_result(place: Place) {
    let client = &serve(&["--store", &place.store, "--cache-games", "0"]).await.client;
    let house = HokmRules { target_points: Some(2), no_trump_calls: true, baam: true, ..Default::default() };
    let play = async |mut request: StartGameRequest| {
        // Nobody moves for themselves, so it takes a side of bots to win.
        request.players.iter_mut().skip(1).step_by(2).for_each(|player| *player = bot(&player.id, Bot::Strong));
        let seats = request.players.len();
        let game = Game::start(
            client,
            verifiable(StartGameRequest { turn_timeout: millis(2), auto_advance: millis(1), ..never_pausing(request) }),
        )
        .await;
        if seats > 2 {
            game.remove("c").await.unwrap();
        }
        let history = game.watch("a", Some(0)).await.unwrap().rest().await;
        let end = history.last().unwrap().state().clone();
        assert_eq!((end.end_reason(), end.winner_ids.len()), (EndReason::PlayedOut, if seats == 4 { 2 } else { 1 }));
        assert_eq!(
            (end.standings.len(), end.deal_proof.as_ref().unwrap().key.len()),
            (seats + usize::from(seats > 2), 32)
        );
        assert_eq!(game.history("a").await, history);
        (game.id, end.standings)
    };
    let mut ended = join_all((2..=4).flat_map(|seats| [pasur(seats, 15), hokm_for(seats, house)]).map(play)).await;
    let mut results = Vec::from_iter(
        Results::so_far(client, "").await.into_iter().map(|(result, _)| (result.game_id, result.standings)),
    );
    [&mut ended, &mut results].into_iter().for_each(|games| games.sort_by(|one, other| one.0.cmp(&other.0)));
    assert_eq!(results, ended);
    let listed = list(client, ListGamesRequest::default()).await;
    assert_eq!(listed.iter().filter(|game| game.game == "pasur").count(), 3);
}
