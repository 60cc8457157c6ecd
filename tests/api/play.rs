//! Whole games, and what their states and events say.

use std::collections::HashSet;

use futures_util::{StreamExt, future::join_all, stream};
use tonic_health::pb::{HealthCheckRequest, health_check_response::ServingStatus, health_client::HealthClient};

use crate::support::{event::Kind, *};

#[tokio::test]
async fn golf_plays_to_a_winner_with_the_chip_passing_each_round() {
    for ids in [&["a"][..], &["a", "b", "c"], &["a", "b", "c", "d", "e", "f"]] {
        let game = start(golf(ids, 4)).await;
        while let Some(reply) = game.step().await {
            let (state, dealer) = (reply.state(), (reply.state().round as usize - 1) % ids.len());
            assert_eq!((state.dealer_id.as_str(), state.dealer_idx), (ids[dealer], Some(dealer as i32)));
        }
        let end = game.state("").await;
        let grids = &golf_of(&end).grids;
        let lowest = grids.iter().map(|grid| grid.total_score).min();
        let winners = grids.iter().filter(|grid| Some(grid.total_score) == lowest).map(|grid| grid.player_id.clone());
        assert_eq!((end.end_reason(), &end.winner_ids), (EndReason::PlayedOut, &winners.collect()));
        assert!(
            grids
                .iter()
                .all(|grid| grid.round_scores.len() == 4 && grid.total_score == grid.round_scores.iter().sum::<i32>())
        );
        assert_eq!(golf_of(&end).rules.unwrap().decks, Some(if ids.len() > 4 { 2 } else { 1 }));
        assert_eq!((end.current_player_idx, end.waiting_for.len()), (None, 0));
    }
}

#[tokio::test]
async fn hokm_plays_to_a_winning_team() {
    let end = start(hokm(7)).await.finish().await;
    let (winners, losers): (Vec<_>, Vec<_>) = hokm_of(&end).teams.iter().partition(|team| team.points >= 7);
    assert_eq!((winners.len(), losers.len(), winners[0].tricks), (1, 1, 7));
    assert_eq!(end.winner_ids, winners[0].player_ids);
}

#[tokio::test]
async fn hokm_is_dealt_five_then_four_and_four_with_each_card_shown_to_its_holder_alone() {
    let game = start(StartGameRequest { decks: vec![Deck { cards: pack() }], ..hokm(7) }).await;
    let first = game.deal(false).await.unwrap();
    assert_eq!((first.state().phase(), hokm_of(first.state()).deck_count), (Phase::TrumpSelection, 32));
    assert!(first.state().fixed_deal);
    let rest = game.select_trump("b", Suit::Hearts).await.unwrap();

    let batches = [&first, &rest].map(Viewed::kinds).concat().into_iter().filter_map(|kind| match kind {
        Kind::CardsDealt(dealt) => Some(dealt),
        _ => None,
    });
    let batches: Vec<_> = batches.collect();
    assert_eq!(Vec::from_iter(batches.iter().map(|each| (each.batch, each.cards.len()))), [(1, 20), (2, 16), (3, 16)]);
    for (nth, flight) in batches.iter().flat_map(|batch| &batch.cards).enumerate() {
        assert_eq!(flight.player_id, FOUR[(1 + nth) % 4]);
        // The first reply was a spectator's, and the second the Hakem's.
        assert_eq!(flight.card, Some(pack()[nth]).filter(|_| nth >= 20 && flight.player_id == "b"));
    }
}

#[tokio::test]
async fn a_golf_score_is_itemised() {
    let rules = GolfRules { rounds: Some(1), knock_bonus: true, underdog_bonus: true, ..Default::default() };
    let game = start(golf_with(&["a"], rules)).await;
    game.finish().await;
    let last = game.history("").await.pop().unwrap();
    let [.., Kind::Golf(GolfEvent { kind: Some(golf_event::Kind::RoundScored(round)) }), Kind::GameEnded(end)] =
        last.kinds()[..]
    else {
        panic!("{last:?}")
    };
    let score = &round.scores[0];
    let items = Vec::from_iter(score.adjustments.iter().map(|item| (item.rule(), item.points)));
    assert_eq!(items, [(golf_adjustment::Rule::KnockBonus, -5), (golf_adjustment::Rule::UnderdogBonus, -3)]);
    assert_eq!(score.score, score.columns.iter().sum::<i32>() - 8);
    assert_eq!((score.score, &end.winner_ids[..]), (golf_of(last.state()).grids[0].total_score, &["a".to_owned()][..]));
}

