//! AddPlayer.

use crate::support::*;

fn cards(state: &GameState) -> Vec<(&str, &[i32])> {
    golf_of(state).grids.iter().map(|grid| (&grid.player_id[..], &grid.round_scores[..])).collect()
}

#[tokio::test]
async fn a_newcomer_sits_last_with_the_worst_total_or_the_one_given() {
    let game = start(StartGameRequest { seed: Some(1), ..golf(&["a", "b"], 3) }).await;
    assert_eq!(reason(game.add(person("x"), None).await), "WRONG_PHASE");
    game.finish_round().await;
    let before = game.finish_round().await;
    let worst = golf_of(&before).grids.iter().map(|grid| grid.total_score).max().unwrap();
    game.add(person("x"), None).await.unwrap();
    let added = game.add(bot("y", Bot::Easy), Some(-500)).await.unwrap();
    assert_eq!(cards(added.state()), [&cards(&before)[..], &[("x", &[0, worst][..]), ("y", &[0, -500])]].concat());
    assert_eq!((&added.state().dealer_id[..], &golf_of(added.state()).grids[..2]), ("b", &golf_of(&before).grids[..]));
    assert_eq!(
        [game.add(person("a"), None).await, game.add(person("z"), Some(i32::MIN)).await].map(reason),
        ["PLAYER_EXISTS", "INVALID_FIELD"]
    );

    game.replace("y", person("y")).await.unwrap();
    assert_eq!(game.next_round(false).await.unwrap().state().dealer_id, "x");
    assert_eq!(table_of(&game.finish().await.standings)[0], "y 3 1 Stayed");
    assert_eq!(reason(start(hokm(1)).await.add(person("x"), None).await), "WRONG_GAME");
}

#[tokio::test]
async fn a_full_table_takes_a_newcomer_once_any_seat_has_closed() {
    let game = start(StartGameRequest { seed: Some(1), ..golf(&["a", "b", "c", "d", "e", "f"], 2) }).await;
    game.finish_round().await;
    assert_eq!(reason(game.add(person("x"), None).await), "TABLE_FULL");
    let before = game.remove("a").await.unwrap().state.unwrap();
    let mut watch = game.watch("f", None).await.unwrap();
    let after = game.add(person("x"), None).await.unwrap().state.unwrap();
    assert_eq!(Vec::from_iter(after.players.iter().map(|player| &player.id[..])), ["b", "c", "d", "e", "f", "x"]);
    assert_eq!((&after.dealer_id, &golf_of(&after).finisher_id), (&before.dealer_id, &golf_of(&before).finisher_id));
    assert_eq!(golf_of(&after).grids[..5], golf_of(&before).grids);

    // A watch follows its player, and not the number of a seat.
    let end = game.finish().await;
    let views = watch.until(end.version).await;
    assert!(views.iter().all(|view| view.state().viewer_id == "f"));
    assert!(
        views.iter().all(|view| golf_of(view.state()).drawn_card.is_none() || view.state().current_player_id == "f")
    );
    assert_eq!((game.history("x").await.len(), end.standings.len()), (end.version as usize, 7));
}

#[tokio::test]
async fn somebody_who_left_comes_back_no_better_off_and_somebody_who_resigned_never() {
    let game = start(StartGameRequest { seed: Some(1), ..golf(&FOUR, 9) }).await;
    let left_on = golf_of(&game.finish_round().await).grids[0].total_score;
    game.resign("b").await.unwrap();
    assert_eq!(reason(game.add(person("b"), None).await), "PLAYER_EXISTS");
    for (asked, given) in [(left_on - 1, left_on), (left_on + 1, left_on + 1)] {
        game.remove("a").await.unwrap();
        assert_eq!(cards(game.add(person("a"), Some(asked)).await.unwrap().state())[2], ("a", &[given][..]));
    }
    assert_eq!(
        table_of(&game.declare(&["a", "c", "d"]).await.unwrap().state().standings),
        ["c 1 1 Stayed", "d 2 1 Stayed", "a 3 1 Stayed", "b 0 4 Resigned"]
    );
}

#[tokio::test]
async fn a_fifth_player_brings_a_second_deck_unless_the_pack_was_chosen() {
    let one_deck = golf_with(&FOUR, GolfRules { decks: Some(1), ..Default::default() });
    let fixed = StartGameRequest { decks: vec![Deck { cards: pack() }], ..golf(&FOUR, 9) };
    for (request, decks) in [(golf(&FOUR, 9), 2), (one_deck, 1), (fixed, 1)] {
        let game = start(request).await;
        game.finish_round().await;
        assert_eq!(golf_of(game.add(person("x"), None).await.unwrap().state()).rules.unwrap().decks, Some(decks));
        assert_eq!(golf_of(game.next_round(false).await.unwrap().state()).stock_count, 52 * decks - 31);
    }
}

#[tokio::test]
async fn somebody_who_comes_back_is_charged_for_each_round_that_they_left_or_missed() {
    let game = start(StartGameRequest { seed: Some(1), ..golf(&FOUR, 9) }).await;
    let worst =
        |state: GameState| golf_of(&state).grids.iter().map(|grid| *grid.round_scores.last().unwrap()).max().unwrap();
    let left_on = golf_of(&game.finish_round().await).grids[0].total_score;
    game.next_round(false).await.unwrap();
    // Six cards that are face down count 30.
    game.remove("a").await.unwrap();
    let left = worst(game.finish_round().await).max(30);
    game.next_round(false).await.unwrap();
    game.next_round(true).await.unwrap();
    let missed = worst(game.finish_round().await);
    let back = game.add(person("a"), None).await.unwrap();
    assert_eq!(golf_of(back.state()).grids[3].total_score, left_on + left + missed);
}

#[tokio::test]
async fn a_leader_cannot_keep_a_lead_safe_by_sitting_out() {
    let game = start(StartGameRequest { seed: Some(7), ..golf(&["a", "b"], 7) }).await;
    let first = game.finish_round().await;
    let leader = &golf_of(&first).grids.iter().min_by_key(|grid| grid.total_score).unwrap().player_id;
    game.remove(leader).await.unwrap();
    for _ in 0..5 {
        game.next_round(false).await.unwrap();
        game.finish_round().await;
    }
    game.add(person(leader), None).await.unwrap();
    let last = game.finish().await.standings.pop().unwrap();
    assert_eq!((&last.player_id, last.rank, last.exit()), (leader, 2, Exit::Absent));
}
