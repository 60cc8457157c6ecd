//! The lines of `--token-file`. No message here quotes one, since any word of it may be the secret.

use crate::grpc::{Scope, Token};

const LONGEST_NAME: usize = 64;

/// `TOKEN`, and then `name=NAME` and `scope=full|public` if wanted.
pub fn token(line: &str) -> Result<Token, &'static str> {
    let mut words = line.split_whitespace();
    let secret = words.next().ok_or("is empty")?;
    if !secret.bytes().all(|byte| byte.is_ascii_graphic()) {
        return Err("is not a token: use visible ASCII, with no spaces");
    }
    if is_setting(secret) {
        return Err("has no token before its name or scope");
    }
    let (mut name, mut scope) = (None, None);
    for word in words {
        let is_repeat = match word.split_once('=') {
            Some(("name", value)) if is_name(value) => name.replace(value.into()).is_some(),
            Some(("name", _)) => return Err("has a name that is not 1 to 64 visible ASCII characters"),
            Some(("scope", "full")) => scope.replace(Scope::Full).is_some(),
            Some(("scope", "public")) => scope.replace(Scope::Public).is_some(),
            Some(("scope", _)) => return Err("has a scope that is neither full nor public"),
            _ => return Err("is not a token: only name=NAME and scope=full or scope=public may follow a space"),
        };
        if is_repeat {
            return Err("gives its name or its scope twice");
        }
    }
    Ok(Token { secret: secret.into(), name, scope: scope.unwrap_or(Scope::Full) })
}

/// Whether `word` is `name=…` or `scope=…`. A line begins with one if its token was an unset variable. Anybody could guess it.
fn is_setting(word: &str) -> bool {
    word.split_once('=').is_some_and(|(key, _)| ["name", "scope"].iter().any(|known| key.eq_ignore_ascii_case(known)))
}

fn is_name(text: &str) -> bool {
    (1..=LONGEST_NAME).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_graphic())
}

/// Adds a file's tokens to those that are `known`.
pub fn listed(lines: Vec<String>, mut known: Vec<Token>) -> Result<Vec<Token>, String> {
    let mut listed = lines.iter().zip(1..).filter(|(line, _)| !line.is_empty() && !line.starts_with('#')).peekable();
    listed.peek().ok_or("is empty; list at least one token, one a line")?;
    for (line, number) in listed {
        let token = token(line).map_err(|problem| format!("line {number} {problem}"))?;
        match known.iter().find(|other| other.secret == token.secret) {
            None => known.push(token),
            Some(same) if *same == token => {}
            Some(_) => return Err(format!("line {number} repeats a token with another name or scope")),
        }
    }
    Ok(known)
}