async fn hakems_five(client: &Client, seed: Option<i64>) -> Vec<Card> {
    let game = Game::start(client, StartGameRequest { seed, ..hokm(7) }).await;
    assert_eq!(game.deal(false).await.unwrap().state().fixed_deal, seed.is_some());
    hokm_of(&game.state("b").await).hand.clone()
}

#[tokio::test(flavor = "multi_thread")]
async fn games_started_in_the_same_instant_get_different_shuffles() {
    let client = serve(&[]).await.client;
    let hands = join_all((0..20).map(|_| hakems_five(&client, None))).await;
    // Two of the 2.6 million hands may agree by chance; three will not.
    assert!(hands.iter().collect::<HashSet<_>>().len() >= 19);
}

#[tokio::test]
async fn a_seed_gives_the_documented_deal() {
    let hand = hakems_five(&serve(&[]).await.client, Some(42)).await;
    let expected = [(14, Suit::Clubs), (4, Suit::Diamonds), (7, Suit::Hearts), (12, Suit::Hearts), (9, Suit::Spades)];
    assert_eq!(hand, expected.map(|(rank, suit)| Card { rank, suit: suit.into() }));
}

#[tokio::test]
async fn a_bot_plays_on_for_a_hokm_player_who_leaves() {
    let game = start(hokm(7)).await;
    game.deal(false).await.unwrap();
    let left = game.remove("b").await.unwrap();
    assert_eq!((left.state().phase(), left.state().players[1].bot()), (Phase::TrumpSelection, Bot::Normal));
    let moves = game.watch("", Some(3)).await.unwrap().until(5).await;
    assert!(moves.iter().all(|view| view.actor() == Actor::Bot));
    assert_eq!(moves[1].state().waiting_for, ["c"]);

    let back = game.replace(&left.state().players[1].id, person("b")).await.unwrap();
    assert_eq!(hokm_of(back.state()).trick[0].player_id, "b");
    assert_eq!(hokm_of(&game.state("b").await).hand.len(), 12);
}

#[tokio::test]
async fn ids_and_names_of_any_script_come_back_unchanged() {
    let players = vec![Player { name: "<b>علی\u{200c}رضا</b>".into(), ..person(" É ") }, person(&"é".repeat(64))];
    let game = start(StartGameRequest { game_id: "桌/1%".into(), players: players.clone(), ..golf(&[], 1) }).await;
    let state = game.state(" É ").await;
    assert_eq!((state.game_id.as_str(), state.players), ("桌/1%", players));
    assert!(game.try_state("É").await.unwrap_err().message().contains("\"É\""));
}

#[tokio::test]
async fn health_and_both_kinds_of_reflection_are_served() {
    let channel = channel(serve(&[]).await.address);
    for service in ["", "croupier.v1.GameEngine"] {
        let reply = HealthClient::new(channel.clone()).check(HealthCheckRequest { service: service.into() }).await;
        assert_eq!(reply.unwrap().into_inner().status(), ServingStatus::Serving);
    }
    macro_rules! describes_errors {
        ($version:ident) => {{
            use tonic_reflection::pb::$version::{server_reflection_request::*, server_reflection_response::*, *};
            let symbols = ["croupier.v1.GameEngine", "google.rpc.ErrorInfo"].map(|symbol| ServerReflectionRequest {
                message_request: Some(MessageRequest::FileContainingSymbol(symbol.into())),
                ..Default::default()
            });
            let mut client = server_reflection_client::ServerReflectionClient::new(channel.clone());
            let replies: Vec<_> =
                client.server_reflection_info(stream::iter(symbols)).await.unwrap().into_inner().collect().await;
            let files = replies.into_iter().map(|reply| reply.unwrap().message_response);
            assert_eq!(
                files.filter(|file| matches!(file, Some(MessageResponse::FileDescriptorResponse(_)))).count(),
                2
            );
        }};
    }
    describes_errors!(v1);
    describes_errors!(v1alpha);
}
