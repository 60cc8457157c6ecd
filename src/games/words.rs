//! Moves in words, such as `play 4D take 7S`, and reading them as people type them.

use std::fmt;

use super::{
    Move, golf,
    hokm::{self, NoTrump, Trump},
    kit::Said,
    pasur,
};
use crate::cards::{Card, CardSet, Cards};

/// As in `10D` or `joker`.
pub fn card_in_words(card: Card) -> String {
    if card == Card::JOKER { "joker".into() } else { format!("{card:?}").replace('T', "10") }
}

fn cards_in_words(cards: impl IntoIterator<Item = Card>) -> String {
    Vec::from_iter(cards.into_iter().map(card_in_words)).join(" ")
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Golf(golf::Move::Flip(slot)) => write!(f, "flip {}", slot.index()),
            Self::Golf(golf::Move::Draw) => f.write_str("draw"),
            Self::Golf(golf::Move::TakeDiscard(slot)) => write!(f, "take {}", slot.index()),
            Self::Golf(golf::Move::Swap(slot)) => write!(f, "swap {}", slot.index()),
            Self::Golf(golf::Move::Discard) => f.write_str("discard"),
            Self::Golf(golf::Move::SkipFlip) => f.write_str("skip"),
            Self::Golf(golf::Move::Knock) => f.write_str("knock"),
            Self::Hokm(hokm::Move::SelectTrump(Trump::Suit(suit))) => write!(f, "trump {suit}"),
            Self::Hokm(hokm::Move::SelectTrump(Trump::None(NoTrump::Saras))) => f.write_str("trump saras"),
            Self::Hokm(hokm::Move::SelectTrump(Trump::None(NoTrump::Naras))) => f.write_str("trump naras"),
            Self::Hokm(hokm::Move::SelectTrump(Trump::None(NoTrump::TakNaras))) => f.write_str("trump tak-naras"),
            Self::Hokm(hokm::Move::Discard(card)) => write!(f, "discard {}", card_in_words(card)),
            Self::Hokm(hokm::Move::Keep) => f.write_str("keep"),
            Self::Hokm(hokm::Move::Decline) => f.write_str("decline"),
            Self::Hokm(hokm::Move::PlayCard(card)) => write!(f, "play {}", card_in_words(card)),
            Self::Pasur(pasur::Move { card, captured }) if captured.is_empty() => {
                write!(f, "play {}", card_in_words(card))
            }
            Self::Pasur(pasur::Move { card, captured }) => {
                write!(f, "play {} take {}", card_in_words(card), cards_in_words(captured))
            }
            Self::Kit(Said { action, cards, choice }) => {
                let words = [&*action, &cards_in_words(cards.iter()), &choice];
                f.write_str(&Vec::from_iter(words.into_iter().filter(|word| !word.is_empty())).join(" "))
            }
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Word {
    Card(Card),
    Other(String),
}

impl Word {
    /// `text` is in lower case.
    fn read(text: &str) -> Self {
        let plain = text
            .replace("10", "t")
            .replace(['♣', '♧'], "c")
            .replace(['♦', '♢'], "d")
            .replace(['♥', '♡'], "h")
            .replace(['♠', '♤'], "s");
        Self::Other(String::from(match &*plain {
            "joker" => return Self::Card(Card::JOKER),
            _ if plain.len() == 2
                && let Ok(card) = plain.to_uppercase().parse() =>
            {
                return Self::Card(card);
            }
            "c" | "club" => "clubs",
            "d" | "diamond" => "diamonds",
            "h" | "heart" => "hearts",
            "s" | "spade" => "spades",
            "t" => "10",
            "j" => "jack",
            "q" => "queen",
            "k" => "king",
            "a" => "ace",
            _ => text,
        }))
    }

    fn card(&self) -> Option<Card> {
        if let Self::Card(card) = *self { Some(card) } else { None }
    }
}

/// In lower case, without the mark that a phone puts after a suit's symbol. A hyphen parts words, unless it is a minus sign.
fn split(text: &str) -> Vec<String> {
    let text = text.to_lowercase().replace(['\u{fe0e}', '\u{fe0f}'], "").replace(',', " ");
    let parts = |word: &str| {
        if word.starts_with('-') { vec![word.into()] } else { word.split('-').map(String::from).collect() }
    };
    text.split_whitespace().flat_map(parts).collect()
}

/// Cards that stand together may come in any order.
fn read(text: &str) -> Vec<Word> {
    let mut words = Vec::from_iter(split(text).iter().map(|word| Word::read(word)));
    words.chunk_by_mut(|one, next| one.card().is_some() && next.card().is_some()).for_each(<[Word]>::sort);
    words
}

/// The one of `moves` that `text` names: in full, by its first words, or by a single word that no other has.
pub fn find_move(text: &str, moves: &[Move]) -> Option<Move> {
    let written = Vec::from_iter(moves.iter().map(|&play| (play, play.to_string())));
    let only = |fits: &dyn Fn(&str) -> bool| {
        let mut fitting = written.iter().filter(|(_, words)| fits(words));
        fitting.next().filter(|_| fitting.next().is_none()).map(|&(play, _)| play)
    };
    let (letters, typed) = (split(text), read(text));
    // Letter for letter comes first, so that a game may have words that could be taken for cards or suits.
    only(&|words| split(words) == letters).or_else(|| only(&|words| read(words) == typed)).or_else(
        || match &typed[..] {
            [] => None,
            [word] => only(&|words| read(words).contains(word)),
            _ => only(&|words| read(words).starts_with(&typed)),
        },
    )
}

/// If `text` is a card alone, or the action of `like` and a card: such a move, with that card. The rules can then say what is wrong with it.
pub fn with_typed_card(text: &str, like: Move) -> Option<Move> {
    let (typed, words) = (read(text), read(&like.to_string()));
    let card = match &typed[..] {
        [card] => card.card()?,
        [action, card] if Some(action) == words.first() => card.card()?,
        _ => return None,
    };
    match like {
        Move::Hokm(hokm::Move::PlayCard(_)) => Some(Move::Hokm(hokm::Move::PlayCard(card))),
        Move::Hokm(hokm::Move::Discard(_)) => Some(Move::Hokm(hokm::Move::Discard(card))),
        Move::Pasur(_) => Some(Move::Pasur(pasur::Move { card, captured: CardSet::EMPTY })),
        Move::Kit(said) if said.cards.len() == 1 => Some(Move::Kit(Said { cards: Cards::from(card), ..said })),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cards::{Suit, notation::*};

    fn assert_read(moves: &[Move], cases: &[(&str, Option<usize>)]) {
        for &(text, place) in cases {
            assert_eq!(find_move(text, moves), place.map(|place| moves[place]), "{text:?}");
        }
    }

    #[test]
    fn a_card_may_be_typed_in_any_usual_way() {
        let moves = ["TH", "AS"].map(|name| Move::Hokm(hokm::Move::PlayCard(card(name))));
        assert_eq!(moves.map(|play| play.to_string()), ["play 10H", "play AS"]);
        let spellings =
            ["play 10H", "PLAY th", " Play  10♥ ", "play T♥\u{fe0f}", "10h", "T♡"].map(|text| (text, Some(0)));
        assert_read(&moves, &spellings);
        assert_read(
            &moves,
            &[("as", Some(1)), ("play", None), ("", None), ("discard AS", None), ("AS 10H", None), ("1H", None)],
        );
    }

    #[test]
    fn a_call_may_be_cut_short_while_only_one_fits() {
        let calls = [Trump::Suit(Suit::Hearts), Trump::None(NoTrump::Naras), Trump::None(NoTrump::TakNaras)];
        let cases =
            [("trump ♥", 0), ("HEARTS", 0), ("trump h", 0), ("trump naras", 1), ("trump tak naras", 2), ("tak", 2)];
        let moves = calls.map(|call| Move::Hokm(hokm::Move::SelectTrump(call)));
        assert_read(&moves, &cases.map(|(text, place)| (text, Some(place))));
        assert_read(&moves, &[("trump", None), ("naras", None)]);
    }

    #[test]
    fn a_capture_may_be_typed_in_any_order_but_its_card_comes_first() {
        let capture = |own, taken| Move::Pasur(pasur::Move { card: card(own), captured: hand(taken) });
        let moves = [capture("4D", "7S"), capture("4D", "3C 4S"), capture("AC", "TD")];
        assert_read(
            &moves,
            &[("play 4d take 4s, 3c", Some(1)), ("play AC", Some(2)), ("4D", None), ("play 7S take 4D", None)],
        );
    }

    #[test]
    fn a_games_own_words_are_never_taken_for_others() {
        let said = |held: &str, choice: &str| {
            let cards = cards(held).into_iter().collect();
            Move::Kit(Said { action: "ask".try_into().unwrap(), cards, choice: choice.try_into().unwrap() })
        };
        let moves = [
            said("8H", "QS"),
            said("QS", "8H"),
            said("", "h"),
            said("", "hearts"),
            said("", "-5"),
            said("", "5"),
            said("XX", ""),
        ];
        for (place, play) in moves.iter().enumerate() {
            assert_read(&moves, &[(&play.to_string(), Some(place))]);
        }
    }
}
