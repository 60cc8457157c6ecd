//! Deals across races, restarts, replicas and restored backups.

use crate::support::*;

super::suite!([a_cut_that_races_the_deal_counts_whole_or_is_refused] on memory, folder, #[ignore = "needs PostgreSQL"] postgres);

mod durable {
    use super::*;
    super::super::suite!([a_restart_between_any_two_steps_changes_nothing] on folder, #[ignore = "needs PostgreSQL"] postgres);
}

/// On PostgreSQL, the cuts and the deal go to different replicas.
async fn a_cut_that_races_the_deal_counts_whole_or_is_refused(place: Place) {
    let dealer = place.run(&[]).await;
    let other = if place.is_postgres() { Some(place.run(&[]).await) } else { None };
    let (mut counted, mut refused) = (0, 0);
    for round in 0..40 {
        let game = Game::start(&dealer.client, verifiable(hokm(1))).await;
        let (commitment, cutters) = (game.proof().await.commitment, game.on(other.as_ref().unwrap_or(&dealer)));
        // Each side is given a head start in turn, of up to a few milliseconds.
        let cut = async |id: &str| {
            wait(round % 4).await;
            let reply = cutters.cut(id, id.as_bytes(), &commitment).await;
            reply.map(|view| (view.state().version, id.to_owned())).map_err(|refusal| reason(Err::<(), _>(refusal)))
        };
        let deal = async {
            wait(round / 4).await;
            game.deal(false).await.unwrap()
        };
        let (cuts, _) = tokio::join!(futures_util::future::join_all(FOUR.map(cut)), deal);
        assert!(cuts.iter().all(|cut| cut.as_ref().err().is_none_or(|reason| reason == "WRONG_PHASE")), "{cuts:?}");
        let mut accepted = Vec::from_iter(cuts.into_iter().flatten());
        accepted.sort();

        let hand = hokm_of(&game.state("b").await).hand.clone();
        let proof = game.declare(&[]).await.unwrap().state.unwrap().deal_proof.unwrap();
        assert_proven(&proof);
        let cutters = accepted.iter().map(|(_, id)| &**id).chain(accepted.is_empty().then_some("croupier:cut"));
        assert!(proof.cuts.iter().map(|cut| &*cut.player_id).eq(cutters));
        assert!(proof.pack[..20].iter().step_by(4).all(|card| hand.contains(card)));
        (counted, refused) = (counted + accepted.len(), refused + FOUR.len() - accepted.len());
    }
    assert!(counted > 0 && refused > 0, "{counted} counted and {refused} were refused");
}

async fn a_restart_between_any_two_steps_changes_nothing(place: Place) {
    let mut server = place.run(&[]).await;
    let mut game = Game::start(&server.client, verifiable(golf(&["a", "b"], 1))).await;
    let commitment = game.proof().await.commitment;
    for step in 0..5 {
        let before = game.history("a").await;
        server.stop("KILL").await;
        server = place.run(&[]).await;
        game = game.on(&server);
        assert_eq!(game.history("a").await, before);
        match step {
            0 => drop(game.cut("b", b"first", &commitment).await.unwrap()),
            1 => assert_eq!(reason(game.cut("b", b"again", &commitment).await), "ILLEGAL_MOVE"),
            2 => drop(game.deal(false).await.unwrap()),
            _ => drop(game.finish().await),
        }
    }
    let proof = game.proof().await;
    assert_proven(&proof);
    assert_eq!((proof.commitment, proof.cuts.len()), (commitment, 1));
}

/// A backup of a folder, and the folder itself, each served in turn. `play` is run on both.
async fn before_and_after_a_restore<T>(request: StartGameRequest, play: impl AsyncFn(Game) -> T) -> [T; 2] {
    let (live, backup) = (Place::folder().await, Place::folder().await);
    let mut server = live.run(&[]).await;
    let game = Game::start(&server.client, request).await;
    server.stop("TERM").await;
    std::fs::create_dir_all(&backup.store).unwrap();
    std::fs::copy(live.database_file(), backup.database_file()).unwrap();
    let (first, second) = (live.run(&[]).await, backup.run(&[]).await);
    [play(game.on(&first)).await, play(game.on(&second)).await]
}

#[tokio::test(flavor = "multi_thread")]
async fn a_restored_game_is_dealt_other_cards_unless_it_has_a_seed() {
    let deal = async |game: Game| {
        game.deal(false).await.unwrap();
        hokm_of(&game.state("b").await).hand.clone()
    };
    let [seen, restored] = before_and_after_a_restore(StartGameRequest { seed: None, ..hokm(7) }, deal).await;
    assert_ne!(seen, restored);
    let [seen, restored] = before_and_after_a_restore(StartGameRequest { seed: Some(1), ..hokm(7) }, deal).await;
    assert_eq!(seen, restored);
}

/// The key that was committed before the backup may have been revealed since, so the manual has its deal thrown in.
#[tokio::test(flavor = "multi_thread")]
async fn throwing_in_a_restored_deal_commits_to_a_key_that_nobody_has_seen() {
    let throw_in = async |game: Game| {
        let before = game.proof().await.commitment;
        game.deal(false).await.unwrap();
        game.deal(true).await.unwrap();
        (before, game.proof().await.commitment)
    };
    let [seen, restored] = before_and_after_a_restore(verifiable(hokm(7)), throw_in).await;
    assert_eq!(seen.0, restored.0);
    assert_ne!(seen.1, restored.1);
}
