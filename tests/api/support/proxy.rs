//! A network between a replica and PostgreSQL, which can be watched and made to fail.

use std::sync::{Arc, Mutex};

use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{
        TcpListener, TcpStream,
        tcp::{OwnedReadHalf, OwnedWriteHalf},
    },
    sync::watch,
};

use super::*;

#[derive(Default)]
pub struct Faults {
    /// Nothing passes, either way, and nothing is closed.
    pub frozen: bool,
    /// New connections are closed at once.
    pub refusing: bool,
    /// It freezes once the replica has sent this.
    pub freeze_after: Option<&'static str>,
    /// The next connection on which the database sends this is cut, before the replica gets it.
    pub cut_at: Option<&'static [u8]>,
}

#[derive(Clone)]
pub struct Proxy {
    pub address: String,
    /// For `--store`.
    pub store: String,
    faults: watch::Sender<Faults>,
    sent: Arc<Mutex<Vec<u8>>>,
}

impl Proxy {
    pub async fn to(place: &Place) -> Self {
        Self::at("127.0.0.1:0", place).await
    }

    pub async fn at(address: &str, place: &Place) -> Self {
        let listener = TcpListener::bind(address).await.unwrap();
        let (address, server) = (listener.local_addr().unwrap().to_string(), place.server().to_owned());
        let store = place.store.replace(&server, &address) + "?sslmode=disable";
        let proxy = Self { address, store, faults: watch::Sender::default(), sent: Arc::default() };
        let this = proxy.clone();
        tokio::spawn(async move {
            while let Ok((near, _)) = listener.accept().await {
                if !this.faults.borrow().refusing {
                    let (near, far) = (near.into_split(), TcpStream::connect(&server).await.unwrap().into_split());
                    tokio::spawn(this.clone().forward(near.0, far.1, true));
                    tokio::spawn(this.clone().forward(far.0, near.1, false));
                }
            }
        });
        proxy
    }

    pub fn set(&self, faults: Faults) {
        self.faults.send_replace(faults);
    }

    pub fn is_frozen(&self) -> bool {
        self.faults.borrow().frozen
    }

    /// How often replicas have sent `text` since this was last asked.
    pub fn count_sent(&self, text: &str) -> usize {
        String::from_utf8_lossy(&std::mem::take(&mut *self.sent.lock().unwrap())).matches(text).count()
    }

    async fn forward(self, mut from: OwnedReadHalf, mut to: OwnedWriteHalf, from_replica: bool) {
        let mut buffer = vec![0; 65_536];
        while let Ok(length @ 1..) = from.read(&mut buffer).await {
            self.faults.subscribe().wait_for(|faults| !faults.frozen).await.unwrap();
            let bytes = &buffer[..length];
            let holds = |part: &[u8]| bytes.windows(part.len()).any(|window| window == part);
            let mut cut = false;
            self.faults.send_modify(|faults| match from_replica {
                true => faults.frozen |= faults.freeze_after.is_some_and(|text| holds(text.as_bytes())),
                false => cut = faults.cut_at.take_if(|part| holds(part)).is_some(),
            });
            self.sent.lock().unwrap().extend(bytes.iter().filter(|_| from_replica));
            if cut || to.write_all(bytes).await.is_err() {
                break;
            }
        }
    }
}
