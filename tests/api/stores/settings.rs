//! `--store`, its options and the `PG` variables mean what people think.

use std::{fs, os::unix::fs::PermissionsExt};

use tokio::process::Command;

use crate::support::*;

#[tokio::test]
async fn what_looks_like_a_connection_string_is_refused_unquoted_and_makes_no_folder() {
    let files = Files::new();
    for store in [
        "host=127.0.0.1 dbname=hunter2",
        "app:hunter2@127.0.0.1/games",
        "hunter2@127.0.0.1/games",
        "postgres//app:hunter2@127.0.0.1/games",
        "127.0.0.1:5432/hunter2",
        "Host=h;Password=hunter2",
        "jdbc:postgresql://127.0.0.1/hunter2",
        ":memory:",
    ] {
        let line = refusal(program(&["--store", store]).current_dir(files.path(""))).await;
        assert!(line.contains("such as ./games") && !line.contains("hunter2"), "{store}: {line}");
    }
    assert!(refusal(program(&["--store", ""]).current_dir(files.path(""))).await.contains("--store"));
    assert_eq!(fs::read_dir(files.path("")).unwrap().count(), 0);
    for store in ["games", "my games/2026", "./shard=1", "data/10:30"] {
        Process::start(program(&["--store", store]).current_dir(files.path(""))).await;
    }
}

#[tokio::test]
async fn an_option_that_is_refused_is_named_and_its_value_is_not() {
    for (option, variable, named) in [
        ("pgbouncer=hunter2", "", "option pgbouncer,"),
        ("sslMode=require", "", "option sslMode,"),
        ("gssencmode=require", "", "gssencmode"),
        ("target_session_attrs=standby", "", "target_session_attrs"),
        ("connect_timeout=hunter2", "", "connect_timeout"),
        ("sslmode=prefer&sslrootcert=system", "", "sslrootcert=system"),
        ("sslnegotiation=direct", "", "sslnegotiation=direct"),
        ("", "PGSSLCERTMODE", "sslcertmode"),
        ("", "PGSSLCRL", "sslcrl (PGSSLCRL)"),
        ("", "PGSSLMODE", "sslmode"),
    ] {
        let mut command = program(&["--store", &format!("postgres://user:hunter2@127.0.0.1:1/games?{option}")]);
        let line = refusal(command.envs((!variable.is_empty()).then_some((variable, "hunter2")))).await;
        assert!(line.contains(named) && !line.contains("hunter2"), "{line}");
    }
}

fn file(name: &str) -> String {
    format!("{}/{name}", setting("CROUPIER_TEST_POSTGRES_DIR"))
}

