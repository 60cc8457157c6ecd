//! Tokens, TLS, and what stops start-up.

use crate::support::*;

#[tokio::test]
async fn every_call_but_health_needs_one_of_the_tokens() {
    let files = Files::new();
    let channel = channel(serve(&["--token-file", &files.write("tokens", "old\nnew\n")]).await.address);
    for path in guarded_paths().await {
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

#[tokio::test]
async fn a_token_file_works_however_it_was_saved() {
    let files = Files::new();
    for saved in as_saved("first\n#comment\nlast\n") {
        let channel = channel(serve(&["--token-file", &files.write("tokens", saved)]).await.address);
        for (token, accepted) in [("Bearer first", true), ("Bearer last", true), ("Bearer #comment", false)] {
            assert_eq!(knock(&channel, &path("StartGame"), Some(token)).await.is_ok(), accepted, "{token}");
        }
    }
}

#[tokio::test]
async fn tls_serves_any_client_that_speaks_it() {
    let (files, authority) = (Files::new(), Authority::new());
    let (cert, key) = authority.issue();
    let both = files.write("both.pem", cert + &key);
    let server = serve(&["--tls-cert", &both, "--tls-key", &both]).await;
    assert!(is_serving(tls_channel(server.address, &authority.pem(), None)).await);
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
            let channel = tls_channel(address, &authority.pem(), identity);
            for path in guarded_paths().await {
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
    assert!(!is_serving(tls_channel(server.address, &authority.pem(), Some(Authority::new().issue()))).await);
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
        (&["--max-connection-age", "0s"], "at least 1s"),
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
    for (line, cause) in [
        ("hunter2 scope=pubic", "neither full nor public"),
        ("hunter2 scope=", "neither full nor public"),
        ("hunter2 scope=public scope=full", "twice"),
        ("hunter2 name=", "has a name that is not"),
        ("hunter2 name=a hunter2", "may follow a space"),
        ("hunter2 # scope=public", "may follow a space"),
        (" name=hunter2 scope=public", "has no token"),
        (" name=lobby\nhunter2 name=gateway", "line 1 has no token"),
        ("hunter2 scope=public\nhunter2", "line 2 repeats a token"),
    ] {
        let line = refusal(&mut program(&["--token-file", &files.write("tokens", line)])).await;
        assert!(line.contains(cause) && !line.contains("hunter2"), "{cause}: {line}");
    }
    assert!(refusal(program(&[]).env("CROUPIER_TOKEN", " ")).await.contains("CROUPIER_TOKEN is empty"));
}

#[tokio::test]
async fn a_token_or_an_explicit_flag_allows_an_open_address() {
    for (name, value, open) in [("CROUPIER_TOKEN", "secret", false), ("CROUPIER_ALLOW_UNAUTHENTICATED", "1", true)] {
        let process = Process::start(program(&["--listen", "0.0.0.0:0"]).env(name, value)).await;
        assert_eq!(knock(&channel(process.address), &path("StartGame"), None).await.is_ok(), open);
    }
}

#[tokio::test]
async fn a_token_that_was_left_out_is_refused_wherever_it_is_given() {
    let files = Files::new();
    for line in [" scope=public", "name=hunter2", "scope=full", "Scope=public", " name=hunter2 scope=public"] {
        let from_variable = refusal(program(&[]).env("CROUPIER_TOKEN", line)).await;
        let from_file = refusal(&mut program(&["--token-file", &files.write("tokens", line)])).await;
        for said in [from_variable, from_file] {
            assert!(said.contains("has no token") && !said.contains("hunter2"), "{line}: {said}");
        }
    }
}
