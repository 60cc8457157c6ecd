//! Games recorded once and then played again under the same seed, so that the load is real play and
//! yet the client need not read a state to choose each move.

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering},
};

use prost::Message;
use rand::{SeedableRng, rngs::Xoshiro256PlusPlus, seq::IndexedRandom};
use tonic::{Request, Status, client::Grpc, codegen::http::uri::PathAndQuery, transport::Channel};
use tonic_prost::ProstCodec;

use crate::{
    link::{self, Arrivals, Link},
    process::Process,
    proto::{game_engine_client::GameEngineClient, start_game_request::Rules, *},
};

pub fn hokm(target_points: i32) -> Rules {
    Rules::Hokm(HokmRules { target_points: Some(target_points), ..Default::default() })
}

pub fn golf(rounds: i32) -> Rules {
    Rules::Golf(GolfRules { rounds: Some(rounds), ..Default::default() })
}

pub fn hearts(target_points: i32) -> Rules {
    let options = prost_types::Struct { fields: [("target_points".into(), target_points.into())].into() };
    Rules::Kit(KitRules { game: "hearts".into(), options: Some(options) })
}

pub fn pasur(target_points: i32) -> Rules {
    Rules::Pasur(PasurRules { target_points: Some(target_points), ..Default::default() })
}

#[derive(Clone)]
pub enum Step {
    Deal,
    NextRound,
    Move(usize, Move),
}

pub struct Script {
    rules: Rules,
    seed: i64,
    pub steps: Vec<Step>,
    /// The reply to each step.
    pub replies: Vec<View>,
}

impl Script {
    /// Plays random legal moves, to the end of the game or for `most` steps.
    pub async fn record(rules: Rules, seed: i64, most: usize) -> Arc<Self> {
        let server = Process::engine(&[]).await;
        let mut client = GameEngineClient::new(server.channel.clone());
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed.unsigned_abs());
        let empty = || Self { rules: rules.clone(), seed, steps: Vec::new(), replies: Vec::new() };
        let (mut script, mut table) = (empty(), Table::new(Arc::new(empty())));
        let mut state =
            client.start_game(table.start_request()).await.expect("a game").into_inner().state.expect("a state");
        while state.phase() != Phase::GameOver && script.steps.len() < most {
            let step = match state.waiting_for.first() {
                None if state.phase() == Phase::AwaitingDeal => Step::Deal,
                None => Step::NextRound,
                Some(mover) => {
                    let view = client
                        .get_state(GetStateRequest {
                            game_id: table.id(),
                            player_id: mover.clone(),
                            ..Default::default()
                        })
                        .await;
                    let moves = view.expect("a view").into_inner().state.expect("a state").legal_moves;
                    let seat = state.players.iter().position(|player| player.id == *mover).expect("a seat");
                    Step::Move(seat, moves.choose(&mut rng).expect("a move").clone())
                }
            };
            let reply: View = table.send(&server.channel, step.clone()).await.expect("a legal move");
            state = reply.state.clone().expect("a state");
            script.steps.push(step);
            script.replies.push(reply);
        }
        Arc::new(script)
    }
}

/// `Reply` may be `()`, which spares the client the decoding.
pub async fn call<Reply>(
    channel: &Channel,
    path: &'static str,
    request: impl Message + 'static,
) -> Result<Reply, Status>
where
    Reply: Message + Default + 'static,
{
    let mut grpc = Grpc::new(channel.clone());
    grpc.ready().await.map_err(|error| Status::unavailable(error.to_string()))?;
    Ok(grpc.unary(Request::new(request), PathAndQuery::from_static(path), ProstCodec::default()).await?.into_inner())
}

/// One playing of a script. Like a careful gateway, it sends `request_id` and `expected_version`.
#[derive(Clone)]
pub struct Table {
    number: u64,
    pub script: Arc<Script>,
    /// How many steps have been played.
    pub played: usize,
    /// Where its moves go, if not in calls of their own.
    pub link: Option<Link>,
    /// A step is over when each of these has had its message.
    pub watches: Vec<Arrivals>,
}

