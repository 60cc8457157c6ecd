//! Tokens, TLS, and what stops start-up.

use std::net::SocketAddr;

use tonic::{
    Request,
    client::Grpc,
    transport::{Certificate, Channel, ClientTlsConfig, Endpoint, Identity},
};

use crate::support::*;

const ENGINE_CALLS: &str = "StartGame DealFirstBatch SelectTrump MakeMove StartNextRound RemovePlayer ReplacePlayer \
    GetState WatchGame WatchTable SuggestMove ListGames DeleteGame AddPlayer Resign EndGame PauseGame ResumeGame \
    WatchGames WatchResults CutDeck Multiplex";

fn guarded_paths() -> Vec<String> {
    let engine = ENGINE_CALLS.split(' ').map(|method| format!("/croupier.v1.GameEngine/{method}"));
    let reflection =
        ["v1", "v1alpha"].map(|version| format!("/grpc.reflection.{version}.ServerReflection/ServerReflectionInfo"));
    engine.chain(reflection).collect()
}

/// Sends an empty request. `Ok` if it got as far as a service, whatever the service made of it.
async fn knock(channel: &Channel, path: &str, authorization: Option<&str>) -> Result<(), Status> {
    let mut request = Request::new(());
    if let Some(value) = authorization {
        request.metadata_mut().insert("authorization", value.parse().unwrap());
    }
    let mut grpc = Grpc::new(channel.clone());
    grpc.ready().await.map_err(|error| Status::unavailable(error.to_string()))?;
    match grpc.server_streaming(request, path.parse().unwrap(), tonic_prost::ProstCodec::<(), ()>::default()).await {
        Err(status) if status.code() != Code::InvalidArgument => Err(status),
        _ => Ok(()),
    }
}

#[tokio::test]
async fn every_call_but_health_needs_one_of_the_tokens() {
    let files = Files::new();
    let channel = channel(serve(&["--token-file", &files.write("tokens", "old\nnew\n")]).await.address);
    for path in guarded_paths() {
        for wrong in
            [None, Some(""), Some("Bearer "), Some("Bearer ol"), Some("Bearer older"), Some("old"), Some("Basic old")]
        {
            assert_eq!(reason(knock(&channel, &path, wrong).await), "BAD_TOKEN", "{path} {wrong:?}");
        }
        for right in ["Bearer old", "bearer new"] {
            knock(&channel, &path, Some(right)).await.unwrap();
        }
    }
    assert!(is_serving(channel).await);
}

/// The ways in which editors and shells save one text.
fn as_saved(text: &str) -> Vec<Vec<u8>> {
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let padded = format!("\n\n{}\n", text.replace('\n', " \t\n\n  "));
    let utf16 = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    vec![text.trim_end().into(), text.replace('\n', "\r").into(), padded.into(), windows.into(), utf16]
}

#[tokio::test]
async fn a_token_file_works_however_it_was_saved() {
    let files = Files::new();
    for saved in as_saved("first\n#comment\nlast\n") {
        let channel = channel(serve(&["--token-file", &files.write("tokens", saved)]).await.address);
        for (token, accepted) in [("Bearer first", true), ("Bearer last", true), ("Bearer #comment", false)] {
            assert_eq!(knock(&channel, &guarded_paths()[0], Some(token)).await.is_ok(), accepted, "{token}");
        }
    }
}

fn tls_channel(address: SocketAddr, authority: &Authority, identity: Option<(String, String)>) -> Channel {
    let mut tls =
        ClientTlsConfig::new().domain_name("localhost").ca_certificate(Certificate::from_pem(authority.pem()));
    if let Some((certificate, key)) = identity {
        tls = tls.identity(Identity::from_pem(certificate, key));
    }
    Endpoint::from_shared(format!("https://{address}")).unwrap().tls_config(tls).unwrap().connect_lazy()
}

#[tokio::test]
async fn tls_serves_any_client_that_speaks_it() {
    let (files, authority) = (Files::new(), Authority::new());
    let (cert, key) = authority.issue();
    let both = files.write("both.pem", cert + &key);
    let server = serve(&["--tls-cert", &both, "--tls-key", &both]).await;
    assert!(is_serving(tls_channel(server.address, &authority, None)).await);
    assert!(!is_serving(channel(server.address)).await);
}

