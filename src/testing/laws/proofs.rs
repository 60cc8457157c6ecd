//! The law of verifiable deals, on what clients are sent: each is revealed once, truly, and only when it is over.

use std::collections::BTreeSet;

use crate::{
    cards::sha256,
    grpc::wire::Viewpoint,
    proto::{DealProof, Phase, event::Kind},
    table::{Actor, Change, Command, Event},
};

/// Adds to `endings` what each deal was ended by.
pub fn every_deal_is_revealed_when_it_is_over(changes: &[Change], endings: &mut BTreeSet<&'static str>) {
    let last = &changes.last().unwrap().table;
    let verdict = last.decide(&Command::Declare { winners: Vec::new() }, Actor::Gateway, last.updated()).ok();
    // What a player who follows the events knows of the deal that is open, and its number of cards.
    let (mut open, mut revealed) = (None::<(DealProof, usize)>, Vec::<DealProof>::new());
    for Change { table, entry } in changes.iter().chain(&verdict) {
        let view = Viewpoint { table, viewer: None }.view(Some(entry));
        let (state, mut ended_by) = (view.state.unwrap(), "a score");
        for shown in view.events {
            match shown.kind.unwrap() {
                Kind::DealCommitted(new) => {
                    assert!(open.is_none() && revealed.iter().all(|old| old.commitment != new.commitment));
                    open = Some((DealProof { commitment: new.commitment, ..Default::default() }, 0));
                }
                Kind::DeckCut(cut) => open.as_mut().filter(|(_, dealt)| *dealt == 0).unwrap().0.cuts.push(cut),
                Kind::PackGathered(pack) => {
                    open.as_mut().filter(|(_, dealt)| *dealt == 0).unwrap().1 = pack.card_count as usize
                }
                Kind::DealThrownIn(_) => ended_by = "a redeal",
                Kind::RoundAbandoned(_) => ended_by = "abandoning",
                Kind::DealRevealed(proof) => {
                    let (known, dealt) = open.take().unwrap();
                    assert_eq!(
                        (&proof.commitment, &proof.cuts, proof.pack.len()),
                        (&known.commitment, &known.cuts, dealt)
                    );
                    assert_eq!(proof.commitment, sha256([&proof.key]));
                    endings.insert(if dealt == 0 {
                        "no deal"
                    } else if table.is_over() {
                        "the end"
                    } else {
                        ended_by
                    });
                    revealed.push(*proof);
                }
                Kind::CardsDealt(_) | Kind::Golf(_) | Kind::Hokm(_) | Kind::Pasur(_) | Kind::Kit(_) => {
                    assert!(open.is_some(), "play goes on after the revelation");
                }
                _ => {}
            }
        }
        assert_eq!(open.is_none(), matches!(state.phase(), Phase::RoundOver | Phase::GameOver), "{entry:?}");
        assert_eq!(state.deal_proof.as_deref(), open.as_ref().map(|(known, _)| known).or(revealed.last()));
        assert!(!table.is_over() || matches!(entry.events.last(), Some(Event::GameEnded(_))));
    }
    assert_eq!(open, None);
}
