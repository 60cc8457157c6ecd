//! ListGames' pages. A token is the last id of its page, so pages hold still while games come and go.

use prost::Message;

use super::{fields, render, status::Invalid};
use crate::{engine::Filter, proto, store::label_terms, table::Summary};

const DEFAULT_PAGE: usize = 100;
const LARGEST_PAGE: usize = 1_000;
/// Clients refuse a message of over 4 MiB, unless they have been told otherwise.
const LARGEST_REPLY: usize = 4_000_000;

pub struct Page {
    pub filter: Filter,
    pub after: String,
    size: usize,
}

impl Page {
    pub fn parse(request: proto::ListGamesRequest) -> Result<Self, Invalid> {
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
        Ok(Self { filter, after, size })
    }

    /// One game more than the page holds, to learn whether another page follows.
    pub fn games_to_find(&self) -> usize {
        self.size + 1
    }

    pub fn reply(&self, found: &[Summary]) -> proto::ListGamesResponse {
        let mut bytes = 0;
        let fits = |game: &proto::GameSummary| {
            bytes += game.encoded_len();
            bytes <= LARGEST_REPLY
        };
        let games: Vec<_> = found.iter().take(self.size).map(render::summary).take_while(fits).collect();
        let token = games.last().filter(|_| games.len() < found.len()).map(|last| token(&self.filter, &last.game_id));
        proto::ListGamesResponse { games, next_page_token: token.unwrap_or_default() }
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
