//! Cards on the wire.

use super::{fields, status::Invalid};
use crate::{
    cards::{Card, Rank, Suit},
    proto,
};

pub fn parse_suit(field: &str, number: i32) -> Result<Suit, Invalid> {
    match fields::choice(field, number)? {
        proto::Suit::Unspecified => Err(Invalid::field(field, "is required: clubs, diamonds, hearts or spades")),
        proto::Suit::Clubs => Ok(Suit::Clubs),
        proto::Suit::Diamonds => Ok(Suit::Diamonds),
        proto::Suit::Hearts => Ok(Suit::Hearts),
        proto::Suit::Spades => Ok(Suit::Spades),
    }
}

pub fn parse_card(card: proto::Card) -> Result<Card, Invalid> {
    match u8::try_from(card.rank).ok().and_then(Rank::new) {
        None => {
            Err(Invalid::field("rank", format!("is {}; it must be RANK_TWO to RANK_ACE, or RANK_JOKER", card.rank)))
        }
        Some(Rank::JOKER) if card.suit == 0 => Ok(Card::JOKER),
        Some(Rank::JOKER) => Err(Invalid::field("suit", "must be left out for a joker")),
        Some(rank) => Ok(Card::new(rank, parse_suit("suit", card.suit)?)),
    }
}

pub fn suit(suit: Suit) -> i32 {
    let suit = match suit {
        Suit::Clubs => proto::Suit::Clubs,
        Suit::Diamonds => proto::Suit::Diamonds,
        Suit::Hearts => proto::Suit::Hearts,
        Suit::Spades => proto::Suit::Spades,
    };
    suit.into()
}

pub fn card(card: Card) -> proto::Card {
    proto::Card { rank: card.rank().number().into(), suit: if card == Card::JOKER { 0 } else { suit(card.suit()) } }
}

pub fn list(cards: impl IntoIterator<Item = Card>) -> Vec<proto::Card> {
    cards.into_iter().map(card).collect()
}
