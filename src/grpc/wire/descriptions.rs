//! DescribeGames. A typed game's options are read from its proto file, so that the two cannot drift apart.

use std::ops::RangeInclusive;

use prost_types::field_descriptor_proto::Type;

use super::{kit, unknown::FILES};
use crate::{
    games::{
        Game, Options, golf, hokm,
        kit::{Registered, Registry, SettingSpec, Values},
        pasur,
    },
    proto::{DescribeGamesResponse, GameDescription, OptionDescription},
};

/// A numeric option of a typed game: its name, its default and its range.
type Number = (&'static str, i32, RangeInclusive<i32>);

fn number<T: Into<i32> + Copy>(name: &'static str, default: T, range: RangeInclusive<T>) -> Number {
    (name, default.into(), (*range.start()).into()..=(*range.end()).into())
}

pub fn describe_games(kit_games: &Registry) -> DescribeGamesResponse {
    let (golf, hokm, pasur) = (golf::Options::standard(1), hokm::Options::default(), pasur::Options::default());
    let of_golf = [
        number("rounds", golf.rounds, golf::Options::ROUNDS),
        number("decks", golf.decks, golf::Options::DECKS),
        number("initial_flips", golf.initial_flips, golf::Options::INITIAL_FLIPS),
    ];
    let of_pasur = [
        number("target_points", pasur.target_points, pasur::Options::TARGET_POINTS),
        number("sur_limit", pasur.sur_limit, pasur::Options::SUR_LIMIT),
    ];
    let of_hokm = [number("target_points", hokm.target_points, hokm::Options::TARGET_POINTS)];
    let typed_games = [
        typed(Options::Golf(golf), "GolfRules", &of_golf),
        typed(Options::Hokm(hokm), "HokmRules", &of_hokm),
        typed(Options::Pasur(pasur), "PasurRules", &of_pasur),
    ];
    DescribeGamesResponse { games: typed_games.into_iter().chain(kit_games.games().map(on_the_kit)).collect() }
}

fn described(name: &str, players: RangeInclusive<usize>, options: Vec<OptionDescription>) -> GameDescription {
    let (min_players, max_players) = (*players.start() as i32, *players.end() as i32);
    GameDescription { name: name.into(), min_players, max_players, options, kit: false, edition: 0 }
}

fn typed(standard: Options, message: &str, numbers: &[Number]) -> GameDescription {
    let game = Game::new(&standard, 2);
    described(&game.name(), game.players(), fields_of(message, numbers).unwrap_or_default())
}

fn fields_of(message: &str, numbers: &[Number]) -> Option<Vec<OptionDescription>> {
    /// The numbers of a file's `message_type` and of a message's `field`, by which comments are found.
    const MESSAGES: i32 = 4;
    const FIELDS: i32 = 2;
    let mut messages =
        FILES.file.iter().flat_map(|file| file.message_type.iter().zip(0..).map(move |each| (file, each)));
    let (file, (rules, index)) = messages.find(|(_, (each, _))| each.name() == message)?;
    let comments = &file.source_code_info.as_ref()?.location;
    let options = rules.field.iter().zip(0..).map(|(field, nth)| {
        let comment = comments.iter().find(|place| place.path == [MESSAGES, index, FIELDS, nth])?.leading_comments();
        let help = Vec::from_iter(comment.split_whitespace()).join(" ");
        let option = OptionDescription { name: field.name().into(), help, ..Default::default() };
        Some(match field.r#type() {
            Type::Bool => OptionDescription { default_value: Some(false.into()), ..option },
            // The first value is the unspecified one, and the second is the default.
            Type::Enum => {
                let names =
                    file.enum_type.iter().find(|each| field.type_name().rsplit('.').next() == Some(each.name()))?;
                let choices = Vec::from_iter(names.value.iter().skip(1).map(|value| value.name().to_owned()));
                OptionDescription { default_value: Some(choices.first()?.clone().into()), choices, ..option }
            }
            _ => {
                let (_, default, range) = numbers.iter().find(|(name, ..)| *name == field.name())?;
                let (min, max) = (Some(*range.start()), Some(*range.end()));
                OptionDescription { default_value: Some((*default).into()), min, max, ..option }
            }
        })
    });
    options.collect()
}

fn on_the_kit(game: &Registered) -> GameDescription {
    let option = |(name, spec): (&str, SettingSpec)| {
        let default_value = Some(kit::json(&game.layout, spec.default));
        let option =
            OptionDescription { name: name.into(), help: spec.help.into(), default_value, ..Default::default() };
        match spec.values {
            Values::Numbers { least, most } => OptionDescription { min: Some(least), max: Some(most), ..option },
            Values::Flags => option,
            Values::Words(words) => OptionDescription {
                choices: words.iter().map(|&word| game.layout.word(word).into()).collect(),
                ..option
            },
        }
    };
    let description = described(game.name, game.players.clone(), game.settings().map(option).collect());
    GameDescription { kit: true, edition: game.layout.edition as i32, ..description }
}

/// The number of a typed game's option in its message of rules, such as `GolfRules`.
pub fn option_number(game: &str, option: &str) -> Option<u32> {
    let mut messages = FILES.file.iter().flat_map(|file| &file.message_type);
    let rules = messages.find(|message| message.name().eq_ignore_ascii_case(&format!("{game}Rules")))?;
    rules.field.iter().find(|field| field.name() == option).map(|field| field.number().unsigned_abs())
}
