//! Starting from a score, and from a secret seed.

use crate::support::*;

crate::stores::suite!([starting_scores_count_in_the_totals, tables_that_share_a_secret_seed_get_the_same_deals] on memory, folder, #[ignore = "needs PostgreSQL"] postgres);

/// Each side's score after one round.
async fn scores(game: &Game) -> Vec<i32> {
    while game.step().await.is_some_and(|view| view.state().phase() != Phase::RoundOver) {}
    game.declare(&[]).await.ok();
    let mut standings = game.state("").await.standings;
    standings.sort_by_key(|standing| standing.side);
    standings.dedup_by_key(|standing| standing.side);
    standings.iter().map(|standing| standing.score).collect()
}

async fn starting_scores_count_in_the_totals(place: Place) {
    let client = serve(&["--store", &place.store, "--cache-games", "0"]).await.client;
    let games = [
        (golf(&["a", "b"], 3), vec![-4, 9]),
        (hokm(9), vec![2, 3]),
        (pasur(3, 62), vec![1, -2, 3]),
        (kit("hearts", 4, &[]), vec![10, 0, 20, 30]),
        (kit("spades", 4, &[]), vec![-50, 120]),
    ];
    for (request, handicaps) in games {
        let mut totals = Vec::new();
        for starting_scores in [Vec::new(), handicaps.clone()] {
            let game =
                Game::start(&client, StartGameRequest { starting_scores, seed: Some(3), ..request.clone() }).await;
            totals.push(scores(&game).await);
        }
        assert_eq!(Vec::from_iter(totals[1].iter().zip(&totals[0]).map(|(with, without)| with - without)), handicaps);
    }
}

#[tokio::test]
async fn a_match_that_is_carried_over_ends_at_its_target() {
    let game = start(StartGameRequest { starting_scores: vec![6, 6], ..hokm(7) }).await;
    let end = game.finish().await;
    assert_eq!((end.round, end.winner_ids.len()), (1, 2));
}

async fn tables_that_share_a_secret_seed_get_the_same_deals(place: Place) {
    let client = serve(&["--store", &place.store, "--cache-games", "0"]).await.client;
    let deals = async |last_byte: u8, moves: usize| {
        let secret_seed = Vec::from_iter((1..32).chain([last_byte]));
        let game = Game::start(&client, StartGameRequest { secret_seed, ..pasur(2, 62) }).await;
        let first = game.state("a").await;
        game.steps(moves).await;
        game.next_round(true).await.unwrap();
        assert!(first.fixed_deal);
        [first, game.state("a").await].map(|state| (pasur_of(&state).hand.clone(), pasur_of(&state).pool.clone()))
    };
    let (one, same, other) = (deals(1, 0).await, deals(1, 5).await, deals(2, 0).await);
    assert_eq!(one, same);
    assert!(one[0] != other[0] && one[1] != other[1]);
}

#[tokio::test]
async fn scores_and_seeds_that_cannot_be_are_refused_by_name() {
    let client = serve(&[]).await.client;
    let (scored, secret) =
        (|scores: &[i32], request| StartGameRequest { starting_scores: scores.into(), ..request }, vec![7; 32]);
    for (request, field) in [
        (scored(&[1, 2, 3, 4], hokm(7)), "starting_scores must have 2 scores and not 4"),
        (scored(&[0, 7], hokm(7)), "starting_scores[1] is 7; it must be 0 to 6"),
        (scored(&[-1, 0], hokm(7)), "starting_scores[0] is -1"),
        (scored(&[0, i32::MAX], pasur(2, 62)), "starting_scores[1]"),
        (StartGameRequest { secret_seed: vec![7; 31], ..hokm(7) }, "secret_seed has 31 bytes"),
        (StartGameRequest { secret_seed: secret.clone(), seed: Some(1), ..hokm(7) }, "secret_seed cannot go with seed"),
        (StartGameRequest { secret_seed: secret, ..verifiable(hokm(7)) }, "verifiable_deals cannot go with a seed"),
    ] {
        let refusal = Game::try_start(&client, request).await.err().unwrap();
        assert!(refusal.code() == Code::InvalidArgument && refusal.message().starts_with(field), "{refusal}");
    }
}
