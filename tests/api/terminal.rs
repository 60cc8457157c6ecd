//! The subcommands, as the real program.

use std::{net::SocketAddr, process::Stdio};

use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    process::Command,
};

use crate::support::*;

fn against(address: SocketAddr, line: &str) -> Command {
    let mut command = program(&Vec::from_iter(line.split(' ')));
    command.env("CROUPIER_ADDRESS", address.to_string());
    command
}

async fn bytes(command: &mut Command, input: &[u8]) -> Vec<u8> {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input).await.ok();
    let output = child.wait_with_output().await.unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

async fn printed(command: &mut Command, input: &str) -> String {
    String::from_utf8(bytes(command, input.as_bytes()).await).unwrap()
}

async fn refused(command: &mut Command) -> String {
    let output = command.output().await.unwrap();
    let line = String::from_utf8(output.stderr).unwrap();
    assert_eq!((output.status.code(), line.lines().count(), &output.stdout[..]), (Some(1), 1, &[][..]), "{line}");
    line
}

#[tokio::test(flavor = "multi_thread")]
async fn each_game_is_played_to_its_end_in_a_pipe_with_an_engine_of_its_own() {
    let games = [
        "golf --players 2 --set rounds=2 --set flip_mode=always --set knock-early",
        "hokm --set target_points=1",
        "pasur --set target_points=1",
        "hearts --set target_points=10",
        "spades --set target_points=50",
        "shelem --set target_points=50",
    ];
    for game in games {
        let arguments = format!("play {game} --seed 1");
        let text =
            printed(&mut program(&Vec::from_iter(arguments.split(' '))), &format!("nonsense\n?\n{}", "\n".repeat(200)))
                .await;
        for expected in ["your legal moves are: ", "Hint: ", "you: ", "basil: ", "Over (played out), won by "] {
            assert!(text.contains(expected) && text.is_ascii() && !text.contains('\x1b'), "{expected}: {text}");
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_kit_game_says_who_took_each_trick_and_what_it_is_played_to() {
    let text = printed(&mut program(&["play", "spades", "--seed", "3"]), &"\n".repeat(14)).await;
    let plays =
        Vec::from_iter(text.lines().filter(|line| line.contains(": play ") && line.starts_with(char::is_lowercase)));
    let taker = |trick: usize| plays[4 * trick + 3].split_once("; trick to ").unwrap().1.split(';').next().unwrap();
    for trick in 0..12 {
        assert!(plays[4 * trick + 4].contains(&format!("{}: play ", taker(trick))), "{trick}: {text}");
    }
    assert!(["you and fennel", "basil and clove"].contains(&taker(12)), "{text}");
    assert!(text.contains("Spades to 500, round 1") && text.contains("Table: spades broken\n"), "{text}");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_game_that_is_left_is_ended() {
    let server = serve(&[]).await;
    for input in ["", "quit\n"] {
        assert!(
            printed(&mut against(server.address, "play spades --no-hints"), input).await.contains("Your moves: bid 0")
        );
    }
    let mut playing =
        against(server.address, "play spades").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (_input, mut lines) = (playing.stdin.take(), BufReader::new(playing.stdout.take().unwrap()).lines());
    while !lines.next_line().await.unwrap().unwrap().starts_with("Hint: ") {}
    Command::new("kill").args(["-INT", &playing.id().unwrap().to_string()]).status().await.unwrap();
    assert!(playing.wait().await.unwrap().success());

    let games = list(&server.client, ListGamesRequest::default()).await;
    assert_eq!(Vec::from_iter(games.iter().map(GameSummary::end_reason)), [EndReason::Deserted; 3]);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs script"]
async fn a_terminal_gets_suits_in_colour_unless_it_asks_for_none() {
    for (no_colour, expected) in [("", "Your hand: A♣ \x1b[31m4♦\x1b[39m"), ("1", "Your hand: AC 4D")] {
        let play = format!("{} play hokm --seed 42", env!("CARGO_BIN_EXE_croupier"));
        let mut in_terminal = Command::new("script");
        in_terminal
            .args(["--quiet", "--command", &play, "/dev/null"])
            .env("NO_COLOR", no_colour)
            .env_remove("CROUPIER_ADDRESS");
        assert!(printed(&mut in_terminal, "quit\n").await.contains(expected));
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_game_is_started_played_watched_replayed_reviewed_and_carried() {
    let (server, other) = (serve(&[]).await, serve(&[]).await);
    let run = async |line: &str| printed(&mut against(server.address, line), "").await;
    assert_eq!(run("start hokm a b c d --id g --seed 42 --set target_points=1").await, "g\n");
    assert!(
        run("show g --as b").await.ends_with("Your moves: trump clubs, trump diamonds, trump hearts, trump spades\n")
    );
    assert!(!run("show g").await.contains("AC"));
    assert!(run("show g --open-hands").await.contains("Hidden, b: AC 4D 7H QH 9S\n"));

    let mut watch = against(server.address, "watch g").stdout(Stdio::piped()).kill_on_drop(true).spawn().unwrap();
    let mut watched = BufReader::new(watch.stdout.take().unwrap()).lines();
    while watched.next_line().await.unwrap().unwrap() != "Waiting for b" {}
    assert!(run("move g b trump diamonds").await.starts_with("b: trump diamonds; you are dealt "));
    assert_eq!(watched.next_line().await.unwrap().unwrap(), "   3  b: trump diamonds; cards are dealt");
    assert_eq!(run("replay g").await.lines().count(), 3);
    let end = Game { client: server.client.clone(), id: "g".into() }.finish().await;
    assert!(watch.wait().await.unwrap().success());

    let replay = run("replay g --as b").await;
    assert_eq!(replay.lines().count(), end.version as usize);
    assert!(replay.contains("   2  you are dealt ") && replay.contains("; the game is over, won by "), "{replay}");
    assert!(run("replay g --open-hands").await.contains("Stock, from the top: "));
    assert!(run("show g --at 2").await.contains("trump selection"));
    let review = run("review g b").await;
    assert!(
        review.contains("Version 2, round 1: trump diamonds (") && review.contains("Better: trump hearts"),
        "{review}"
    );
    assert_eq!(run("list --finished").await, "g\thokm\tround 1\tgame over\ta b c d\n");
    assert_eq!(run("list --player nobody").await, "");

    let export = bytes(&mut against(server.address, "export g"), b"").await;
    assert_eq!(bytes(&mut against(other.address, "import - --at 2 --id copy"), &export).await, b"copy\n");
    assert_eq!(Game { client: other.client, id: "copy".into() }.version().await, 2);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_refusal_is_one_line_and_so_is_a_missing_engine() {
    let address = serve(&[]).await.address;
    printed(&mut against(address, "start golf a b=strong --id g --set jokers=standard"), "").await;
    for (line, expected) in [
        ("move g a draw", "your legal moves are: flip 0, "),
        ("show none", "there is no game \"none\""),
        ("start chess a b", "choose from golf, hokm, pasur, hearts"),
        ("start hokm a", "hokm takes 2 to 4"),
        ("start hokm a b --set points=3", "it has target_points, no_kot"),
        ("start hokm a b --set target_points=many", "must be a number from 1 to 99"),
        ("start golf a b --set jokers=wild", "must be one of JOKERS_NONE"),
        ("import Cargo.toml", "is not an export"),
        ("import missing", "cannot be read"),
    ] {
        let refusal = refused(&mut against(address, line)).await;
        assert!(refusal.contains(expected), "{refusal}");
    }
    let huge = tempfile::NamedTempFile::new().unwrap();
    huge.as_file().set_len(80_000_000).unwrap();
    let refusal = refused(against(address, "import").arg(huge.path())).await;
    assert!(refusal.contains("is longer than an export can be"), "{refusal}");
    let unused = free_address();
    for line in ["list", "play hokm", "show g", "watch g", "move g a draw"] {
        assert!(
            refused(&mut against(unused, line))
                .await
                .starts_with(&format!("croupier: no engine answers at {unused}: "))
        );
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_token_and_certificates_are_read_however_they_were_saved() {
    let (files, authority) = (Files::new(), Authority::new());
    let (cert, key) = authority.issue();
    let (both, ca) = (files.write("both", cert + &key), files.write("ca", authority.pem()));
    let tokens = "# The gateway's\nsesame name=gateway\n";
    let flags = ["--tls-cert", &both, "--tls-key", &both, "--tls-client-ca", &ca];
    let server = serve(&[&flags[..], &["--token-file", &files.write("tokens", tokens)]].concat()).await;
    let list = |flags: &[&str]| {
        let address = format!("localhost:{}", server.address.port());
        program(&[&["list", "--address", &address], flags].concat())
    };
    let identity = ["--tls-cert", &both, "--tls-key", &both];
    for (token, ca) in as_saved(tokens).into_iter().zip(as_saved(&authority.pem())) {
        let files = ["--token-file", &files.write("token", token), "--tls-ca", &files.write("saved", ca)];
        printed(&mut list(&[identity, files].concat()), "").await;
    }
    let trusting = [&identity[..], &["--tls-ca", &ca]].concat();
    printed(list(&trusting).env("CROUPIER_TOKEN", "sesame"), "").await;
    assert!(refused(&mut list(&trusting)).await.contains("token"));
    assert!(refused(list(&identity).env("CROUPIER_TOKEN", "sesame")).await.contains("certificate"));
}
