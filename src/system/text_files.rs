//! Text and PEM files, as people really save them. No message here quotes a file's contents.

use std::{
    fmt, fs,
    path::{Path, PathBuf},
};

use rustls::{
    RootCertStore,
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
};

/// A file as it was when it was read. It shows as the setting that gave it, and its path.
#[derive(Clone, PartialEq)]
pub struct TextFile {
    setting: &'static str,
    path: PathBuf,
    lines: Result<Vec<String>, String>,
}

impl TextFile {
    pub fn read(setting: &'static str, path: &Path) -> Self {
        Self { setting, path: path.into(), lines: read_lines(path) }
    }

    /// A pipe, such as the shell's `<(…)`, has nothing more to give, and stays as it was.
    pub fn reread(&self) -> Self {
        let is_pipe = fs::metadata(&self.path).is_ok_and(|found| !found.is_file() && !found.is_dir());
        if is_pipe { self.clone() } else { Self::read(self.setting, &self.path) }
    }

    /// Gives `parse` the lines, trimmed. Any error names the setting and the file.
    pub fn parse<T>(&self, parse: impl FnOnce(Vec<String>) -> Result<T, String>) -> Result<T, String> {
        self.parse_with_trailing_spaces(|lines| {
            parse(lines.iter().map(|line| line.trim_end_matches(is_blank).into()).collect())
        })
    }

    /// For a file whose lines end in passwords.
    pub fn parse_with_trailing_spaces<T>(
        &self,
        parse: impl FnOnce(Vec<String>) -> Result<T, String>,
    ) -> Result<T, String> {
        self.lines.clone().and_then(parse).map_err(|problem| format!("{self} {problem}"))
    }
}

impl fmt::Display for TextFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {:?}", self.setting, self.path)
    }
}

/// Files that were joined end to end have a byte-order mark at the start of each.
fn is_blank(c: char) -> bool {
    c.is_whitespace() || c == '\u{feff}'
}

/// A file's lines, without their indents, whatever its line endings and byte-order mark.
fn read_lines(path: &Path) -> Result<Vec<String>, String> {
    let bytes = fs::read(path).map_err(|error| format!("cannot be read: {error}"))?;
    let (text, _, _) = encoding_rs::UTF_8.decode(&bytes);
    Ok(text.replace("\r\n", "\n").split(['\n', '\r']).map(|line| line.trim_start_matches(is_blank).into()).collect())
}

pub fn certificates(lines: Vec<String>) -> Result<Vec<CertificateDer<'static>>, String> {
    let pem = lines.join("\n") + "\n";
    match CertificateDer::pem_slice_iter(pem.as_bytes()).collect::<Result<Vec<_>, _>>() {
        Ok(chain) if chain.is_empty() => Err("holds no PEM certificate (-----BEGIN CERTIFICATE-----)".into()),
        Ok(chain) if chain.iter().all(|each| RootCertStore::empty().add(each.clone()).is_ok()) => Ok(chain),
        _ => Err("holds a certificate that is damaged or cut short".into()),
    }
}

pub fn private_key(lines: Vec<String>) -> Result<PrivateKeyDer<'static>, String> {
    let pem = lines.join("\n") + "\n";
    match PrivateKeyDer::from_pem_slice(pem.as_bytes()) {
        Ok(key) => Ok(key),
        Err(_) if pem.contains("ENCRYPTED") => Err("is encrypted; decrypt it with `openssl pkey`".into()),
        Err(_) => Err("holds no whole PEM private key (-----BEGIN PRIVATE KEY-----)".into()),
    }
}