impl Table {
    pub fn new(script: Arc<Script>) -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        // Scattered, as real ids are.
        let number = (NEXT.fetch_add(1, Ordering::Relaxed) + (u64::from(std::process::id()) << 32))
            .wrapping_mul(0x9e37_79b9_7f4a_7c15);
        Self { number, script, played: 0, link: None, watches: Vec::new() }
    }

    /// 32 bytes, like those that the engine makes.
    pub fn id(&self) -> String {
        format!("{0:016x}{0:016x}", self.number)
    }

    pub fn tag(&self) -> i64 {
        self.number as i64
    }

    /// 16 bytes.
    pub fn player(&self, seat: usize) -> String {
        format!("{:015x}{seat}", self.number >> 4)
    }

    pub fn start_request(&self) -> StartGameRequest {
        StartGameRequest {
            game_id: self.id(),
            request_id: self.id(),
            players: (0..4).map(|seat| Player { id: self.player(seat), ..Default::default() }).collect(),
            rules: Some(self.script.rules.clone()),
            seed: Some(self.script.seed),
            ..Default::default()
        }
    }

    pub async fn start(&self, channel: &Channel) -> Result<(), Status> {
        call(channel, "/croupier.v1.GameEngine/StartGame", self.start_request()).await
    }

    pub fn is_over(&self) -> bool {
        self.played == self.script.steps.len()
    }

    pub async fn step(&mut self, channel: &Channel) -> Result<(), Status> {
        self.send(channel, self.script.steps[self.played].clone()).await
    }

    /// The state of whoever moves next, which is the largest.
    pub async fn look(&self, channel: &Channel) -> Result<(), Status> {
        call(channel, "/croupier.v1.GameEngine/GetState", self.look_request()).await
    }

    pub fn look_request(&self) -> GetStateRequest {
        let seat = if let Some(&Step::Move(seat, _)) = self.script.steps.get(self.played) { seat } else { 0 };
        GetStateRequest { game_id: self.id(), player_id: self.player(seat), ..Default::default() }
    }

    /// The `game_id`, `request_id` and `expected_version` of the next step.
    fn envelope(&self) -> (String, String, Option<i32>) {
        (self.id(), format!("{:036}", self.played), Some(self.played as i32 + 1))
    }

    pub fn move_request(&self, seat: usize, play: Move) -> MakeMoveRequest {
        let ((game_id, request_id, expected_version), player_id) = (self.envelope(), self.player(seat));
        MakeMoveRequest { game_id, request_id, expected_version, player_id, r#move: Some(play), expected_turn: None }
    }

    async fn send<Reply: Message + Default + 'static>(
        &mut self,
        channel: &Channel,
        step: Step,
    ) -> Result<Reply, Status> {
        let reply = match step {
            Step::Deal => {
                let (game_id, request_id, expected_version) = self.envelope();
                let request = DealFirstBatchRequest { game_id, request_id, expected_version, redeal: false };
                call(channel, "/croupier.v1.GameEngine/DealFirstBatch", request).await?
            }
            Step::NextRound => {
                let (game_id, request_id, expected_version) = self.envelope();
                let request = StartNextRoundRequest { game_id, request_id, expected_version, abandon_round: false };
                call(channel, "/croupier.v1.GameEngine/StartNextRound", request).await?
            }
            Step::Move(seat, play) => 'sent: {
                let request = self.move_request(seat, play);
                let Some(stream) = &self.link else {
                    break 'sent call(channel, "/croupier.v1.GameEngine/MakeMove", request).await?;
                };
                link::next(&stream.send(self.tag(), multiplex_command::Kind::MakeMove(request))).await;
                Reply::default()
            }
        };
        for watch in &self.watches {
            link::next(watch).await;
        }
        self.played += 1;
        Ok(reply)
    }
}
