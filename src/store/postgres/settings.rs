//! The store's URL and the `PG` variables, read as libpq reads them. No message quotes a value, which may be a password.

use std::{collections::BTreeMap, path::PathBuf};

use percent_encoding::percent_decode_str;

/// Looks up an environment variable.
pub type Environment<'a> = &'a (dyn Fn(&str) -> Option<String> + Sync);

const VARIABLES: [(&str, &str); 27] = [
    ("PGHOST", "host"),
    ("PGHOSTADDR", "hostaddr"),
    ("PGPORT", "port"),
    ("PGDATABASE", "dbname"),
    ("PGUSER", "user"),
    ("PGPASSWORD", "password"),
    ("PGPASSFILE", "passfile"),
    ("PGOPTIONS", "options"),
    ("PGAPPNAME", "application_name"),
    ("PGCONNECT_TIMEOUT", "connect_timeout"),
    ("PGTARGETSESSIONATTRS", "target_session_attrs"),
    ("PGLOADBALANCEHOSTS", "load_balance_hosts"),
    ("PGCHANNELBINDING", "channel_binding"),
    ("PGGSSENCMODE", "gssencmode"),
    ("PGSSLMODE", "sslmode"),
    ("PGREQUIRESSL", "requiressl"),
    ("PGSSLNEGOTIATION", "sslnegotiation"),
    ("PGSSLROOTCERT", "sslrootcert"),
    ("PGSSLCERT", "sslcert"),
    ("PGSSLKEY", "sslkey"),
    ("PGSSLMINPROTOCOLVERSION", "ssl_min_protocol_version"),
    // These are not supported, and to pass over one would give less than was asked for.
    ("PGSSLCERTMODE", "sslcertmode"),
    ("PGSSLCRL", "sslcrl"),
    ("PGSSLCRLDIR", "sslcrldir"),
    ("PGREQUIREAUTH", "require_auth"),
    ("PGREQUIREPEER", "requirepeer"),
    ("PGSERVICE", "service"),
];

const UNREADABLE: &str = "has a URL that cannot be read; write postgres://USER:PASSWORD@HOST:PORT/DATABASE?OPTION=VALUE, \
                          with special characters percent-encoded";

/// Each option is taken out as it is used, so that those left over can be refused.
pub struct Settings {
    options: BTreeMap<String, Vec<u8>>,
    home: Option<PathBuf>,
    /// Whose line of the password file is used if no `user` is given.
    pub login: String,
}

impl Settings {
    /// What the URL says comes before the environment.
    pub fn read(url: &str, environment: Environment<'_>) -> Result<Self, String> {
        let from_variables =
            VARIABLES.iter().filter_map(|&(variable, name)| Some((name.into(), environment(variable)?.into())));
        let mut settings = Self {
            options: from_variables.collect(),
            home: environment("HOME").map(PathBuf::from),
            login: environment("USER").unwrap_or_default(),
        };
        settings.read_url(url.split_once("://").map_or("", |(_, rest)| rest)).ok_or(UNREADABLE)?;
        settings.options.retain(|_, value| !value.is_empty());
        Ok(settings)
    }

    fn set(&mut self, name: &str, encoded: &str) {
        if !encoded.is_empty() {
            self.options.insert(name.into(), percent_decode_str(encoded).collect());
        }
    }

    fn read_url(&mut self, mut rest: &str) -> Option<()> {
        // An `@` after both a `/` and a `?` is in an option's value.
        if let Some((login, after)) =
            rest.split_once('@').filter(|(login, _)| !(login.contains('/') && login.contains('?')))
        {
            let (user, password) = login.split_once(':').unwrap_or((login, ""));
            self.set("user", user);
            self.set("password", password);
            rest = after;
        }
        let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
        let (addresses, database) = rest.split_once('/').unwrap_or((rest, ""));
        let (hosts, ports): (Vec<_>, Vec<_>) = addresses.split(',').map(host_and_port).collect::<Option<_>>()?;
        self.set("host", &hosts.join(","));
        if ports.iter().any(|port| !port.is_empty()) {
            self.set("port", &ports.join(","));
        }
        self.set("dbname", database);
        for option in query.split('&').filter(|option| !option.is_empty()) {
            let (name, value) = option.split_once('=')?;
            // Anything else may be part of a password, which must not be named in a refusal.
            name.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_').then(|| self.set(name, value))?;
        }
        Some(())
    }

    pub fn is(&self, name: &str, value: &str) -> bool {
        self.options.get(name).is_some_and(|given| given == value.as_bytes())
    }

    pub fn take_bytes(&mut self, name: &str) -> Option<Vec<u8>> {
        self.options.remove(name)
    }

    pub fn take(&mut self, name: &str) -> Option<String> {
        self.take_bytes(name).map(|value| String::from_utf8_lossy(&value).into())
    }

    /// Takes an option that may have only one of these values.
    pub fn take_one_of(&mut self, name: &str, values: &[&'static str]) -> Result<Option<&'static str>, String> {
        let known = |given: String| values.iter().copied().find(|&value| value == given);
        let refusal = || format!("has an unknown {name}, or one that is not supported; use {}", values.join(", "));
        self.take(name).map(|given| known(given).ok_or_else(refusal)).transpose()
    }

    /// A file under the home folder, if it is there.
    pub fn home_file(&self, name: &str) -> Option<PathBuf> {
        self.home.as_ref().map(|home| home.join(name)).filter(|path| path.is_file())
    }

    pub fn refuse_the_rest(self) -> Result<(), String> {
        let Some(name) = self.options.keys().next() else { return Ok(()) };
        let variable =
            VARIABLES.iter().find(|(_, option)| option == name).map(|(variable, _)| format!(" ({variable})"));
        Err(format!(
            "has the option {name}{}, which is not supported; docs/stores.md lists those that are",
            variable.unwrap_or_default()
        ))
    }
}

fn host_and_port(address: &str) -> Option<(&str, &str)> {
    let (host, port) = match address.strip_prefix('[') {
        Some(bracketed) => bracketed.split_once("]:").or_else(|| Some((bracketed.strip_suffix(']')?, "")))?,
        None => address.split_once(':').unwrap_or((address, "")),
    };
    (port.bytes().all(|digit| digit.is_ascii_digit()) && !host.contains('@')).then_some((host, port))
}
