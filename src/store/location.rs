//! Telling a folder's path from a setting that was meant as something else.

use std::path::Path;

/// Why `name` is plainly no path, if it is not. The reason never quotes it, since it may hold a password.
pub fn objection(name: &str) -> Option<&'static str> {
    let lower = name.to_lowercase();
    let first = name.split(['/', '\\']).next().unwrap_or_default();
    let is_drive = first.len() == 2 && first.ends_with(':');
    // A path that begins with a dot or at the root may have any other sign in it.
    let is_anchored = matches!(first, "" | "." | "..") || is_drive;
    Some(match name {
        "" => "it is empty",
        _ if name.trim() != name || name.contains(char::is_control) => {
            "it has a space or a line break at one end, or a control character"
        }
        _ if name.contains("://") || lower.contains("password=") || !is_anchored && name.contains('=') => {
            "it looks like another kind of connection string"
        }
        _ if ["$(", "${", "{{"].iter().any(|start| name.contains(start)) || name.starts_with(['$', '%', '<']) => {
            "it looks like a variable that was never filled in"
        }
        _ if name.starts_with(['"', '\'']) => "it is in quotes",
        _ if name.starts_with('~') => "it begins with a ~, which only a shell expands",
        _ if WORDS.contains(&&*lower) => "it looks like the name of a kind of store",
        _ if !is_anchored && (first.contains([':', '@']) || name.contains(':') && name.contains('@')) => {
            "it looks like an address with no postgres:// before it"
        }
        _ => return None,
    })
}

const WORDS: [&str; 13] = [
    "memory",
    "mem",
    "in-memory",
    "inmemory",
    ":memory:",
    "postgres",
    "postgresql",
    "sqlite",
    "none",
    "null",
    "nil",
    "undefined",
    "false",
];

/// Release 1 made a folder of any name. One that is there opens as before.
pub fn is_store(name: &str) -> bool {
    !name.is_empty() && Path::new(name).join("games.db").is_file()
}
