//! Requests in: each becomes a domain value, or an error that names the field.

use std::sync::Arc;

use aws_lc_rs::hmac;
use prost::Message;
use tonic::Status;

use super::{cards, cursor, fields, games, status::Invalid, timing};
use crate::{
    cards::{Card, Key, same_cards, sha256},
    engine::{Error, Expected, Import, Request},
    format::Export,
    games::{FaceDown, Game, MOST_POINTS, Move, Skill, hokm, kit::Registry},
    proto,
    store::ResultCursor,
    table::{Actor, Clocks, Command, Cut, Player, Receipt, Setup},
};

/// A request for a change to a game that exists.
pub trait ChangeRequest: Message + Sized {
    const METHOD: &str;

    /// Its `game_id`, `request_id` and `expected_version`.
    fn envelope(&self) -> (&str, &str, Option<i32>);

    /// Only a move has one.
    fn expected_turn(&self) -> Option<i32> {
        None
    }

    fn command(&self) -> Result<Command, Invalid>;

    /// The bytes that its receipt is a digest of.
    fn content(&self) -> Vec<u8> {
        self.encode_to_vec()
    }

    fn parse(&self) -> Result<(&str, Request), Invalid> {
        let (game_id, request_id, expected_version) = self.envelope();
        fields::id("game_id", game_id)?;
        fields::text("request_id", request_id)?;
        let expected = Expected {
            version: fields::version("expected_version", expected_version)?,
            turn: fields::version("expected_turn", self.expected_turn())?,
        };
        let (command, receipt) = (self.command()?, receipt(Self::METHOD, request_id, || self.content()));
        let actor =
            if matches!(command, Command::Move { .. } | Command::Say { .. }) { Actor::Player } else { Actor::Gateway };
        Ok((game_id, Request { command, actor, receipt, expected }))
    }
}

macro_rules! change_request {
    ($method:literal, $type:ident $(with $turn:ident)?, |$request:ident| $command:expr) => {
        impl ChangeRequest for proto::$type {
            const METHOD: &str = $method;

            fn envelope(&self) -> (&str, &str, Option<i32>) {
                (&self.game_id, &self.request_id, self.expected_version)
            }

            $(fn expected_turn(&self) -> Option<i32> {
                self.$turn
            })?

            fn command(&self) -> Result<Command, Invalid> {
                let $request = self;
                Ok($command)
            }
        }
    };
}

change_request!("DealFirstBatch", DealFirstBatchRequest, |request| Command::Deal { redeal: request.redeal });
change_request!("CutDeck", CutDeckRequest, |request| cut(request)?);
change_request!("SelectTrump", SelectTrumpRequest with expected_turn, |request| Command::Move {
    player: player_id(&request.player_id)?,
    play: Move::Hokm(hokm::Move::SelectTrump(hokm::Trump::Suit(cards::parse_suit("suit", request.suit)?))),
});
change_request!("StartNextRound", StartNextRoundRequest, |request| Command::NextRound {
    abandon: request.abandon_round
});
change_request!("RemovePlayer", RemovePlayerRequest, |request| Command::Remove {
    player: player_id(&request.player_id)?
});
change_request!("ReplacePlayer", ReplacePlayerRequest, |request| Command::Replace {
    player: player_id(&request.player_id)?,
    successor: successor(request)?,
});
change_request!("AddPlayer", AddPlayerRequest, |request| Command::Add {
    player: joiner(request)?,
    score: fields::number("score", request.score, -MOST_POINTS..=MOST_POINTS)?,
});
change_request!("Resign", ResignRequest, |request| Command::Resign { player: player_id(&request.player_id)? });
change_request!("EndGame", EndGameRequest, |request| Command::Declare { winners: winner_ids(&request.winner_ids)? });
change_request!("PauseGame", PauseGameRequest, |_request| Command::Pause);
change_request!("ResumeGame", ResumeGameRequest, |_request| Command::Resume);

impl ChangeRequest for proto::MakeMoveRequest {
    const METHOD: &str = "MakeMove";

    fn envelope(&self) -> (&str, &str, Option<i32>) {
        (&self.game_id, &self.request_id, self.expected_version)
    }

