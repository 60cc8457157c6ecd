//! Verifiable deals: the commitment, the cuts and the revelation.

use crate::support::{event::Kind, *};

fn revealed(view: &View) -> DealProof {
    let proof =
        view.kinds().into_iter().find_map(|kind| if let Kind::DealRevealed(proof) = kind { Some(proof) } else { None });
    *proof.expect("a revelation").clone()
}

fn every_game() -> [StartGameRequest; 2] {
    [golf(&FOUR, 2), hokm(7)].map(verifiable)
}

#[tokio::test]
async fn a_round_waits_for_its_cuts_and_is_proven_once_scored() {
    for request in every_game() {
        let game = start(request).await;
        let first = game.history("").await.remove(0);
        let commitment = game.proof().await.commitment;
        assert_eq!(first.state().phase(), Phase::AwaitingDeal);
        assert_eq!(first.kinds()[1..], [&Kind::DealCommitted(DealCommitted { commitment: commitment.clone() })]);
        let cuts = [("c", vec![0; 64]), ("a", vec![7])].map(|(id, cut)| Cut { player_id: id.into(), cut });
        for cut in &cuts {
            let reply = game.cut(&cut.player_id, &cut.cut, &commitment).await.unwrap();
            assert_eq!((reply.kinds(), &*reply.state().viewer_id), (vec![&Kind::DeckCut(cut.clone())], ""));
        }
        let sealed = DealProof { commitment, cuts: cuts.into(), ..Default::default() };
        let end = loop {
            assert_eq!(game.state("b").await.deal_proof.as_deref(), Some(&sealed));
            let view = game.step().await.unwrap();
            if view.state().phase() == Phase::RoundOver {
                break view;
            }
        };
        let proof = revealed(&end);
        assert_proven(&proof);
        assert_eq!((&proof.commitment, &proof.cuts, &proof), (&sealed.commitment, &sealed.cuts, &game.proof().await));

        assert_eq!(game.next_round(false).await.unwrap().state().phase(), Phase::AwaitingDeal);
        let next = game.proof().await;
        assert!(next.commitment != proof.commitment && next.cuts.is_empty() && next.key.is_empty());
    }
}

#[tokio::test]
async fn the_engine_cuts_a_deal_that_nobody_has_so_that_its_commitment_tells_nothing() {
    let mut cuts = Vec::new();
    for request in every_game() {
        let game = start(request).await;
        let dealt = game.deal(false).await.unwrap();
        let [Kind::DeckCut(cut), Kind::PackGathered(_), ..] = dealt.kinds()[..] else { panic!("{dealt:?}") };
        assert_eq!((&*cut.player_id, cut.cut.len()), ("croupier:cut", 32));

        let proof = revealed(&game.declare(&[]).await.unwrap());
        assert_proven(&proof);
        assert_eq!(proof.cuts, std::slice::from_ref(cut));
        assert_ne!(proof.pack, pack_from_seed(&proof.commitment));
        cuts.push(cut.cut.clone());
    }
    assert_ne!(cuts[0], cuts[1]);
}

#[tokio::test]
async fn golf_before_its_deal_has_the_whole_pack_and_no_move() {
    let game = start(verifiable(golf(&["a", "b", "c", "d", "e"], 9))).await;
    let state = game.state("b").await;
    assert_eq!((golf_of(&state).stock_count, state.legal_moves.len(), &*state.current_player_id), (104, 0, "b"));
    assert!(game.play("b", flip(0)).await.unwrap_err().message().contains("DealFirstBatch"));
    game.remove("b").await.unwrap();
    assert_eq!(golf_of(game.deal(false).await.unwrap().state()).stock_count, 104 - 24 - 1);
}

#[tokio::test]
async fn a_seat_cuts_once_and_only_for_the_deal_to_come() {
    let game = start(verifiable(hokm(7))).await;
    let first = game.proof().await.commitment;
    for (player, cut, commitment, expected) in [
        ("a", &[][..], &first[..], "INVALID_FIELD"),
        ("a", &[0; 65], &first, "INVALID_FIELD"),
        ("a", b"x", &[], "INVALID_FIELD"),
        ("z", b"x", &first, "PLAYER_NOT_FOUND"),
        ("a", b"x", &[0; 32], "WRONG_PHASE"),
        ("a", b"x", &first[..31], "WRONG_PHASE"),
    ] {
        assert_eq!(reason(game.cut(player, cut, commitment).await), expected);
    }
    game.cut("a", b"x", &first).await.unwrap();
    assert_eq!(reason(game.cut("a", b"y", &first).await), "ILLEGAL_MOVE");
    game.replace("a", person("x")).await.unwrap();
    assert_eq!(reason(game.cut("x", b"y", &first).await), "ILLEGAL_MOVE");
    game.pause().await.unwrap();
    assert_eq!(reason(game.cut("b", b"y", &first).await), "GAME_PAUSED");
    game.resume().await.unwrap();
    game.deal(false).await.unwrap();
    assert_eq!(reason(game.cut("b", b"y", &first).await), "WRONG_PHASE");
    game.deal(true).await.unwrap();
    assert_eq!(reason(game.cut("b", b"y", &first).await), "WRONG_PHASE");
    game.cut("x", b"y", &game.proof().await.commitment).await.unwrap();

    let plain = start(hokm(7)).await;
    assert_eq!(reason(plain.cut("a", b"x", &first).await), "WRONG_PHASE");
    assert_eq!(plain.state("").await.deal_proof, None);
}

