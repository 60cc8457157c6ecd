//! From format 1 to format 2.
//!
//! Format 1 left two outcomes to be worked out again: Golf's deal, and where the chip goes when its
//! holder leaves. Release 1's rules for those are kept here, so that no later rule can change them.

use prost::Message;

use super::types::*;
use crate::format::v2::{self, golf, hokm, setup, table};

/// Takes one game's records, in order.
#[derive(Default)]
pub struct Upgrader {
    /// In order of play.
    open_seats: Vec<Seat>,
    dealer: Seat,
    pack: Vec<Card>,
}

impl Upgrader {
    /// `None` if the bytes are not a record.
    pub fn upgrade(&mut self, version: u32, bytes: &[u8]) -> Option<v2::Body> {
        let (Record { setup, receipt, elapsed, clock, actor, events }, []) = postcard::take_from_bytes(bytes).ok()?
        else {
            return None;
        };
        let record = table::Record {
            setup: setup.map(|setup| Box::new(self.setup(setup))),
            elapsed,
            clock,
            actor: match actor {
                Actor::Player => 0,
                Actor::Gateway => 1,
                Actor::Bot => 2,
                Actor::Clock => 3,
                Actor::AutoAdvance => 4,
            },
            events: events.into_iter().map(|event| table::Event { kind: Some(self.event(event)) }).collect(),
            ..Default::default()
        };
        let receipt = receipt.map(|(request, content)| table::Receipt {
            version,
            request: request.into(),
            content: content.into(),
        });
        Some(v2::Body { records: vec![record.encode_to_vec()], receipts: receipt.into_iter().collect() })
    }

    fn setup(&mut self, setup: Setup) -> setup::Setup {
        self.open_seats = (0..6).take(setup.players.len()).collect();
        setup::Setup {
            id: setup.id,
            players: setup.players.into_iter().map(player).collect(),
            draw_for_dealer: setup.draw_for_dealer,
            key: setup.key.into(),
            fixed_deal: setup.fixed_deal,
            decks: setup.decks,
            turn_timeout: setup.turn_timeout,
            bot_delay: setup.bot_delay,
            auto_advance: setup.auto_advance,
            options: Some(options(setup.options)),
            ..Default::default()
        }
    }

    /// The open seats, starting after `seat`.
    fn round_from(&self, seat: Seat) -> Vec<Seat> {
        let (up_to, after) = self.open_seats.split_at(self.open_seats.partition_point(|&open| open <= seat));
        [after, up_to].concat()
    }

    fn event(&mut self, event: Event) -> table::Kind {
        use table::Kind;
        match event {
            Event::DealerDrawn(turned) => Kind::DealerDrawn(seat_cards(turned)),
            Event::RoundStarted { dealer } => {
                self.dealer = dealer;
                Kind::RoundStarted(dealer.into())
            }
            Event::PackGathered(pack) => {
                self.pack.clone_from(&pack);
                Kind::PackGathered(pack)
            }
            Event::Game(GameEvent::Golf(event)) => Kind::Golf(golf::Event { kind: Some(self.golf_event(event)) }),
            Event::Game(GameEvent::Hokm(event)) => Kind::Hokm(hokm::Event { kind: Some(hokm_event(event)) }),
            Event::RoundAbandoned => Kind::RoundAbandoned(()),
            Event::SeatClosed(seat) => {
                self.open_seats.retain(|&open| open != seat);
                if seat == self.dealer {
                    self.dealer = self.round_from(seat).first().copied().unwrap_or(seat);
                }
                Kind::SeatClosed(table::SeatClosed { seat: seat.into(), dealer: self.dealer.into() })
            }
            Event::PlayerReplaced { seat, predecessor, successor } => Kind::PlayerReplaced(table::PlayerReplaced {
                seat: seat.into(),
                predecessor,
                successor: Some(player(successor)),
            }),
            Event::GameEnded { reason, winners } => {
                Kind::GameEnded(table::GameEnded { reason, winners: winners.into(), departures: None })
            }
        }
    }

    /// One card at a time from the top of the pack, starting after the dealer, until each seat has six.
    fn deal_grids(&self) -> golf::Grids {
        let order = self.round_from(self.dealer);
        let grid = |(nth, &seat): (usize, &Seat)| golf::Grid {
            seat: seat.into(),
            cards: self.pack.iter().skip(nth).step_by(order.len()).take(6).copied().collect(),
        };
        golf::Grids { grids: order.iter().enumerate().map(grid).collect() }
    }