#[tokio::test]
async fn mutual_tls_needs_a_certificate_from_the_authority_however_the_files_were_saved() {
    let (files, authority) = (Files::new(), Authority::new());
    let (cert, key) = authority.issue();
    for ((cert, key), ca) in as_saved(&cert).into_iter().zip(as_saved(&key)).zip(as_saved(&authority.pem())) {
        let (cert, key, ca) = (files.write("cert", cert), files.write("key", key), files.write("ca", ca));
        let address = serve(&["--tls-cert", &cert, "--tls-key", &key, "--tls-client-ca", &ca]).await.address;
        for (identity, accepted) in
            [(None, false), (Some(Authority::new().issue()), false), (Some(authority.issue()), true)]
        {
            let channel = tls_channel(address, &authority, identity);
            for path in guarded_paths() {
                assert_eq!(knock(&channel, &path, None).await.is_ok(), accepted, "{path}");
            }
        }
    }
}

#[tokio::test]
async fn a_refused_client_certificate_is_logged() {
    let (files, authority) = (Files::new(), Authority::new());
    let (cert, key) = authority.issue();
    let (both, ca) = (files.write("both", cert + &key), files.write("ca", authority.pem()));
    let server = Process::start(&mut program(&["--tls-cert", &both, "--tls-key", &both, "--tls-client-ca", &ca])).await;
    assert!(!is_serving(tls_channel(server.address, &authority, Some(Authority::new().issue()))).await);
    eventually("a line", async || server.log().contains("invalid peer certificate").then_some(())).await;
}

#[tokio::test]
async fn a_wrong_flag_or_file_stops_start_up_with_one_line_that_names_the_cause() {
    let files = Files::new();
    let (pem, key) = Authority::new().issue();
    let (cert, key) = (files.write("cert", &pem), files.write("key", key));
    let other_key = files.write("other", Authority::new().issue().1);
    let (empty, spaced) = (files.write("empty", "\u{feff}\r\n\r\n"), files.write("spaced", "good\nBearer hunter2\n"));
    let (cut, missing) = (files.write("cut", &pem[..200]), files.path("missing"));
    let reversed = files.write("reversed", Authority::new().pem() + &pem);
    let taken = serve(&[]).await.address.to_string();
    for (flags, cause) in [
        (&["--listen", "0.0.0.0:0"][..], "is not loopback"),
        (&["--listen", "0.0.0.0:0", "--tls-cert", &cert, "--tls-key", &key], "is not loopback"),
        (&["--listen", "50051"], "give a host and a port"),
        (&["--listen", &taken], "in use"),
        (&["--metrics-listen", &taken], "--metrics-listen"),
        (&["--keep-idle", "10"], "such as 90s"),
        (&["--max-memory", "512"], "with its unit"),
        (&["--tls-cert", &reversed, "--tls-key", &key], "wrong order"),
        (&["--max-games", "0"], "--max-games"),
        (&["--log-format", "xml"], "text, json"),
        (&["--lisen"], "--lisen"),
        (&["--token-file", &missing], "cannot be read"),
        (&["--token-file", &empty], "is empty"),
        (&["--token-file", &spaced], "line 2 is not a token"),
        (&["--tls-cert", &cert], "--tls-key"),
        (&["--tls-cert", &key, "--tls-key", &key], "holds no PEM certificate"),
        (&["--tls-cert", &cut, "--tls-key", &key], "cut short"),
        (&["--tls-cert", &cert, "--tls-key", &cert], "holds no whole PEM private key"),
        (&["--tls-cert", &cert, "--tls-key", &other_key], "is not the key of"),
        (&["--tls-cert", &cert, "--tls-key", &key, "--tls-client-ca", &empty], "--tls-client-ca"),
    ] {
        let line = refusal(&mut program(flags)).await;
        assert!(line.contains(cause) && !line.contains("hunter2"), "{flags:?}: {line}");
    }
    assert!(refusal(program(&[]).env("CROUPIER_TOKEN", " ")).await.contains("CROUPIER_TOKEN is empty"));
}

#[tokio::test]
async fn a_token_or_an_explicit_flag_allows_an_open_address() {
    for (name, value, open) in [("CROUPIER_TOKEN", "secret", false), ("CROUPIER_ALLOW_UNAUTHENTICATED", "1", true)] {
        let process = Process::start(program(&["--listen", "0.0.0.0:0"]).env(name, value)).await;
        assert_eq!(knock(&channel(process.address), &guarded_paths()[0], None).await.is_ok(), open);
    }
}
