//! Stores that earlier releases wrote, with games in every phase. Later releases pass this unchanged.
//!
//! It compares only what the API had then, so that new fields do not disturb it.

use std::{fmt::Display, fs};

use crate::support::*;

super::suite!([format_1_opens_whole_and_plays_on, format_2_opens_whole_and_plays_on, schema_3_opens_whole_and_plays_on] on folder, #[ignore = "needs PostgreSQL"] postgres);

fn cards(views: &[View]) -> String {
    cards_in(views).iter().map(|card| format!("{}.{} ", card.rank, card.suit)).collect()
}

fn describe(state: &GameState) -> String {
    let players = Vec::from_iter(state.players.iter().map(|player| (&player.id, &player.name, player.bot)));
    let game = match &state.game {
        Some(game_state::Game::Golf(GolfState { rules: Some(r), grids, stock_count, finisher_id, .. })) => {
            let grids = Vec::from_iter(grids.iter().map(|grid| (&grid.round_scores, grid.rounds_won)));
            let moves = [r.flip_as_action, r.knock_early];
            let values = [r.eagle_eye, r.super_kings, r.ten_penny, r.one_eyed_jacks, r.negative_pairs_keep_value];
            let bonuses = [
                r.wolfpack,
                r.four_of_a_kind,
                r.blackjack,
                r.knock_penalty,
                r.knock_bonus,
                r.underdog_bonus,
                r.tied_shame,
            ];
            let rules: String =
                [&moves[..], &values, &bonuses].concat().into_iter().map(|on| if on { '1' } else { '0' }).collect();
            format!(
                "{:?} {rules} {grids:?} {stock_count} {finisher_id:?}",
                (r.rounds(), r.decks(), r.initial_flips(), r.flip_mode, r.jokers)
            )
        }
        Some(game_state::Game::Hokm(HokmState { rules: Some(r), teams, trump, .. })) => {
            let teams = Vec::from_iter(teams.iter().map(|team| (team.tricks, team.points)));
            format!("{:?} {teams:?} {trump}", (r.target_points(), r.no_kot, r.rotate_every_round))
        }
        Some(game_state::Game::Pasur(PasurState { rules: Some(r), teams, deck_count, .. })) => {
            let teams = Vec::from_iter(teams.iter().map(|team| (team.captured_count, team.surs, &team.round_scores)));
            format!("{:?} {teams:?} {deck_count}", (r.target_points(), r.sur_limit(), r.surs_stand))
        }
        Some(game_state::Game::Kit(KitState { game, edition, stage, piles, tallies, sides, .. })) => {
            let counts = Vec::from_iter(piles.iter().map(|pile| pile.count));
            let tallies = Vec::from_iter(tallies.iter().map(|tally| (&tally.name, &tally.value)));
            let tallies = crc32fast::hash(format!("{tallies:?}").as_bytes());
            let scores = Vec::from_iter(sides.iter().map(|side| &side.round_scores));
            let banks = Vec::from_iter(state.time_banks.iter().map(|bank| bank.seconds));
            format!("{game} {edition} {stage:?} {counts:?} {tallies:08x} {scores:?} {banks:?}")
        }
        other => panic!("{other:?}"),
    };
    let GameState { version, round, dealer_id, waiting_for, winner_ids, .. } = state;
    format!(
        "v{version} round {round} {} {players:?} {dealer_id:?} {waiting_for:?} {winner_ids:?} {game}",
        state.phase().as_str_name()
    )
}

fn sample(format: impl Display, file: &str) -> String {
    format!("tests/stored/format-{format}/{file}")
}

pub async fn install(place: &Place, format: impl Display + Copy) {
    if place.is_postgres() {
        place.tamper("", &fs::read_to_string(sample(format, "postgres.sql")).unwrap()).await;
    } else {
        fs::create_dir_all(&place.store).unwrap();
        fs::write(place.database_file(), fs::read(sample(format, "games.db")).unwrap()).unwrap();
    }
}

async fn format_1_opens_whole_and_plays_on(place: Place) {
    opens_whole_and_plays_on(place, 1).await;
}

async fn format_2_opens_whole_and_plays_on(place: Place) {
    opens_whole_and_plays_on(place, 2).await;
}

async fn opens_whole_and_plays_on(place: Place, format: u32) {
    install(&place, format).await;
    let mut client =
        serve(&["--store", &place.store, "--keep-idle", "forever", "--keep-finished", "forever"]).await.client;

    let expected =
        fs::read_to_string(sample(format, if place.is_postgres() { "postgres.txt" } else { "folder.txt" })).unwrap();
    let mut found = String::new();
    for id in pages(&client, "", 0).await.concat() {
        let game = Game { client: client.clone(), id };
        let history = game.history("b").await;
        let line = |view: &View| {
            let state = view.state();
            format!(
                "{} {} {} {}\n",
                describe(state),
                instant(state.update_time),
                view.events[0].actor,
                cards(std::slice::from_ref(view))
            )
        };
        let checksum = crc32fast::hash(history.iter().map(line).collect::<String>().as_bytes());
        found += &format!("{}: {}\n  history {checksum:08x}\n", game.id, describe(&game.state("").await));
        if game.state("").await.phase() != Phase::GameOver {
            game.step().await;
            // A new deal shows that the seed, or the next fixed deck, has come back too.
            let mut dealt = game.next_round(true).await.unwrap();
            if dealt.state().phase() == Phase::AwaitingDeal {
                dealt = game.deal(false).await.unwrap();
            }
            let view = game.watch("b", Some(dealt.state().version - 1)).await.unwrap().one().await;
            let deal = cards(&[view]).trim_end().to_owned();
            let recorded = expected.lines().nth(found.lines().count()).unwrap().trim_start_matches("  next deal ");
            // Without a seed, the stored key must not be what deals; one card that shows may match by chance.
            let is_fixed = dealt.state().fixed_deal;
            assert!(is_fixed || deal != recorded || !deal.contains(' '), "{} was dealt {deal} again", game.id);
            found += &format!("  next deal {}\n", if is_fixed { &deal } else { recorded });
        }
    }
    assert_eq!(found, expected);

    let start = StartGameRequest { request_id: "start".into(), ..golf(&["a", "b"], 3) };
    let game = Game { id: client.start_game(start).await.unwrap().into_inner().state.unwrap().game_id, client };
    let repeat = game.send(MakeMoveRequest { request_id: "flip".into(), ..game.move_request("b", flip(4)) }).await;
    assert_eq!((repeat.unwrap().state().version, game.version().await), (2, 5));
    for id in pages(&game.client, "", 0).await.concat() {
        assert_eq!(Game { id, ..game.clone() }.finish().await.phase(), Phase::GameOver);
    }
}

/// Format 2 with results, verdicts, pauses, verifiable deals, Pasur and the other forms of Hokm.
async fn schema_3_opens_whole_and_plays_on(place: Place) {
    opens_with_its_results_and_plays_on(place, "2-schema-3").await;
}

/// Hearts, Spades and Shelem, a resignation and a time bank. So a change to one of those games' layouts fails here,
/// unless its first edition is kept. A database holds the same records as a folder.
#[tokio::test(flavor = "multi_thread")]
async fn games_on_the_kit_open_whole_and_play_on() {
    opens_with_its_results_and_plays_on(Place::folder().await, "2-schema-4").await;
}

async fn opens_with_its_results_and_plays_on(place: Place, format: &str) {
    install(&place, format).await;
    let keep = ["--keep-idle", "forever", "--keep-finished", "forever", "--keep-results", "forever"];
    let client = serve(&[&["--store", &place.store][..], &keep].concat()).await.client;

    let mut found = String::new();
    for (result, cursor) in Results::so_far(&client, "").await {
        let GameResult { game_id, labels, standings, .. } = &result;
        found += &format!("{cursor} {game_id} {:?} {labels:?} {:?}\n", result.end_reason(), table_of(standings));
    }
    for GameSummary { game_id: id, labels, .. } in list(&client, ListGamesRequest::default()).await {
        let game = Game { client: client.clone(), id };
        let line = |view: View| {
            let (state, proof) = (view.state(), view.state().deal_proof.clone().unwrap_or_default());
            let cuts = Vec::from_iter(proof.cuts.iter().map(|cut| (&cut.player_id, &cut.cut)));
            let new = format!("{} {} {:?} {:?} {cuts:?}", state.turn, state.paused, proof.commitment, proof.key);
            format!("{} {new} {} {}\n", describe(state), view.events.len(), cards(std::slice::from_ref(&view)))
        };
        let checksum = crc32fast::hash(game.history("b").await.into_iter().map(line).collect::<String>().as_bytes());
        found += &format!("{} {labels:?}: {}\n  history {checksum:08x}\n", game.id, describe(&game.state("").await));
        game.resume().await.ok();
        assert_eq!(game.finish().await.phase(), Phase::GameOver);
    }
    let expected = sample(format, if place.is_postgres() { "postgres.txt" } else { "folder.txt" });
    assert_eq!(found, fs::read_to_string(expected).unwrap());
}

/// One export of each game, with a starting score, a secret seed and a copy that was cut back among them.
#[tokio::test(flavor = "multi_thread")]
async fn exports_are_imported_whole_and_play_on() {
    let (client, mut found) = (serve(&[]).await.client, String::new());
    for name in ["golf-over", "golf-cut-back", "hokm", "pasur", "hearts"] {
        let game = Game::import(&client, &fs::read(format!("tests/stored/export-2/{name}.bin")).unwrap(), "", None)
            .await
            .unwrap();
        let line = |view: View| {
            let cards = cards(std::slice::from_ref(&view));
            format!("{} {} {} {cards}\n", describe(view.state()), instant(view.state().update_time), view.events.len())
        };
        let checksum = crc32fast::hash(game.history("b").await.into_iter().map(line).collect::<String>().as_bytes());
        found += &format!("{}: {}\n  history {checksum:08x}\n", game.id, describe(&game.state("").await));
        // These two have their later shuffles with them.
        if ["golf-cut-back", "hearts"].contains(&name) {
            let version = game.next_round(true).await.unwrap().state().version;
            found += &format!(
                "  next deal {}\n",
                cards(&[game.watch("b", Some(version - 1)).await.unwrap().one().await]).trim_end()
            );
        }
        assert_eq!(game.finish().await.phase(), Phase::GameOver);
    }
    assert_eq!(found, fs::read_to_string("tests/stored/export-2/expected.txt").unwrap());
}
