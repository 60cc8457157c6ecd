//! Tables and changes as text, for people. It is made from the API's own messages, and so from one viewer's view alone.

mod story;
mod table;

pub use story::{move_made, story};
pub use table::{hidden_cards, table};

use super::{cards, games};
use crate::{games::card_in_words, proto};

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Plain,
    /// With the suits' symbols, and the red ones in red.
    Terminal,
}

impl Style {
    /// `words` must be the engine's own, since any that looks like a card is taken for one.
    pub fn cards_in(self, words: &str) -> String {
        let paint = |word: &str| {
            let (rank, suit) = word.split_at_checked(word.len().saturating_sub(1))?;
            let is_rank = rank == "10" || rank.len() == 1 && "23456789JQKA".contains(rank);
            match suit {
                "C" if is_rank => Some(format!("{rank}♣")),
                "S" if is_rank => Some(format!("{rank}♠")),
                "D" if is_rank => Some(format!("\x1b[31m{rank}♦\x1b[39m")),
                "H" if is_rank => Some(format!("\x1b[31m{rank}♥\x1b[39m")),
                _ => None,
            }
        };
        let word = |marked: &str| {
            let (word, mark) = marked.split_at(marked.trim_end_matches([' ', ',', ';']).len());
            paint(word).filter(|_| self == Self::Terminal).unwrap_or_else(|| harmless(word)) + mark
        };
        words.split_inclusive(' ').map(word).collect()
    }

    fn card(self, card: &proto::Card) -> String {
        self.cards_in(&plain_card(card))
    }

    fn cards(self, cards: &[proto::Card]) -> String {
        if cards.is_empty() {
            "none".into()
        } else {
            Vec::from_iter(cards.iter().map(|card| self.card(card))).join(" ")
        }
    }

    pub fn words(self, play: &proto::Move) -> String {
        self.cards_in(&plain_words(play))
    }
}

fn plain_card(card: &proto::Card) -> String {
    cards::parse_card(*card).map_or("?".into(), card_in_words)
}

fn plain_words(play: &proto::Move) -> String {
    games::parse_move(Some(play)).map_or("?".into(), |play| play.to_string())
}

/// Without anything that a terminal would obey, or that would turn the rest of a line round.
pub fn harmless(text: &str) -> String {
    let is_obeyed = |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars().map(|c| if is_obeyed(c) { char::REPLACEMENT_CHARACTER } else { c }).collect()
}

fn names(ids: &[String]) -> String {
    harmless(&ids.join(" and "))
}

/// An enum's value without its prefix, as in `round over` for `PHASE_ROUND_OVER`.
pub fn spoken(name: &str, prefix: &str) -> String {
    name.trim_start_matches(prefix).replace('_', " ").to_lowercase()
}

/// A name from a kit game's code, such as `tricks_taken`.
fn name_in_words(name: &str) -> String {
    harmless(&name.replace('_', " "))
}

/// As in `trump hearts`. A flag that is raised needs only its name.
fn tally_in_words(tally: &proto::KitTally, style: Style) -> String {
    use proto::kit_tally::Value;
    let value = match &tally.value {
        Some(Value::Flag(true)) => return name_in_words(&tally.name),
        Some(Value::Flag(false)) => "no".into(),
        Some(Value::Number(number)) => number.to_string(),
        Some(Value::Suit(suit)) => {
            proto::Suit::try_from(*suit).map_or("?".into(), |suit| spoken(suit.as_str_name(), "SUIT_"))
        }
        Some(Value::Rank(rank)) => {
            proto::Rank::try_from(*rank).map_or("?".into(), |rank| spoken(rank.as_str_name(), "RANK_"))
        }
        Some(Value::Card(card)) => style.card(card),
        Some(Value::PlayerId(text) | Value::Word(text)) => harmless(text),
        None => "none".into(),
    };
    format!("{} {value}", name_in_words(&tally.name))
}

fn verdict(winner_ids: &[String]) -> String {
    if winner_ids.is_empty() { "nobody won".into() } else { format!("won by {}", names(winner_ids)) }
}
