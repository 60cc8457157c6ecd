//! HTTP/2 written by hand, for what no well-behaved client would do.

use std::net::SocketAddr;

use prost::Message;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt, BufReader},
    net::TcpStream,
};

pub const DATA: u8 = 0;
pub const HEADERS: u8 = 1;
pub const RESET: u8 = 3;
const SETTINGS: u8 = 4;
const PING: u8 = 6;
const WINDOW_UPDATE: u8 = 8;

pub fn frame(kind: u8, flags: u8, stream: u32, payload: &[u8]) -> Vec<u8> {
    [&(payload.len() as u32).to_be_bytes()[1..], &[kind, flags], &stream.to_be_bytes(), payload].concat()
}

/// The headers of the `nth` call on a connection.
pub fn call_headers(nth: u32, method: &str) -> Vec<u8> {
    let path = format!("/croupier.v1.GameEngine/{method}");
    frame(HEADERS, 4, 2 * nth + 1, &[&[0x83, 0x86, 0x04, path.len() as u8], path.as_bytes()].concat())
}

/// Its one request, which ends the client's side.
pub fn call_request(nth: u32, request: &impl Message) -> Vec<u8> {
    frame(
        DATA,
        1,
        2 * nth + 1,
        &[&[0], &(request.encoded_len() as u32).to_be_bytes()[..], &request.encode_to_vec()].concat(),
    )
}

pub struct RawConnection(BufReader<TcpStream>);

impl RawConnection {
    /// It tells the server that each stream may send `window` bytes.
    pub async fn open(address: SocketAddr, window: u32) -> Self {
        let mut connection = Self(BufReader::new(TcpStream::connect(address).await.unwrap()));
        let settings = frame(SETTINGS, 0, 0, &[&[0, 4], &window.to_be_bytes()[..]].concat());
        let widen = frame(WINDOW_UPDATE, 0, 0, &(1_u32 << 30).to_be_bytes());
        connection.send(&[&b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"[..], &settings, &widen].concat()).await;
        connection
    }

    /// Until then, the connection's window and each stream's are only 64 KB.
    pub async fn accept_settings(&mut self) {
        for kind in [SETTINGS, WINDOW_UPDATE] {
            while self.receive().await.expect("the server's settings").0 != kind {}
        }
        self.send(&frame(SETTINGS, 1, 0, &[])).await;
    }

    pub async fn send(&mut self, bytes: &[u8]) {
        self.0.write_all(bytes).await.unwrap();
    }

    /// The next frame's kind and payload; `None` once the connection has closed.
    pub async fn receive(&mut self) -> Option<(u8, Vec<u8>)> {
        let mut head = [0; 9];
        self.0.read_exact(&mut head).await.ok()?;
        let mut payload = vec![0; u32::from_be_bytes([0, head[0], head[1], head[2]]) as usize];
        self.0.read_exact(&mut payload).await.ok()?;
        if head[3] == PING && head[4] == 0 {
            self.send(&frame(PING, 1, 0, &payload)).await;
        }
        Some((head[3], payload))
    }

    /// Waits for the headers of `count` replies, none of them refused by the transport.
    pub async fn replies(&mut self, mut count: u32) {
        while count > 0 {
            let (kind, payload) = self.receive().await.expect("the connection has closed");
            assert!(kind != RESET || payload == [0; 4], "{payload:?}");
            count -= u32::from(kind == HEADERS);
        }
    }

    /// Whether a frame of this kind comes before the answer to a ping.
    pub async fn has_been_sent(&mut self, wanted: u8) -> bool {
        self.send(&frame(PING, 0, 0, b"anything")).await;
        loop {
            match self.receive().await.expect("the connection has closed") {
                (kind, _) if kind == wanted => return true,
                (PING, payload) if payload == b"anything" => return false,
                _ => {}
            }
        }
    }

    pub async fn is_open(&mut self) -> bool {
        self.0.write_all(&frame(PING, 0, 0, b"alive???")).await.ok();
        while let Some((kind, payload)) = self.receive().await {
            if kind == PING && payload == b"alive???" {
                return true;
            }
        }
        false
    }
}