    fn expected_turn(&self) -> Option<i32> {
        self.expected_turn
    }

    fn command(&self) -> Result<Command, Invalid> {
        let player = player_id(&self.player_id)?;
        match &self.r#move {
            Some(proto::Move { game: Some(proto::r#move::Game::Text(text)) }) => {
                Ok(Command::Say { player, text: words(text)? })
            }
            play => Ok(Command::Move { player, play: games::parse_move(play.as_ref())? }),
        }
    }

    /// A capture is the same move in any order, so its cards are digested by suit and then by rank.
    fn content(&self) -> Vec<u8> {
        let Some(proto::Move { game: Some(proto::r#move::Game::Pasur(play)) }) = &self.r#move else {
            return self.encode_to_vec();
        };
        let mut play = play.clone();
        play.captured.sort_unstable_by_key(|card| (card.suit, card.rank));
        let r#move = Some(proto::Move { game: Some(proto::r#move::Game::Pasur(play)) });
        Self { r#move, ..self.clone() }.encode_to_vec()
    }
}

/// Receipts are stored, so how they are made can never change.
fn receipt(method: &str, request_id: &str, content: impl FnOnce() -> Vec<u8>) -> Option<Receipt> {
    fn digest<const N: usize>(parts: &[&[u8]]) -> [u8; N] {
        let whole = sha256(parts);
        std::array::from_fn(|index| whole[index])
    }
    (!request_id.is_empty()).then(|| Receipt {
        request: digest(&[request_id.as_bytes()]),
        content: digest(&[method.as_bytes(), &content()]),
    })
}

fn words(text: &str) -> Result<String, Invalid> {
    /// Room for the longest move of a kit game.
    const LONGEST: usize = 1_024;
    match text.len() {
        _ if text.trim().is_empty() => {
            Err(Invalid::field("move.text", "is empty; give a move in words, such as \"play AH\""))
        }
        ..=LONGEST => Ok(text.into()),
        length => Err(Invalid::field("move.text", format!("is {length} bytes long; the most is {LONGEST}"))),
    }
}

fn player_id(id: &str) -> Result<String, Invalid> {
    fields::id("player_id", id).map(|()| id.into())
}

fn cut(request: &proto::CutDeckRequest) -> Result<Command, Invalid> {
    const LONGEST: usize = Cut::LONGEST;
    let (player, length) = (player_id(&request.player_id)?, request.cut.len());
    if !(1..=LONGEST).contains(&length) {
        return Err(Invalid::field("cut", format!("has {length} bytes; it must have 1 to {LONGEST}")));
    }
    if request.commitment.is_empty() {
        return Err(Invalid::field("commitment", "is required; a game with verifiable_deals has it in deal_proof"));
    }
    Ok(Command::Cut { player, bytes: request.cut.clone(), commitment: request.commitment.clone() })
}

fn player(player: &proto::Player) -> Result<Player, Invalid> {
    fields::id("id", &player.id)?;
    fields::text("name", &player.name)?;
    let bot = match fields::choice("bot", player.bot)? {
        proto::Bot::Unspecified => None,
        proto::Bot::Easy => Some(Skill::Easy),
        proto::Bot::Normal => Some(Skill::Normal),
        proto::Bot::Strong => Some(Skill::Strong),
    };
    Ok(Player { id: player.id.as_str().into(), name: player.name.as_str().into(), bot })
}

fn newcomer(newcomer: &proto::Player) -> Result<Player, Invalid> {
    fields::new_id("id", &newcomer.id)?;
    player(newcomer)
}

fn successor(request: &proto::ReplacePlayerRequest) -> Result<Player, Invalid> {
    let successor = request.successor.as_ref().ok_or_else(|| Invalid::field("successor", "is required"))?;
    // A bot of the engine's own may be given another name or skill.
    let same_bot = successor.id == request.player_id && successor.bot != 0;
    if same_bot { player(successor) } else { newcomer(successor) }.map_err(|invalid| invalid.within("successor"))
}

fn joiner(request: &proto::AddPlayerRequest) -> Result<Player, Invalid> {
    let player = request.player.as_ref().ok_or_else(|| Invalid::field("player", "is required"))?;
    newcomer(player).map_err(|invalid| invalid.within("player"))
}

fn winner_ids(ids: &[String]) -> Result<Vec<String>, Invalid> {
    let checked = |(nth, id): (usize, &String)| fields::id(&format!("winner_ids[{nth}]"), id).map(|()| id.clone());
    ids.iter().enumerate().map(checked).collect()
}

pub fn after_cursor(text: &str) -> Result<Option<ResultCursor>, Invalid> {
    let problem =
        || Invalid::field("after_cursor", "is not one that WatchResults gave; leave it out to start from the oldest");
    (!text.is_empty()).then(|| cursor::parse(text).ok_or_else(problem)).transpose()
}

/// `secret` is the store's.
pub fn start_game(
    request: &proto::StartGameRequest,
    secret: &[u8],
    games: &Registry,
) -> Result<(Setup, Option<Receipt>), Status> {
    fields::text("request_id", &request.request_id)?;
    let receipt = receipt("StartGame", &request.request_id, || request.encode_to_vec());
    let id = match request.game_id.as_str() {
        "" => invent_game_id(&request.request_id, secret),
        id => fields::new_id("game_id", id).map(|()| id.into())?,
    };
    let options = games::parse_rules(request, games)?;
    let game = Game::new(&options, request.players.len());
    let (clocks, seed) = (timing::clocks(request)?, seed(request)?);
    let setup = Setup {
        id,
        players: players(&request.players, &game)?,
        options,
        draw_for_dealer: fields::choice::<proto::FirstDealer>("first_dealer", request.first_dealer)?
            == proto::FirstDealer::Draw,
        starting_scores: starting_scores(request, &game)?,
        is_seeded: seed.is_some(),
        fixed_deal: seed.is_some() || !request.decks.is_empty(),
        // `rand::random` is ChaCha, keyed with 256 bits from the system.
        key: seed.unwrap_or_else(|| Key::new(rand::random())),
        decks: request
            .decks
            .iter()
            .enumerate()
            .map(|(nth, fixed)| deck(nth, fixed, &game))
            .collect::<Result<_, _>>()?,
        verifiable_deals: request.verifiable_deals,
        clocks,
        absence: timing::absence(request.absence.unwrap_or_default(), clocks)?,
        labels: fields::labels(&request.labels)?,
        imported: None,
    };
    let refuse = |problem: &str| Err(Invalid::field("verifiable_deals", problem).into());
    match setup {
        Setup { verifiable_deals: true, fixed_deal: true, .. } => {
            refuse("cannot go with a seed or decks, which no cut could change")
        }
        Setup { verifiable_deals: true, clocks: Clocks { auto_advance: Some(0), .. }, .. } => {
            refuse("cannot go with an auto_advance of zero, which leaves no time to cut")
        }
        _ => Ok((setup, receipt)),
    }
}

fn seed(request: &proto::StartGameRequest) -> Result<Option<Key>, Invalid> {
    let refuse = |problem: String| Err(Invalid::field("secret_seed", problem));
    match (request.seed, request.secret_seed[..].try_into()) {
        (seed, _) if request.secret_seed.is_empty() => Ok(seed.map(Key::from_seed)),
        (Some(_), _) => refuse("cannot go with seed; give one of them".into()),
        (None, Ok(secret)) => Ok(Some(Key::new(secret))),
        (None, Err(_)) => refuse(format!("has {} bytes; it must have 32, drawn at random", request.secret_seed.len())),
    }
}

fn starting_scores(request: &proto::StartGameRequest, game: &Game) -> Result<Box<[i32]>, Invalid> {
    let (scores, sides) = (&request.starting_scores, game.sides(request.players.len()).count());
    if !scores.is_empty() && scores.len() != sides {
        let problem = format!(
            "must have {sides} scores and not {}: one for each side, in the order of their first seats",
            scores.len()
        );
        return Err(Invalid::field("starting_scores", problem));
    }
    for (nth, &score) in scores.iter().enumerate() {
        fields::number(&format!("starting_scores[{nth}]"), Some(score), game.starting_scores())?;
    }
    Ok(if scores.iter().all(|&score| score == 0) { Box::default() } else { scores[..].into() })
}

/// It reads the whole export, which can be large.
pub fn import_game(request: proto::ImportGameRequest) -> Result<Import, Status> {
    fields::text("request_id", &request.request_id)?;
    let (receipt, version) = (
        receipt("ImportGame", &request.request_id, || request.encode_to_vec()),
        fields::past_version(request.version)?,
    );
    if !request.game_id.is_empty() {
        fields::new_id("game_id", &request.game_id)?;
    }
    let export = Export::open(request.game).map_err(Error::from)?;
    fields::new_id("game.id", &export.id).map_err(|invalid| invalid.because("INVALID_EXPORT"))?;
    let id = if request.game_id.is_empty() { &export.id } else { &request.game_id };
    Ok(Import { id: id.as_str().into(), export, version, receipt })
}

/// An id that nobody can foresee. Given a `request_id` it is a keyed hash of that, so a retry finds
/// its game, on any replica, with no index of request ids to keep.
fn invent_game_id(request_id: &str, secret: &[u8]) -> Arc<str> {
    let number: u128 = if request_id.is_empty() {
        rand::random()
    } else {
        let tag = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, secret), request_id.as_bytes());
        u128::from_be_bytes(std::array::from_fn(|index| tag.as_ref()[index]))
    };
    format!("{number:032x}").into()
}

fn players(listed: &[proto::Player], game: &Game) -> Result<Vec<Player>, Invalid> {
    fields::player_count(listed.len(), &game.name(), game.players())?;
    let mut seated: Vec<Player> = Vec::with_capacity(listed.len());
    for (nth, player) in listed.iter().enumerate() {
        let within = |invalid: Invalid| invalid.within(format_args!("players[{nth}]"));
        let player = newcomer(player).map_err(within)?;
        if seated.iter().any(|earlier| earlier.id == player.id) {
            let problem = format!("repeats {:?}; each seat needs a player of its own", player.id);
            return Err(within(Invalid::field("id", problem).because("DUPLICATE_PLAYER")));
        }
        seated.push(player);
    }
    Ok(seated)
}

fn deck(nth: usize, deck: &proto::Deck, game: &Game) -> Result<FaceDown, Invalid> {
    let parse =
        |(index, &card)| cards::parse_card(card).map_err(|bad| bad.within(format_args!("decks[{nth}].cards[{index}]")));
    let cards: Vec<Card> = deck.cards.iter().enumerate().map(parse).collect::<Result<_, _>>()?;
    let pack = game.pack();
    let refuse = |problem: String| Invalid::field(format!("decks[{nth}]"), problem).because("INVALID_DECK");
    if same_cards(&cards, &pack) {
        return game
            .misdeal(&cards)
            .map_or(Ok(FaceDown::new(cards)), |why| Err(refuse(format!("is a misdeal: {why}"))));
    }
    let copies = |cards: &[Card], card: Card| cards.iter().filter(|&&other| other == card).count();
    let problem = match pack.iter().find(|&&card| copies(&cards, card) < copies(&pack, card)) {
        Some(missing) if cards.len() == pack.len() => {
            format!("is short of a {missing}; it must be exactly the game's pack")
        }
        _ => format!("has {} cards; it must be exactly the game's pack of {}", cards.len(), pack.len()),
    };
    Err(refuse(problem))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cards::notation;

    /// Release 2 sorted the cards as it decoded them, and its receipts are in stores. The digest was worked out apart from prost.
    #[test]
    fn a_capture_has_one_receipt_in_any_order() {
        let request = |captured: &str| {
            let (card, captured) = (cards::list(notation::cards("JH")).pop(), cards::list(notation::cards(captured)));
            let r#move =
                Some(proto::Move { game: Some(proto::r#move::Game::Pasur(proto::PasurMove { card, captured })) });
            let (game_id, player_id, request_id) = ("g".into(), "a".into(), "r".into());
            proto::MakeMoveRequest { game_id, player_id, request_id, r#move, ..Default::default() }
        };
        for captured in ["9C AC 2S", "2S AC 9C"] {
            assert_eq!(
                request(captured).parse().unwrap().1.receipt.unwrap().content,
                0x80f9_574e_c979_2b0d_u64.to_be_bytes()
            );
        }
    }
}
