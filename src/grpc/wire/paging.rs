//! ListGames' pages. A token is the last id of its page, so pages hold still while games come and go.

use prost::Message;

use super::{Encoded, fields, render, status::Invalid};
use crate::{
    engine::Filter,
    proto::{self, ListGamesResponse},
    store::label_terms,
    table::Summary,
};

const DEFAULT_PAGE: usize = 100;
const LARGEST_PAGE: usize = 1_000;
/// Clients refuse a message of over 4 MiB, unless they have been told otherwise.
const LARGEST_REPLY: usize = 4_000_000;
/// Games are found this many at a time, and only their encoding is kept.
const LOT: usize = 128;

/// A page in the making.
pub struct Page {
    pub filter: Filter,
    /// The last id so far.
    pub after: String,
    /// How many more games it may take, and how many bytes in all.
    places: usize,
    most_bytes: usize,
    games: Encoded<ListGamesResponse>,
    /// Once it is complete, whether another follows.
    has_next: Option<bool>,
}

impl Page {
    /// It is kept small enough to be made within `memory`.
    pub fn parse(request: proto::ListGamesRequest, memory: usize) -> Result<Self, Invalid> {
        let player = fields::optional_id("player_id", request.player_id)?;
        let (departed, labels) = (request.include_departed && player.is_some(), fields::labels(&request.labels)?);
        let filter = Filter { player, departed, labels, finished: request.finished };
        let size = match fields::count("page_size", request.page_size)? as usize {
            0 => DEFAULT_PAGE,
            size => size.min(LARGEST_PAGE),
        };
        let after = match request.page_token.as_str() {
            "" => String::new(),
            given => last_id(given).filter(|id| token(&filter, id) == given).ok_or_else(|| {
                Invalid::field(
                    "page_token",
                    "is not one that ListGames gave for these filters; leave it out to start again",
                )
            })?,
        };
        let most_bytes = LARGEST_REPLY.min(memory / 3).min(size * Summary::MOST_BYTES);
        Ok(Self { filter, after, places: size, most_bytes, games: Encoded::default(), has_next: None })
    }

    /// Its encoding is copied once on the way out.
    pub fn bytes_to_make(&self) -> usize {
        2 * (self.most_bytes + self.places.min(LOT) * Summary::MOST_BYTES)
    }

    /// Up to one more than the page holds, to learn whether another follows. `None` once it is complete.
    pub fn games_to_find(&self) -> Option<usize> {
        self.has_next.is_none().then(|| LOT.min(self.places + 1))
    }

    pub fn add(&mut self, found: &[Summary], wanted: usize) {
        for game in found.iter().map(render::summary) {
            if self.places == 0 || self.games.encoded_len() + game.encoded_len() > self.most_bytes {
                self.has_next = Some(true);
                return;
            }
            (self.after, self.places) = (game.game_id.clone(), self.places - 1);
            self.games.append(&ListGamesResponse { games: vec![game], next_page_token: String::new() });
        }
        self.has_next = (found.len() < wanted).then_some(false);
    }

    pub fn finish(mut self) -> Encoded<ListGamesResponse> {
        if self.has_next == Some(true) {
            let next_page_token = token(&self.filter, &self.after);
            self.games.append(&ListGamesResponse { games: Vec::new(), next_page_token });
        }
        self.games
    }
}

/// The id in hexadecimal, and a checksum that ties it to the filter.
fn token(Filter { player, departed, labels, finished }: &Filter, last_id: &str) -> String {
    let mut lines = vec![player.clone().unwrap_or_default(), last_id.into()];
    lines.extend(label_terms(labels));
    lines.extend(finished.map(|finished| finished.to_string()));
    lines.extend(departed.then(|| "departed".into()));
    let checksum = crc32fast::hash(lines.join("\n").as_bytes());
    last_id.bytes().chain(checksum.to_be_bytes()).map(|byte| format!("{byte:02x}")).collect()
}

fn last_id(token: &str) -> Option<String> {
    let digits = token.len().checked_sub(8)?;
    let bytes = (0..digits).step_by(2).map(|at| u8::from_str_radix(token.get(at..at + 2)?, 16).ok());
    String::from_utf8(bytes.collect::<Option<_>>()?).ok().filter(|id| fields::id("", id).is_ok())
}
