//! Format 1's records, in postcard, which goes by position: nothing here may be added, removed or moved.

use serde::Deserialize;

pub type Seat = u8;
pub type Card = u8;
/// The position of a variant that has no fields. Format 2 numbers them alike, unless the upgrade says otherwise.
pub type Variant = u32;

#[derive(Deserialize)]
pub struct Record {
    pub setup: Option<Setup>,
    pub receipt: Option<([u8; 16], [u8; 8])>,
    pub elapsed: i64,
    pub clock: Option<i64>,
    pub actor: Actor,
    pub events: Vec<Event>,
}

#[derive(Deserialize)]
pub enum Actor {
    Gateway,
    Player,
    Bot,
    Clock,
    AutoAdvance,
}

#[derive(Deserialize)]
pub struct Setup {
    pub id: String,
    pub players: Vec<Player>,
    pub options: Options,
    pub draw_for_dealer: bool,
    pub key: [u8; 32],
    pub fixed_deal: bool,
    pub decks: Vec<Vec<Card>>,
    pub turn_timeout: Option<i64>,
    pub bot_delay: i64,
    pub auto_advance: Option<i64>,
}

#[derive(Deserialize)]
pub struct Player {
    pub id: String,
    pub name: String,
    pub bot: Option<Variant>,
}

#[derive(Deserialize)]
pub enum Options {
    Golf { rounds: u8, decks: u8, initial_flips: u8, flip_mode: Variant, jokers: Variant, house_rules: [bool; 14] },
    Hokm { target_points: u8, no_kot: bool, rotate_every_round: bool },
}

#[derive(Deserialize)]
pub enum Event {
    DealerDrawn(Vec<(Seat, Card)>),
    RoundStarted { dealer: Seat },
    PackGathered(Vec<Card>),
    Game(GameEvent),
    RoundAbandoned,
    SeatClosed(Seat),
    PlayerReplaced { seat: Seat, predecessor: String, successor: Player },
    GameEnded { reason: Variant, winners: u8 },
}

#[derive(Deserialize)]
pub enum GameEvent {
    Golf(GolfEvent),
    Hokm(HokmEvent),
}

#[derive(Deserialize)]
pub enum GolfEvent {
    GridsDealt,
    PileStarted(Card),
    TurnStarted(Seat),
    Flipped(Placing),
    Reshuffled(Vec<Card>),
    Drew(Seat, Card),
    Swapped(Placing, Card),
    TookDiscard(Placing, Card),
    Discarded { seat: Seat, card: Card, then: Variant },
    SkippedFlip(Seat),
    Knocked(Seat),
    Revealed(Placing),
    WentOut(Seat),
    RoundScored(Vec<GolfScore>),
}

#[derive(Deserialize)]
pub struct Placing {
    pub seat: Seat,
    pub slot: u8,
    pub card: Card,
}

#[derive(Deserialize)]
pub struct GolfScore {
    pub seat: Seat,
    pub columns: [i8; 3],
    pub adjustments: Vec<(Variant, i8)>,
    pub won: bool,
}

#[derive(Deserialize)]
pub enum HokmEvent {
    BatchDealt { batch: u8, cards: Vec<(Seat, Card)> },
    TrumpSelected { hakem: Seat, trump: Variant },
    CardPlayed(Seat, Card),
    TrickWon(Seat, Card),
    RoundScored { winners: Variant, points: u8 },
}
