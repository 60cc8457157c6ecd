//! The games that the arena plays, and who meets whom in each.

use crate::{
    crazy_eights::CrazyEights,
    games::{Options, golf, hokm, pasur},
    kit_games::{Hearts, Shelem, Spades},
    opponents::Bot::{self, *},
    pure,
};

/// One for each game that ships. These are audited, and have their odds measured.
pub const CHIEF: [&str; 6] = ["hokm-4", "golf-2", "pasur-2", "hearts-4", "spades-4", "shelem-4"];

pub struct Form {
    pub name: String,
    pub options: Options,
    pub players: usize,
    /// Or else only a game's first round.
    pub whole_games: bool,
    /// For the strong bot. The others are quick, and play ten times as many.
    pub deals: i64,
    pub pairings: Vec<(Bot, Bot)>,
}

impl Form {
    fn new(name: &str, options: Options, players: usize, deals: i64, pairings: &[(Bot, Bot)]) -> Self {
        let (name, pairings) = (format!("{name}-{players}"), pairings.to_vec());
        Self { name, options, players, whole_games: false, deals, pairings }
    }

    /// Of four players, those opposite each other are on one side. In Golf their scores are averaged.
    pub fn sides(&self) -> usize {
        match &self.options {
            Options::Kit(plan) => plan.sides,
            _ if self.players == 3 => 3,
            _ => 2,
        }
    }
}

pub fn all() -> Vec<Form> {
    let hokm = hokm::Options::default();
    let house_hokm = Options::Hokm(hokm::Options { no_trump_calls: true, baam: true, ..hokm });
    let golf = golf::Options::standard(2);
    let flips = golf::Options { initial_flips: 0, flip_mode: golf::FlipMode::Always, flip_as_action: true, ..golf };
    let house_golf = golf::Options {
        jokers: golf::Jokers::Standard,
        knock_early: true,
        four_of_a_kind: true,
        wolfpack: true,
        blackjack: true,
        knock_penalty: true,
        underdog_bonus: true,
        tied_shame: true,
        flip_mode: golf::FlipMode::Endgame,
        ..golf
    };

    let strangers = [Release1, Release2, Easy, Greedy, Cautious, Careless];
    let against_all =
        |one: Bot| strangers.into_iter().filter(move |&other| other != one).map(move |other| (one, other));
    let everybody: Vec<(Bot, Bot)> = [Release2, Normal, Strong].into_iter().flat_map(against_all).collect();
    let golfers: Vec<(Bot, Bot)> = everybody
        .iter()
        .copied()
        .filter(|&(_, other)| other != Easy && other != Careless)
        .filter(|&(one, _)| one != Release2)
        .collect();
    let since_release_1 = [(Normal, Easy), (Normal, Greedy), (Strong, Greedy), (Normal, Release2), (Strong, Release2)];
    let against_release_1 = [(Normal, Release1), (Strong, Release1)];
    let whole_games = |form: Form| Form { whole_games: true, ..form };

    let mut forms = vec![
        Form::new("hokm", Options::Hokm(hokm), 4, 2_000, &everybody),
        Form::new("golf", Options::Golf(golf), 2, 2_000, &golfers),
        Form::new("golf", Options::Golf(golf), 4, 2_000, &against_release_1[..1]),
        Form::new("flips-golf", Options::Golf(flips), 2, 2_000, &against_release_1),
        Form::new("flips-golf", Options::Golf(flips), 4, 2_000, &against_release_1[..1]),
        Form::new("house-golf", Options::Golf(house_golf), 2, 2_000, &against_release_1[..1]),
        whole_games(Form::new("nine-golf", Options::Golf(golf), 2, 500, &against_release_1)),
        whole_games(Form::new(
            "one-golf",
            Options::Golf(golf::Options { rounds: 1, ..golf }),
            2,
            2_000,
            &against_release_1,
        )),
    ];
    forms.extend((2..=3).map(|players| Form::new("hokm", Options::Hokm(hokm), players, 250, &since_release_1)));
    forms.push(Form::new("house-hokm", house_hokm, 4, 250, &since_release_1[..3]));
    let pasur = Options::Pasur(pasur::Options::default());
    forms.extend((2..=4).map(|players| Form::new("pasur", pasur.clone(), players, 250, &since_release_1)));
    let on_the_kit = [(Normal, Easy), (Strong, Normal)];
    forms.extend([
        Form::new("hearts", pure::on_the_kit::<Hearts>(4), 4, 500, &on_the_kit),
        Form::new("spades", pure::on_the_kit::<Spades>(4), 4, 1_000, &on_the_kit),
        Form::new("shelem", pure::on_the_kit::<Shelem>(4), 4, 1_000, &on_the_kit),
        Form::new("eights", pure::on_the_kit::<CrazyEights>(2), 2, 1_000, &[(Strong, Easy)]),
    ]);
    forms
}
