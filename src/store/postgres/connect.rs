//! Opening a connection to whichever of the URL's hosts is the primary.

use std::{
    collections::{BTreeSet, HashMap},
    future::poll_fn,
    net::IpAddr,
    path::Path,
    time::Duration,
};

use parking_lot::Mutex;
use tokio::{net::lookup_host, time::timeout};
use tokio_postgres::{
    AsyncMessage, Client, Config, Row, SimpleQueryMessage, Statement,
    config::{SslMode, TargetSessionAttrs},
    types::ToSql,
};
use tokio_postgres_rustls::MakeRustlsConnect;
use tokio_util::task::AbortOnDropHandle;

use super::{
    failure::Failure,
    passwords::{Login, Passwords},
    settings::{Environment, Settings},
    tls::Tls,
};

/// For the whole of a log-in at one address, unless `connect_timeout` says otherwise.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(3);

/// The options that the driver takes as they are.
const DRIVER_OPTIONS: [&str; 12] = [
    "user",
    "dbname",
    "options",
    "application_name",
    "connect_timeout",
    "tcp_user_timeout",
    "keepalives",
    "keepalives_idle",
    "keepalives_interval",
    "keepalives_retries",
    "channel_binding",
    "sslnegotiation",
];

pub struct Connector {
    hosts: Vec<Host>,
    /// The host that last answered, and at which of its addresses. They are tried first.
    preferred: Mutex<(usize, Option<IpAddr>)>,
    passwords: Passwords,
    tls: Tls,
}

struct Host {
    config: Config,
    /// A Unix socket, over which libpq uses no TLS whatever `sslmode` says.
    local: bool,
    /// Unless it is local, or was given with its address.
    to_look_up: Option<(String, u16)>,
    login: Login,
}

impl Host {
    fn patience(&self) -> Duration {
        self.config.get_connect_timeout().copied().unwrap_or(CONNECT_TIMEOUT)
    }

    /// The driver would try a name's addresses itself, but a silent one would use up the time of them all.
    async fn addresses(&self) -> Result<Vec<Option<IpAddr>>, Failure> {
        let Some((name, port)) = &self.to_look_up else { return Ok(vec![None]) };
        let found = timeout(self.patience(), lookup_host((&name[..], *port))).await?;
        let found = found.map_err(|error| Failure::Other(format!("its name cannot be looked up: {error}")))?;
        Ok(found.map(|address| Some(address.ip())).collect())
    }
}

pub struct Connection {
    pub client: Client,
    /// Ends when the connection closes.
    pub driver: AbortOnDropHandle<()>,
    statements: HashMap<&'static str, Statement>,
    tls: MakeRustlsConnect,
}

impl Connector {
    pub fn new(url: &str, environment: Environment<'_>) -> Result<Self, String> {
        let mut settings = Settings::read(url, environment)?;
        let (tls, passwords) = (Tls::take_from(&mut settings)?, Passwords::take_from(&mut settings));
        let hosts = hosts(&driver_config(&mut settings)?, &mut settings)?;
        settings.take_one_of("gssencmode", &["disable", "prefer"])?;
        settings.take_one_of("target_session_attrs", &["any", "read-write", "primary"])?;
        settings.take_one_of("client_encoding", &["UTF8", "utf8", "UTF-8", "utf-8", "auto"])?;
        // Only one host is the primary, so the order in which they are tried is of no account.
        settings.take_one_of("load_balance_hosts", &["disable", "random"])?;
        settings.refuse_the_rest()?;
        Ok(Self { hosts, preferred: Mutex::default(), passwords, tls })
    }

    /// `notified` is given the payload of each notification.
    pub async fn connect(&self, notified: impl Fn(&str) + Clone + Send + 'static) -> Result<Connection, Failure> {
        let ((first, favourite), mut failures) = (*self.preferred.lock(), Vec::new());
        for nth in (0..self.hosts.len()).map(|step| (first + step) % self.hosts.len()) {
            match self.try_host(&self.hosts[nth], favourite, notified.clone()).await {
                Ok((connection, address)) => {
                    *self.preferred.lock() = (nth, address);
                    return Ok(connection);
                }
                Err(failure) if self.hosts.len() == 1 => return Err(failure),
                Err(failure) => failures.push(format!("host {}: {failure}", nth + 1)),
            }
        }
        Err(Failure::Other(failures.join("; ")))
    }

    /// Tries each of a host's addresses, the `favourite` first.
    async fn try_host(
        &self,
        host: &Host,
        favourite: Option<IpAddr>,
        notified: impl Fn(&str) + Clone + Send + 'static,
    ) -> Result<(Connection, Option<IpAddr>), Failure> {
        let (mut addresses, password) = (host.addresses().await?, self.passwords.find(&host.login).await);
        addresses.sort_by_key(|&address| address != favourite);
        let mut causes = Vec::new();
        for address in addresses {
            let mut config = host.config.clone();
            if let Some(address) = address {
                config.hostaddr(address);
            }
            if let Ok(Some(password)) = &password {
                config.password(password);
            }
            let attempt = timeout(host.patience(), self.log_in(config, host.local, notified.clone()));
            match attempt.await.unwrap_or(Err(Failure::NoAnswer)) {
                Ok(connection) => return Ok((connection, address)),
                Err(failure) => causes.push(failure),
            }
        }
        match (causes.pop(), password.err()) {
            (Some(only), None) if causes.is_empty() => Err(only),
            (last, no_password) => {
                let causes = causes.iter().chain(&last).map(Failure::to_string).chain(no_password);
                Err(Failure::Other(Vec::from_iter(causes).join("; ")))
            }
        }
    }