    fn golf_event(&self, event: GolfEvent) -> golf::Kind {
        use golf::Kind;
        let placing = |Placing { seat, slot, card }, discarded: Card| golf::Placing {
            seat: seat.into(),
            slot: slot.into(),
            card: card.into(),
            discarded: discarded.into(),
        };
        match event {
            GolfEvent::GridsDealt => Kind::GridsDealt(self.deal_grids()),
            GolfEvent::PileStarted(card) => Kind::PileStarted(card.into()),
            GolfEvent::TurnStarted(seat) => Kind::TurnStarted(seat.into()),
            GolfEvent::Flipped(placed) => Kind::Flipped(placing(placed, 0)),
            GolfEvent::Reshuffled(stock) => Kind::Reshuffled(stock),
            GolfEvent::Drew(seat, card) => Kind::Drew(seat_card(seat, card)),
            GolfEvent::Swapped(placed, discarded) => Kind::Swapped(placing(placed, discarded)),
            GolfEvent::TookDiscard(placed, discarded) => Kind::TookDiscard(placing(placed, discarded)),
            GolfEvent::Discarded { seat, card, then } => {
                Kind::Discarded(golf::Discarded { seat: seat.into(), card: card.into(), then })
            }
            GolfEvent::SkippedFlip(seat) => Kind::SkippedFlip(seat.into()),
            GolfEvent::Knocked(seat) => Kind::Knocked(seat.into()),
            GolfEvent::Revealed(placed) => Kind::Revealed(placing(placed, 0)),
            GolfEvent::WentOut(seat) => Kind::WentOut(seat.into()),
            GolfEvent::RoundScored(scores) => {
                Kind::RoundScored(golf::Scores { scores: scores.into_iter().map(golf_score).collect() })
            }
        }
    }
}

fn golf_score(GolfScore { seat, columns, adjustments, won }: GolfScore) -> golf::Score {
    let adjustment = |(rule, points): (Variant, i8)| golf::Adjustment { rule, points: points.into() };
    golf::Score {
        seat: seat.into(),
        columns: columns.map(i32::from).into(),
        adjustments: adjustments.into_iter().map(adjustment).collect(),
        won,
    }
}

fn hokm_event(event: HokmEvent) -> hokm::Kind {
    use hokm::Kind;
    match event {
        HokmEvent::BatchDealt { batch, cards } => {
            Kind::BatchDealt(v2::BatchDealt { batch: batch.into(), cards: Some(seat_cards(cards)) })
        }
        HokmEvent::TrumpSelected { hakem, trump } => {
            Kind::TrumpSelected(hokm::TrumpSelected { hakem: hakem.into(), trump })
        }
        HokmEvent::CardPlayed(seat, card) => Kind::CardPlayed(seat_card(seat, card)),
        HokmEvent::TrickWon(seat, card) => Kind::TrickWon(seat_card(seat, card)),
        HokmEvent::RoundScored { winners, points } => {
            Kind::RoundScored(hokm::RoundScored { winners, points: points.into(), baam: false })
        }
    }
}

fn options(options: Options) -> setup::Options {
    match options {
        Options::Golf { rounds, decks, initial_flips, flip_mode, jokers, house_rules } => {
            setup::Options::Golf(golf::Options {
                rounds: rounds.into(),
                decks: decks.into(),
                initial_flips: initial_flips.into(),
                flip_mode,
                jokers,
                house_rules: (0..).zip(house_rules).filter(|&(_, on)| on).map(|(number, _)| number).collect(),
            })
        }
        Options::Hokm { target_points, no_kot, rotate_every_round } => setup::Options::Hokm(hokm::Options {
            target_points: target_points.into(),
            house_rules: (0..)
                .zip([no_kot, rotate_every_round])
                .filter(|&(_, on)| on)
                .map(|(number, _)| number)
                .collect(),
        }),
    }
}

fn player(Player { id, name, bot }: Player) -> setup::Player {
    setup::Player { id, name, bot }
}

fn seat_card(seat: Seat, card: Card) -> v2::SeatCard {
    v2::SeatCard { seat: seat.into(), card: card.into() }
}

fn seat_cards(pairs: Vec<(Seat, Card)>) -> v2::SeatCards {
    let (seats, cards) = pairs.into_iter().unzip();
    v2::SeatCards { seats, cards }
}

pub fn upgrade_roster(bytes: &[u8]) -> Option<v2::Roster> {
    let players: Vec<Player> = postcard::from_bytes(bytes).ok()?;
    Some(v2::Roster { players: players.into_iter().map(player).collect(), ..Default::default() })
}
