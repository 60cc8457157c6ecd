//! The house rules.

use std::{iter, ops::RangeInclusive};

use crate::cards::{self, Card};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum FlipMode {
    #[default]
    Never,
    Always,
    Endgame,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Jokers {
    #[default]
    None,
    Standard,
    LuckySwing,
}

/// `golf.proto` says what each means.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Options {
    pub rounds: u8,
    pub decks: u8,
    /// Whether `decks` was left to the number of players, and so follows it when more join.
    pub pack_grows: bool,
    pub initial_flips: u8,
    pub flip_mode: FlipMode,
    pub jokers: Jokers,
    pub flip_as_action: bool,
    pub knock_early: bool,
    pub eagle_eye: bool,
    pub super_kings: bool,
    pub ten_penny: bool,
    pub one_eyed_jacks: bool,
    pub negative_pairs_keep_value: bool,
    pub wolfpack: bool,
    pub four_of_a_kind: bool,
    pub blackjack: bool,
    pub knock_penalty: bool,
    pub knock_bonus: bool,
    pub underdog_bonus: bool,
    pub tied_shame: bool,
}

impl Options {
    pub const ROUNDS: RangeInclusive<u8> = 1..=99;
    pub const DECKS: RangeInclusive<u8> = 1..=3;
    pub const INITIAL_FLIPS: RangeInclusive<u8> = 0..=2;

    pub fn standard(players: usize) -> Self {
        Self { rounds: 9, decks: Self::decks_for(players), initial_flips: 2, ..Self::default() }
    }

    pub fn decks_for(players: usize) -> u8 {
        if players > 4 { 2 } else { 1 }
    }

    /// Deck after deck, and then the jokers.
    pub fn pack(&self) -> Vec<Card> {
        let jokers = match self.jokers {
            Jokers::None => 0,
            Jokers::Standard => 2 * usize::from(self.decks),
            Jokers::LuckySwing => 1,
        };
        (0..self.decks).flat_map(|_| cards::deck()).chain(iter::repeat_n(Card::JOKER, jokers)).collect()
    }
}