/// Starts a replica, and returns whether all of its connections are encrypted.
async fn is_encrypted(place: &Place, command: &mut Command) -> bool {
    let name = format!("replica{}", rand::random::<u32>());
    let replica = Process::start(command.env("PGAPPNAME", &name)).await;
    Game::start(&replica.client, hokm(1)).await;
    let sql = format!(
        "SELECT bool_and(ssl) FROM pg_stat_ssl JOIN pg_stat_activity USING (pid) WHERE application_name = '{name}'"
    );
    connect(&place.store).await.query_one(&sql, &[]).await.unwrap().get(0)
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn sslmode_means_what_it_does_in_libpq() {
    let (place, files) = (Place::postgres().await, Files::new());
    let (ours, foreign) = (file("ca.pem"), files.write("ca", Authority::new().pem()));
    // The server's certificate names localhost, and not its address.
    for (host, mode, root, encrypted) in [
        ("127.0.0.1", "disable", "", Some(false)),
        ("127.0.0.1", "allow", "", Some(false)),
        ("127.0.0.1", "prefer", "", Some(true)),
        ("127.0.0.1", "require", "", Some(true)),
        ("127.0.0.1", "require", &foreign, None),
        ("127.0.0.1", "verify-ca", &ours, Some(true)),
        ("127.0.0.1", "verify-ca", &foreign, None),
        ("127.0.0.1", "verify-full", &ours, None),
        ("localhost", "verify-full", &ours, Some(true)),
        ("localhost", "verify-full", "", None),
        ("localhost", "", "system", None),
        ("localhost", "", &foreign, None),
    ] {
        let url = place.store.replace("127.0.0.1", host);
        let mut from_variables = program(&["--store", &url]);
        from_variables.env("PGSSLMODE", mode).env("PGSSLROOTCERT", root);
        for command in
            [&mut program(&["--store", &format!("{url}?sslmode={mode}&sslrootcert={root}")]), &mut from_variables]
        {
            match encrypted {
                Some(encrypted) => assert_eq!(is_encrypted(&place, command).await, encrypted, "{host} {mode} {root}"),
                None => assert!(refusal(command).await.contains("certificate"), "{host} {mode} {root}"),
            }
        }
    }
    for old_spelling in ["ssl=true", "requiressl=1"] {
        let mut command = program(&["--store", &format!("{}?{old_spelling}", place.store)]);
        assert!(is_encrypted(&place, command.env("PGSSLMODE", "disable")).await, "{old_spelling}");
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn the_url_comes_before_the_variables_and_those_before_the_password_file() {
    let (place, files) = (Place::postgres().await, Files::new());
    let (host, port) = place.server().split_once(':').unwrap();
    let passwords = |password: &str| {
        let path = files.write(".pgpass", format!("# comment\n*:*:other:*:wrong\n{host}:*:*:croupier:{password}\n"));
        fs::set_permissions(path, fs::Permissions::from_mode(0o600)).unwrap();
    };
    let command = |url: &str, password: &str| {
        let mut command = program(&["--store", url]);
        let variables =
            [("PGHOST", host), ("PGPORT", port), ("PGUSER", "croupier"), ("PGDATABASE", place.database_name())];
        command.envs(variables).env("PGPASSWORD", password).env("HOME", files.path(""));
        command
    };
    passwords("wrong");
    Process::start(&mut command("postgres://?target_session_attrs=primary&gssencmode=disable", place.password())).await;
    Process::start(&mut command(&place.store, "wrong")).await;
    assert!(refusal(&mut command("postgres://", "")).await.contains("password authentication failed"));
    passwords(place.password());
    Process::start(&mut command("postgres://", "")).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn a_client_certificate_logs_in_and_prefer_falls_back() {
    let place = Place::postgres().await;
    place.tamper("", "CREATE ROLE certified LOGIN SUPERUSER; CREATE ROLE plain LOGIN SUPERUSER PASSWORD 'plain'").await;
    let url = |login: &str, options: &str| {
        format!("postgres://{login}@{}/{}?{options}", place.server(), place.database_name())
    };
    let certificate = format!("sslcert={}&sslkey={}", file("certified.pem"), file("certified.key"));
    assert!(is_encrypted(&place, &mut program(&["--store", &url("certified", &certificate)])).await);
    assert!(refusal(&mut program(&["--store", &url("certified", "sslmode=require")])).await.contains("certificate"));

    // The server refuses this role under TLS.
    assert!(!is_encrypted(&place, &mut program(&["--store", &url("plain:plain", "")])).await);
    assert!(refusal(&mut program(&["--store", &url("plain:plain", "sslmode=require")])).await.contains("rejects"));
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn require_takes_a_certificate_of_x509_version_1() {
    let place = Place::postgres_alone().await;
    for newest in ["TLSv1.2", "TLSv1.3"] {
        let settings = [
            ("ssl_cert_file", file("old.pem")),
            ("ssl_key_file", file("old.key")),
            ("ssl_max_protocol_version", newest.into()),
        ];
        let url = place.store.clone() + "?sslmode=require";
        let mut command = program(&["--store", &url]);
        assert!(place.with_settings(&settings, is_encrypted(&place, &mut command)).await);
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn a_pooler_in_transaction_mode_is_refused_before_anything_is_set() {
    let (place, files) = (Place::postgres().await, Files::new());
    fs::set_permissions(files.path(""), fs::Permissions::from_mode(0o755)).unwrap();
    let (host, port) = place.server().split_once(':').unwrap();
    for (mode, round_robin) in [("transaction", 0), ("transaction", 1), ("session", 1)] {
        let address = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let config = format!(
            "[databases]\n* = host={host} port={port} user=croupier password={}\n[pgbouncer]\nlisten_addr = 127.0.0.1\n\
             listen_port = {}\nunix_socket_dir =\nauth_type = any\npool_mode = {mode}\nserver_round_robin = {round_robin}\n",
            place.password(),
            address.port()
        );
        let mut pooler = Command::new("/usr/sbin/pgbouncer");
        let as_root = std::os::unix::fs::MetadataExt::uid(&fs::metadata(files.path("")).unwrap()) == 0;
        pooler.arg("-q").args(as_root.then_some("--user=postgres")).arg(files.write("pgbouncer.ini", config));
        let _pooler = pooler.kill_on_drop(true).spawn().unwrap();
        eventually("the pooler", async || tokio::net::TcpStream::connect(address).await.ok()).await;

        let url = place.store.replace(place.server(), &address.to_string());
        // It then has two sessions to hand out in turn.
        let busy = async || connect(&url).await.batch_execute("SELECT pg_sleep(0.3)").await.unwrap();
        tokio::join!(busy(), busy());
        if mode == "session" {
            Game::start(&Process::start(&mut program(&["--store", &url])).await.client, hokm(1)).await;
        } else {
            assert!(refusal(&mut program(&["--store", &url])).await.contains("PgBouncer"));
            let set = connect(&url)
                .await
                .simple_query("SELECT FROM pg_settings WHERE source = 'session' AND name ~ 'timeout|enable'")
                .await;
            assert!(!set.unwrap().iter().any(|message| matches!(message, tokio_postgres::SimpleQueryMessage::Row(_))));
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn the_tables_take_no_default_grants_and_keep_those_made_by_hand() {
    for from_release_1 in [false, true] {
        let (place, web) = (Place::postgres().await, format!("web_{from_release_1}"));
        let defaults = format!(
            "CREATE ROLE {web}; ALTER DEFAULT PRIVILEGES IN SCHEMA public GRANT ALL ON TABLES TO {web}, PUBLIC"
        );
        place.tamper("", &defaults).await;
        if from_release_1 {
            super::sample::install(&place, 1).await;
            place.tamper("", "CREATE ROLE backup; GRANT SELECT ON croupier_log TO backup").await;
        }
        assert!(!place.run(&[]).await.log().contains("default grants"));
        let readable = async |role: &str| {
            let tables = "pg_class WHERE relname ~ '^croupier' AND relkind = 'r'";
            place
                .count(&format!("SELECT count(*) FROM {tables} AND has_table_privilege('{role}', oid, 'SELECT')"))
                .await
        };
        assert_eq!((readable(&web).await, readable("croupier").await), (0, 7));
        assert!(!from_release_1 || readable("backup").await == 1);

        // As after a dump has been restored.
        place.tamper("", &format!("GRANT SELECT ON croupier_log TO {web}")).await;
        assert!(place.run(&[]).await.log().contains(&web));
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn the_databases_tls_files_are_read_again_for_each_new_connection() {
    let (place, files) = (Place::postgres().await, Files::new());
    let ours = fs::read_to_string(file("ca.pem")).unwrap();
    let url =
        format!("{}?sslmode=verify-ca&application_name=renewed&sslrootcert={}", place.store, files.write("ca", &ours));
    let replica = Process::start(&mut program(&["--store", &url])).await;
    let hang_up = "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE application_name = 'renewed'";
    for (authority, logged, works) in [
        (&ours[..200], "the last good ones stay", true),
        (&Authority::new().pem(), "invalid peer certificate", false),
        (&ours, "", true),
    ] {
        files.write("ca", authority);
        place.tamper("", hang_up).await;
        eventually(logged, async || {
            let started = Game::try_start(&replica.client, hokm(1)).await;
            (started.is_ok() == works && replica.log().contains(logged)).then_some(())
        })
        .await;
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn a_tls_file_of_the_databases_that_is_a_pipe_is_read_once() {
    let (place, (reader, mut writer)) = (Place::postgres().await, std::io::pipe().unwrap());
    std::io::Write::write_all(&mut writer, &fs::read(file("ca.pem")).unwrap()).unwrap();
    drop(writer);
    let url = format!("{}?sslmode=verify-ca&sslrootcert=/dev/stdin", place.store);
    let replica = Process::start(program(&["--store", &url]).stdin(reader)).await;
    Game::try_start(&replica.client, hokm(1)).await.unwrap();
    assert!(!replica.log().contains("ERROR"), "{}", replica.log());
}

fn write_passwords(files: &Files, text: &str, mode: u32) -> String {
    let path = files.write("pgpass", text);
    fs::set_permissions(&path, fs::Permissions::from_mode(mode)).unwrap();
    path
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn a_rotated_password_is_read_with_no_restart() {
    let (place, files) = (Place::postgres().await, Files::new());
    place.tamper("", "CREATE ROLE rotated LOGIN SUPERUSER PASSWORD 'old'").await;
    let url = format!("postgres://rotated@{}/{}", place.server(), place.database_name());
    let command = |path: String| program(&["--store", &format!("{url}?passfile={path}")]);
    let readable = refusal(&mut command(write_passwords(&files, "*:*:*:*:old\n", 0o644))).await;
    assert!(readable.contains("others can read it"), "{readable}");
    let replica = Process::start(&mut command(write_passwords(&files, "*:*:*:*:old\n", 0o600))).await;

    let rotate = "ALTER ROLE rotated PASSWORD 'new, with a space '";
    place.tamper("", rotate).await;
    place.tamper("", "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = 'rotated'").await;
    eventually("the outage", async || replica.log().contains("password authentication failed").then_some(())).await;
    write_passwords(&files, "\u{feff}*:*:*:*:new, with a space \r\n", 0o600);
    eventually("service", async || Game::try_start(&replica.client, hokm(1)).await.ok()).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn a_socket_in_another_folder_has_its_own_line_in_the_password_file() {
    let (place, files) = (Place::postgres().await, Files::new());
    let (folder, port) = (setting("CROUPIER_TEST_POSTGRES_DIR"), place.server().split_once(':').unwrap().1);
    let lines = format!("localhost:*:*:*:wrong\n{folder}:{port}:*:croupier:{}\n", place.password());
    let url = format!("postgres://croupier@/{}?host={folder}&port={port}", place.database_name());
    Process::start(program(&["--store", &url]).env("PGPASSFILE", write_passwords(&files, &lines, 0o600))).await;
}

/// The system may sort a name's addresses, so each of the two has a turn at being the silent one.
#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL, and root"]
async fn a_name_with_a_silent_address_is_reached_at_its_other() {
    let (place, files) = (Place::postgres().await, Files::new());
    let first = Proxy::at("127.0.0.2:0", &place).await;
    let port = first.address.rsplit(':').next().unwrap().to_owned();
    let proxies = [first, Proxy::at(&format!("127.0.0.3:{port}"), &place).await];
    let hosts = files.write("hosts", "127.0.0.2 twice\n127.0.0.3 twice\n");
    for silent in [0, 1] {
        (0..2).for_each(|nth| proxies[nth].set(Faults { frozen: nth == silent, ..Default::default() }));
        let mut command = Command::new("unshare");
        let script = format!("mount --bind {hosts} /etc/hosts && exec \"$@\"");
        command.args(["--mount", "sh", "-c", &script, "-", env!("CARGO_BIN_EXE_croupier"), "--listen", "127.0.0.1:0"]);
        command.args(["--store", &proxies[0].store.replace("127.0.0.2", "twice")]).env("RESOLV_MULTI", "on");
        Game::start(&Process::start(&mut command).await.client, hokm(1)).await;
    }
}
