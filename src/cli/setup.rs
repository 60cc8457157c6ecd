//! From a game's name and `--set` to a StartGame request, by way of DescribeGames.

use clap::Args;
use prost::Message;
use prost_types::{Struct, Value, value::Kind};

use super::{connection::Client, output::Failure};
use crate::{
    grpc::wire::option_number,
    proto::{start_game_request::Rules, *},
};

#[derive(Args)]
pub struct Setup {
    /// Such as hokm, golf, pasur, hearts, spades or shelem
    game: String,
    /// One of the game's options, such as target_points=3. An unknown one lists them all
    #[arg(long = "set", value_name = "OPTION=VALUE")]
    options: Vec<String>,
    /// Makes the deals repeatable
    #[arg(long, allow_negative_numbers = true)]
    seed: Option<i64>,
}

impl Setup {
    /// The request has no players as yet.
    pub(super) async fn request(&self, client: &mut Client) -> Result<(GameDescription, StartGameRequest), Failure> {
        let games = client.describe_games(DescribeGamesRequest {}).await?.into_inner().games;
        let Some(game) = games.iter().find(|game| game.name.eq_ignore_ascii_case(&self.game)) else {
            return Err(
                format!("there is no game {:?}; choose from {}", self.game, list(&games, |game| &game.name)).into()
            );
        };
        let options = self.options.iter().map(|text| setting(game, text)).collect::<Result<Vec<_>, _>>()?;
        let request = StartGameRequest { rules: Some(rules(game, options)?), seed: self.seed, ..Default::default() };
        Ok((game.clone(), request))
    }
}

fn list<T>(items: &[T], name: fn(&T) -> &String) -> String {
    Vec::from_iter(items.iter().map(|item| name(item).as_str())).join(", ")
}

/// A flag needs no value, and a choice may go without the prefix of its name.
fn setting<'a>(game: &'a GameDescription, text: &str) -> Result<(&'a OptionDescription, Value), String> {
    let (name, value) = text.split_once('=').unwrap_or((text, "true"));
    let Some(option) = game.options.iter().find(|option| option.name == name.replace('-', "_")) else {
        return Err(format!(
            "{} has no option {name:?}; it has {}",
            game.name,
            list(&game.options, |option| &option.name)
        ));
    };
    let value = value.to_lowercase().replace('_', "-");
    let is_named = |choice: &&String| {
        let choice = choice.to_lowercase().replace('_', "-");
        choice == value || choice == format!("{}-{value}", option.name.replace('_', "-"))
    };
    let (parsed, expected) = match (&*value, option.min.zip(option.max)) {
        (_, Some((min, max))) => {
            let number = value.parse::<i32>().ok().filter(|number| (min..=max).contains(number));
            (number.map(Value::from), format!("a number from {min} to {max}"))
        }
        _ if !option.choices.is_empty() => (
            option.choices.iter().find(is_named).cloned().map(Value::from),
            format!("one of {}", list(&option.choices, |name| name)),
        ),
        ("true" | "yes" | "false" | "no", _) => (Some(matches!(&*value, "true" | "yes").into()), String::new()),
        _ => (None, "true or false".into()),
    };
    parsed.map(|value| (option, value)).ok_or_else(|| format!("{} must be {expected}", option.name))
}

fn rules(game: &GameDescription, options: Vec<(&OptionDescription, Value)>) -> Result<Rules, String> {
    if game.kit {
        let fields = options.into_iter().map(|(option, value)| (option.name.clone(), value)).collect();
        return Ok(Rules::Kit(KitRules { game: game.name.clone(), options: Some(Struct { fields }) }));
    }
    // Each option of a typed game is a varint, so its message is written by field number and then read.
    let (mut bytes, too_new) = (Vec::new(), || format!("this engine's {} is newer than this program's", game.name));
    for (option, value) in options {
        let number = match value.kind {
            Some(Kind::NumberValue(number)) => number as i32,
            Some(Kind::StringValue(name)) => {
                option.choices.iter().position(|choice| *choice == name).unwrap_or(0) as i32 + 1
            }
            flag => (flag == Some(Kind::BoolValue(true))).into(),
        };
        prost::encoding::int32::encode(
            option_number(&game.name, &option.name).ok_or_else(too_new)?,
            &number,
            &mut bytes,
        );
    }
    let rules = match &*game.name {
        "golf" => GolfRules::decode(&bytes[..]).ok().map(Rules::Golf),
        "hokm" => HokmRules::decode(&bytes[..]).ok().map(Rules::Hokm),
        "pasur" => PasurRules::decode(&bytes[..]).ok().map(Rules::Pasur),
        _ => None,
    };
    rules.ok_or_else(too_new)
}

pub fn skill(name: &str) -> Result<Bot, &'static str> {
    Bot::from_str_name(&format!("BOT_{}", name.to_uppercase()))
        .filter(|&bot| bot != Bot::Unspecified)
        .ok_or("give easy, normal or strong")
}
