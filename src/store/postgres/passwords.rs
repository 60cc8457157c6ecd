//! Where a connection's password comes from. A file is read for each connection, so that it can be rotated.

use std::path::{Path, PathBuf};

use super::settings::Settings;
use crate::system::text_files::TextFile;

/// A host, a port, a database and a user.
pub type Login = [String; 4];

#[derive(Clone)]
pub enum Passwords {
    Given(Vec<u8>),
    /// As it was at start-up, which is all that a pipe will give.
    File(PathBuf, TextFile),
    None,
}

impl Passwords {
    pub fn take_from(settings: &mut Settings) -> Self {
        let file = settings.take("passfile").map(PathBuf::from).or_else(|| settings.home_file(".pgpass"));
        let read = |path: PathBuf| Self::File(path.clone(), TextFile::read("passfile", &path));
        settings.take_bytes("password").map(Self::Given).or_else(|| file.map(read)).unwrap_or(Self::None)
    }

    /// An error says why the file gave none. The server may not ask for one.
    pub async fn find(&self, login: &Login) -> Result<Option<Vec<u8>>, String> {
        match self.clone() {
            Self::Given(password) => Ok(Some(password)),
            Self::File(path, file) => {
                let login = login.clone();
                let found = tokio::task::spawn_blocking(move || look_up(&path, &file.reread(), &login)).await;
                found.map_err(|error| error.to_string())?.map(|password| Some(password.into()))
            }
            Self::None => Ok(None),
        }
    }
}

fn look_up(path: &Path, file: &TextFile, login: &Login) -> Result<String, String> {
    file.parse_with_trailing_spaces(|lines| {
        if !is_private(path) {
            return Err("is not used, since others can read it; give it the mode 0600".into());
        }
        let lines = lines.iter().filter(|line| !line.starts_with('#')).filter_map(|line| fields(line));
        let mut matching =
            lines.filter(|line| line.iter().zip(login).all(|(field, wanted)| field == "*" || field == wanted));
        let [.., password] = matching.next().ok_or("has no line for this host, port, database and user")?;
        Ok(password)
    })
}

/// As for libpq's keys, a file of root's may be read by its group. Kubernetes mounts a secret so.
#[cfg(unix)]
fn is_private(path: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    path.metadata().is_ok_and(|file| file.mode() & if file.uid() == 0 { 0o037 } else { 0o077 } == 0)
}

#[cfg(not(unix))]
fn is_private(_: &Path) -> bool {
    true
}

/// `host:port:database:user:password`, in which a backslash escapes the next character.
fn fields(line: &str) -> Option<[String; 5]> {
    let (mut fields, mut characters) = (vec![String::new()], line.chars());
    while let Some(character) = characters.next() {
        match character {
            ':' => fields.push(String::new()),
            '\\' => fields.last_mut()?.push(characters.next().unwrap_or('\\')),
            _ => fields.last_mut()?.push(character),
        }
    }
    fields.truncate(5);
    fields.try_into().ok()
}