    async fn log_in(
        &self,
        mut config: Config,
        local: bool,
        notified: impl Fn(&str) + Send + 'static,
    ) -> Result<Connection, Failure> {
        let (tls, mut first_failure) = (self.tls.connector().await, None);
        for &mode in if local { &[SslMode::Disable] } else { self.tls.modes } {
            match config.ssl_mode(mode).connect(tls.clone()).await {
                Ok((client, mut connection)) => {
                    let driver = AbortOnDropHandle::new(tokio::spawn(async move {
                        while let Some(Ok(message)) = poll_fn(|context| connection.poll_message(context)).await {
                            if let AsyncMessage::Notification(notification) = message {
                                notified(notification.payload());
                            }
                        }
                    }));
                    return Ok(Connection { client, driver, statements: HashMap::new(), tls });
                }
                Err(error) => first_failure = first_failure.or(Some(error)),
            }
        }
        Err(first_failure.map_or(Failure::NoAnswer, Failure::Driver))
    }

    /// Refuses a pooler that lends out its server's sessions by the transaction. It is found out, before
    /// anything has been set, by giving two connections one process, or one connection several.
    pub async fn check_sessions_are_own(&self, one: &Connection) -> Result<(), Failure> {
        let other = self.connect(|_| {}).await?;
        let (mut processes, connections) = ([BTreeSet::new(), BTreeSet::new()], [one, &other]);
        // The order is uneven, since a pooler that lends its sessions in rotation would pass an even one.
        for nth in [0, 0, 1, 1, 0, 1, 1, 0] {
            let rows = connections[nth].client.simple_query("SELECT pg_backend_pid()").await?;
            processes[nth].extend(rows.iter().filter_map(|message| match message {
                SimpleQueryMessage::Row(row) => row.get(0).map(String::from),
                _ => None,
            }));
        }
        if processes.iter().all(|own| own.len() == 1) && processes[0] != processes[1] {
            return Ok(());
        }
        Err(Failure::Other(
            "it is behind a pooler in transaction mode, such as PgBouncer's; connect directly, or use pool_mode = session".into(),
        ))
    }
}

impl Connection {
    pub async fn query(&mut self, sql: &'static str, parameters: &[&(dyn ToSql + Sync)]) -> Result<Vec<Row>, Failure> {
        if !self.statements.contains_key(sql) {
            self.statements.insert(sql, self.client.prepare(sql).await?);
        }
        Ok(self.client.query(&self.statements[sql], parameters).await?)
    }

    /// For a statement that has not answered. A commit that waits for a standby heeds neither its
    /// timeout nor a closed socket, and would keep its place among the database's connections for good.
    pub async fn cancel(&self) {
        timeout(CONNECT_TIMEOUT, self.client.cancel_token().cancel_query(self.tls.clone())).await.ok();
    }
}

fn driver_config(settings: &mut Settings) -> Result<Config, String> {
    let fallback_name = settings.take("fallback_application_name");
    let mut options = String::new();
    for name in DRIVER_OPTIONS {
        let value = settings
            .take(name)
            .or_else(|| (name == "keepalives_retries").then(|| settings.take("keepalives_count"))?);
        if let Some(value) = value {
            options += &format!("{name}='{}' ", value.replace('\\', r"\\").replace('\'', r"\'"));
            options.parse::<Config>().map_err(|_| format!("has a value of {name} that cannot be used"))?;
        }
    }
    let mut config: Config = options.parse().map_err(|_| "has options that cannot be used together")?;
    if config.get_application_name().is_none() {
        config.application_name(fallback_name.as_deref().unwrap_or("croupier"));
    }
    // The engine writes, so it needs the primary whatever `target_session_attrs` says.
    config.target_session_attrs(TargetSessionAttrs::ReadWrite);
    Ok(config)
}

/// `host`, `hostaddr` and `port` are lists, read side by side. One port serves for all.
fn hosts(shared: &Config, settings: &mut Settings) -> Result<Vec<Host>, String> {
    let mut list = |name| settings.take(name).map_or_else(Vec::new, |list| list.split(',').map(String::from).collect());
    let (names, addresses, ports) = (list("host"), list("hostaddr"), list("port"));
    let count = names.len().max(addresses.len()).max(1);
    if [names.len(), addresses.len()].iter().any(|&given| given != 0 && given != count)
        || ports.len() > 1 && ports.len() != count
    {
        return Err("has lists of host, hostaddr and port that differ in length".into());
    }
    let socket_folder = if Path::new("/var/run/postgresql").is_dir() { "/var/run/postgresql" } else { "/tmp" };
    let host = |nth: usize| {
        let given = |list: &[String]| list.get(nth).or(list.first()).filter(|item| !item.is_empty()).cloned();
        let name = given(&names).or(given(&addresses)).unwrap_or(socket_folder.into());
        let port = given(&ports).map_or(Ok(5432), |port| port.parse()).map_err(|_| "has a port that cannot be read")?;
        let mut config = shared.clone();
        config.host(&name).port(port);
        if let Some(address) = given(&addresses) {
            config.hostaddr(address.parse().map_err(|_| "has a hostaddr that cannot be read")?);
        }
        let (user, local) =
            (shared.get_user().unwrap_or(&settings.login), name.starts_with('/') && addresses.is_empty());
        // As in libpq, only the usual socket goes by the name `localhost` in a password file.
        let known_as = if name == socket_folder { "localhost" } else { &name };
        let login = [known_as, &port.to_string(), shared.get_dbname().unwrap_or(user), user].map(String::from);
        let to_look_up = (!local && given(&addresses).is_none()).then_some((name, port));
        Ok(Host { config, local, to_look_up, login })
    };
    (0..count).map(host).collect()
}
