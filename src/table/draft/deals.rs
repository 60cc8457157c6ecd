//! Dealing; and for a verifiable deal, the commitment and the cuts before it, and the revelation after.

use super::Draft;
use crate::{
    games::{Chance, FaceDown, Phase, Refusal},
    seating::Seat,
    table::{Cut, Event, Table, TableRefusal, proof::ENGINE_CUTTER},
};

/// In one change.
const MOST_REDEALS: usize = 100;

impl Draft<'_> {
    /// On a cleared table.
    pub(super) fn open_deal(&mut self) -> Result<(), TableRefusal> {
        if self.table.setup.verifiable_deals {
            self.push(Event::DealCommitted(self.shuffler.deal_key(self.table.version + 1)));
        } else if !self.table.game.dealt_on_request() {
            self.deal()?;
        }
        Ok(())
    }

    pub fn cut(&mut self, seat: Seat, bytes: &[u8], commitment: &[u8]) -> Result<(), TableRefusal> {
        self.table.check_running()?;
        self.table.check_has_rules()?;
        let deal = self.table.verifiable_deal.as_ref().ok_or(TableRefusal::NotVerifiable)?;
        if self.table.phase() != Phase::AwaitingDeal || deal.shown.commitment != commitment {
            return Err(TableRefusal::CutTooLate);
        }
        if deal.cut_by.contains(seat) {
            return Err(TableRefusal::AlreadyCut);
        }
        self.push(Event::DeckCut {
            seat,
            cut: Cut { player: self.table.player(seat).id.clone(), bytes: bytes.into() },
        });
        Ok(())
    }

    pub fn deal_on_request(&mut self, redeal: bool) -> Result<(), TableRefusal> {
        let verifiable = self.table.setup.verifiable_deals;
        self.table.check_in_play()?;
        self.check_game(verifiable || self.table.game.dealt_on_request())?;
        self.table.check_running()?;
        self.table.check_has_rules()?;
        match self.table.phase() {
            Phase::RoundOver => Err(Refusal::RoundOver.into()),
            Phase::AwaitingDeal => self.deal(),
            _ if !redeal => Err(Refusal::AlreadyDealt.into()),
            _ if verifiable => self.throw_in(),
            _ => self.deal(),
        }
    }

    pub(super) fn throw_in(&mut self) -> Result<(), TableRefusal> {
        if self.events.iter().filter(|&event| *event == Event::DealThrownIn).count() >= MOST_REDEALS {
            return Err(TableRefusal::RulesFault("every deal is thrown in"));
        }
        self.push(Event::DealThrownIn);
        self.reveal();
        self.open_deal()
    }

    /// Every deal starts from a whole pack: the next fixed deck, or else a fresh shuffle.
    fn deal(&mut self) -> Result<(), TableRefusal> {
        self.cut_if_nobody_has();
        let Table { setup, game, deals, .. } = &self.table;
        let chance = Chance { deal: deals.saturating_add(1), ..self.chance() };
        let pack = setup.decks.get(*deals as usize).cloned().or_else(|| game.shuffled_pack(chance).map(FaceDown::new));
        self.push(Event::PackGathered(pack.ok_or(TableRefusal::RulesFault("every shuffle is a misdeal"))?));
        if let Some(event) = self.table.game.deal(self.table.seating, self.chance())? {
            self.push(Event::Game(event));
        }
        if self.table.game.is_thrown_in() { self.throw_in() } else { Ok(()) }
    }

    /// A verifiable deal needs a cut to be secret. The engine makes one from the dealer's seat.
    fn cut_if_nobody_has(&mut self) {
        if self.table.verifiable_deal.as_ref().is_some_and(|deal| deal.seed.is_none()) {
            let cut = Cut { player: ENGINE_CUTTER.into(), bytes: self.shuffler.cut(self.table.version + 1).into() };
            self.push(Event::DeckCut { seat: self.table.seating.dealer(), cut });
        }
    }

    /// The deal is over, and none of its cards can be played again.
    pub(super) fn reveal(&mut self) {
        if let Some(proof) = self.table.verifiable_deal.as_ref().and_then(|deal| deal.revelation()) {
            self.push(Event::DealRevealed(proof.into()));
        }
    }
}