#[tokio::test]
async fn it_cannot_go_with_a_fixed_deal_or_with_no_time_to_cut() {
    let client = &serve(&[]).await.client;
    for request in [
        StartGameRequest { seed: Some(0), ..hokm(1) },
        StartGameRequest { decks: vec![Deck { cards: pack() }], ..hokm(1) },
        StartGameRequest { auto_advance: millis(0), ..hokm(1) },
    ] {
        let refusal = client.clone().start_game(verifiable(request)).await.unwrap_err();
        assert!(refusal.code() == Code::InvalidArgument && refusal.message().starts_with("verifiable_deals"));
    }
}

#[tokio::test]
async fn cuts_do_not_put_off_the_deal() {
    let time = PausedTime::start();
    let game = start(verifiable(StartGameRequest { auto_advance: millis(1_000), ..golf(&FOUR, 1) })).await;
    time.advance(900).await;
    game.cut("a", b"x", &game.proof().await.commitment).await.unwrap();
    time.advance(110).await;
    assert_eq!(game.state("").await.phase(), Phase::InitialFlip);

    // A redeal has a whole pause of its own.
    time.advance(5_000).await;
    game.deal(true).await.unwrap();
    time.advance(990).await;
    assert_eq!(game.state("").await.phase(), Phase::AwaitingDeal);
}

#[tokio::test]
async fn however_a_deal_ends_it_is_revealed_in_that_change() {
    for (request, way) in every_game().into_iter().flat_map(|request| (0..4).map(move |way| (request.clone(), way))) {
        let game = start(request).await;
        game.steps(3).await;
        let commitment = game.proof().await.commitment;
        let end = match way {
            0 => game.deal(true).await,
            1 => game.next_round(true).await,
            2 => game.declare(&[]).await,
            _ => {
                for id in &FOUR[1..] {
                    game.remove(id).await.unwrap();
                }
                game.remove("a").await
            }
        };
        let (proof, now) = (revealed(&end.unwrap()), game.state("").await);
        assert_proven(&proof);
        assert_eq!(
            (&proof.commitment, now.phase()),
            (&commitment, if way < 2 { Phase::AwaitingDeal } else { Phase::GameOver })
        );
        assert_eq!(now.deal_proof.unwrap().key.is_empty(), way < 2);
    }
    let game = start(verifiable(hokm(7))).await;
    let undealt = revealed(&game.resign("a").await.unwrap());
    assert_eq!((sha256(&undealt.key), undealt.pack), (undealt.commitment, vec![]));
}

#[tokio::test]
async fn a_repeat_or_a_replay_shows_a_version_as_it_was() {
    let game = start(verifiable(hokm(7))).await;
    let request = DealFirstBatchRequest { game_id: game.id.clone(), request_id: "deal".into(), ..Default::default() };
    let deal = async || game.client.clone().deal_first_batch(request.clone()).await.unwrap().into_inner();
    let (first, history) = (deal().await, game.history("b").await);
    game.declare(&[]).await.unwrap();
    assert_eq!((deal().await, &game.history("b").await[..2]), (first, &history[..]));
    assert_eq!(cards_in(&history).len(), 5);
}

#[tokio::test]
async fn the_most_verbose_log_holds_no_key_or_pack() {
    let mut process = Process::start(program(&[]).env("RUST_LOG", "trace")).await;
    let game = Game::start(&process.client, verifiable(hokm(1))).await;
    game.cut("a", b"x", &game.proof().await.commitment).await.unwrap();
    let key = game.finish().await.deal_proof.unwrap().key;
    process.stop("TERM").await;
    let (log, hex) = (process.log(), String::from_iter(key.iter().map(|byte| format!("{byte:02x}"))));
    assert!(log.contains("CutDeck"), "{log}");
    assert!(!["rank", "2C", "ace of"].iter().any(|card| log.contains(card)), "{log}");
    for text in [hex, format!("{key:?}"), key.escape_ascii().to_string()] {
        assert!(!log.contains(&text[..16]), "{log}");
    }
}
