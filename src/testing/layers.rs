//! The shape of the code, as `docs/architecture.md` gives it.

use std::{
    fs,
    path::{Path, PathBuf},
};

/// The modules that a file declares. Blank lines part them into groups, and each gets its group's number.
fn groups(file: &str) -> Vec<(String, usize)> {
    let text = fs::read_to_string(file).unwrap();
    let declared =
        |line: &str| Some(line.trim_start_matches("pub ").strip_prefix("mod ")?.strip_suffix(';')?.to_owned());
    let groups = text.split("\n\n").enumerate();
    groups.flat_map(|(group, text)| text.lines().filter_map(declared).map(move |name| (name, group))).collect()
}

/// The code of a module and all below it, without comments or tests.
fn code(module: &Path) -> String {
    if module.ends_with("tests") {
        return String::new();
    }
    if module.is_dir() {
        return fs::read_dir(module).unwrap().map(|entry| code(&entry.unwrap().path())).collect();
    }
    if module.extension().is_some_and(|extension| extension == "txt") {
        return String::new();
    }
    let text = fs::read_to_string(module.with_extension("rs")).unwrap();
    let product =
        if module.ends_with("tests.rs") { "" } else { text.split("#[cfg(test)]\nmod tests {").next().unwrap() };
    product.lines().filter(|line| !line.trim_start().starts_with("//")).map(|line| format!("{line}\n")).collect()
}

/// The first name of each path that begins with `root`, those in braces included.
fn imports(code: &str, root: &str) -> Vec<String> {
    let name =
        |text: &str| text.trim_start().chars().take_while(|&c| c.is_alphanumeric() || c == '_').collect::<String>();
    let mut names = Vec::new();
    // A macro's `$crate` paths are followed where it is used.
    for rest in code.replace("$crate::", "").split(root).skip(1) {
        names.push(name(rest));
        let mut depth = 0;
        for (at, c) in rest.char_indices() {
            depth += i32::from(c == '{') - i32::from(c == '}');
            match (depth, c) {
                (0, _) => break,
                (1, '{' | ',') => names.push(name(&rest[at + 1..])),
                _ => {}
            }
        }
    }
    names
}

#[test]
fn each_module_imports_only_from_the_groups_above_its_own() {
    for (list, roots) in [
        ("src/lib.rs", &["crate::"][..]),
        ("src/store/mod.rs", &["super::", "store::"]),
        ("src/server/mod.rs", &["super::"]),
        ("src/cli/mod.rs", &["super::"]),
        ("src/engine/chores/mod.rs", &["super::"]),
        ("src/engine/mod.rs", &["super::", "engine::"]),
        ("src/grpc/mod.rs", &["super::", "grpc::"]),
        ("src/grpc/wire/mod.rs", &["super::"]),
    ] {
        let (modules, mut checked) = (groups(list), 0);
        for (module, group) in modules.iter().filter(|(module, _)| module != "tests") {
            let code = code(&Path::new(list).with_file_name(module));
            for import in roots.iter().flat_map(|root| imports(&code, root)) {
                if let Some((_, other)) = modules.iter().find(|(name, _)| *name == import && name != module) {
                    assert!(other < group, "under {list}, {module} imports {import}");
                    checked += 1;
                }
            }
        }
        assert!(checked >= modules.len() / 2, "only {checked} imports were found under {list}");
    }
}

#[test]
fn the_rules_know_nothing_of_the_machinery() {
    let calls = fs::read_to_string("proto/croupier/v1/engine.proto").unwrap();
    let calls: Vec<&str> = calls.split("  rpc ").skip(1).map(|rest| rest.split('(').next().unwrap()).collect();
    assert!(calls.contains(&"DealFirstBatch"));
    for module in ["cards", "seating", "games", "kit", "kit_games", "table"] {
        let code = code(&Path::new("src").join(module));
        // These are the players' own words as well as calls.
        let calls = calls.iter().copied().filter(|call| !["SelectTrump", "Resign"].contains(call));
        for word in
            calls.chain(["tokio", "tonic", "prost", "Instant", "SystemTime", "rand::random", "rand::rng(", "std::fs"])
        {
            assert!(!code.contains(word), "{module} mentions {word}");
        }
    }
}

/// The files under `folder` whose code has `text`.
fn files_with(text: &str, folder: &Path) -> Vec<String> {
    let search = |path: PathBuf| match path.is_dir() {
        true => files_with(text, &path),
        false => Vec::from_iter(code(&path).contains(text).then(|| path.display().to_string().replace('\\', "/"))),
    };
    let mut files = Vec::from_iter(fs::read_dir(folder).unwrap().flat_map(|entry| search(entry.unwrap().path())));
    files.sort();
    files
}

#[test]
fn secrets_leave_the_rules_only_to_be_stored_to_be_revealed_or_for_open_hands() {
    let outside_the_format = |text: &str| {
        let mut files = files_with(text, Path::new("src"));
        files.retain(|file| !file.starts_with("src/format/") && !file.starts_with("src/testing/"));
        files
    };
    let (wire, state) = ("src/grpc/wire/open_hands.rs", "src/grpc/wire/table_views.rs");
    assert_eq!(outside_the_format(".expose("), [wire, "src/table/proof.rs"]);
    assert_eq!(outside_the_format("::expose)"), [""; 0]);
    assert_eq!(outside_the_format("expose_hidden_cards("), [wire, state]);
    assert_eq!(outside_the_format(".revelation("), ["src/table/draft/deals.rs"]);

    // `seen_by` would give any card away to a caller that named the card's own seat, so each must name its viewer.
    let all = code(Path::new("src/games")) + &code(Path::new("src/grpc"));
    let all = all.replace("is_seen_by", "").replace("seen_by_owner", "");
    assert_eq!(outside_the_format("::seen_by"), [""; 0]);
    assert_eq!(outside_the_format(".seen_by("), ["src/games/hokm/state.rs", "src/grpc/wire/viewpoint.rs"]);
    let arguments = all.split("seen_by").skip(1).map(|rest| rest.split_inclusive(')').next().unwrap());
    let mut arguments = Vec::from_iter(arguments.filter(|&text| text != "(self, viewer: Option<Seat>)"));
    arguments.sort();
    assert_eq!(arguments, ["(self.viewer)", "(viewer)"]);

    // So must whatever puts a kit game's steps on the wire.
    let wire = code(Path::new("src/grpc"));
    assert_eq!((wire.matches("shown_to").count(), wire.matches(".shown_to(plan, at.viewer)").count()), (1, 1));
}

#[test]
fn the_subcommands_are_clients_of_the_api_and_nothing_more() {
    let mut imported = imports(&code(Path::new("src/cli")), "crate::");
    imported.retain(|name| !["", "proto", "grpc", "system", "format"].contains(&&**name));
    assert_eq!(imported, [""; 0]);
    assert_eq!(
        code(Path::new("src/cli")).matches("grpc::").count(),
        code(Path::new("src/cli")).matches("grpc::wire::").count()
    );
}
