//! ListGames' pages. A token is the last id of its page, so pages hold still while games come and go.

use super::{fields, status::Invalid};
use crate::{proto, store::Listing};

const DEFAULT_PAGE: usize = 100;
const LARGEST_PAGE: usize = 1_000;

/// Asks for one game more than the page holds, to learn whether another page follows.
pub fn parse(request: proto::ListGamesRequest) -> Result<Listing, Invalid> {
    let player = fields::optional_id("player_id", request.player_id)?;
    let size = match fields::count("page_size", request.page_size)? as usize {
        0 => DEFAULT_PAGE,
        size => size.min(LARGEST_PAGE),
    };
    let after = match request.page_token.as_str() {
        "" => String::new(),
        given => last_id(given).filter(|id| token(player.as_deref(), id) == given).ok_or_else(|| {
            Invalid::field(
                "page_token",
                "is not one that ListGames gave for this player_id; leave it out to start again",
            )
        })?,
    };
    Ok(Listing { player, after, limit: size + 1 })
}

/// The id in hexadecimal, and a checksum that ties it to the filter.
pub fn token(player: Option<&str>, last_id: &str) -> String {
    let checksum = crc32fast::hash(format!("{}\n{last_id}", player.unwrap_or_default()).as_bytes());
    last_id.bytes().chain(checksum.to_be_bytes()).map(|byte| format!("{byte:02x}")).collect()
}

fn last_id(token: &str) -> Option<String> {
    let digits = token.len().checked_sub(8)?;
    let bytes = (0..digits).step_by(2).map(|at| u8::from_str_radix(token.get(at..at + 2)?, 16).ok());
    String::from_utf8(bytes.collect::<Option<_>>()?).ok().filter(|id| fields::id("", id).is_ok())
}
