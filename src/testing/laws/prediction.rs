//! The law that nothing public predicts a pack. The secrecy law cannot see this fault: a commitment is meant to vary
//! with its key, and so could be the very seed of the deal without breaking that law.

use std::collections::BTreeSet;

use prost::encoding::{DecodeContext, WireType, decode_key, decode_varint, skip_field};

use super::sent_to;
use crate::{
    cards::{Card, Digest, Key, Seed, sha256},
    games::Chance,
    table::{Change, Cut, Event, Table},
};

/// Tries each byte string that a spectator has been sent, and its digest, as a game's key, as a deal's key and as a
/// seed. A verifiable deal is attacked with all that came before its revelation. Returns how many deals nobody had cut.
pub fn nothing_public_predicts_a_pack(changes: &[Change]) -> usize {
    let (mut public, mut secret_deals) = (BTreeSet::new(), Vec::new());
    let (mut deals, mut uncut) = (0, 0);
    for change in changes {
        for event in &change.entry.events {
            match event {
                Event::PackGathered(pack) => {
                    deals += 1;
                    let cuts = change.table.proof().map_or(Vec::new(), |proof| proof.cuts.clone());
                    let by_players = cuts.iter().filter(|cut| !cut.player.starts_with("croupier:")).count();
                    uncut += usize::from(change.table.proof().is_some() && by_players == 0);
                    secret_deals.push((deals, pack.expose(), cuts, &change.table));
                }
                Event::DealRevealed(_) => {
                    for (deal, pack, cuts, table) in secret_deals.drain(..) {
                        assert!(predictions(&public, deal, &cuts, table).all(|guess| guess != pack), "deal {deal}");
                    }
                }
                _ => {}
            }
        }
        collect_strings(&sent_to(None, change), &mut public);
    }
    for (deal, pack, cuts, table) in secret_deals {
        assert!(predictions(&public, deal, &cuts, table).all(|guess| guess != pack), "deal {deal}");
    }
    uncut
}

fn predictions(public: &BTreeSet<Vec<u8>>, deal: u32, cuts: &[Cut], table: &Table) -> impl Iterator<Item = Vec<Card>> {
    let as_secrets = |bytes: &Vec<u8>| Digest::try_from(&bytes[..]).into_iter().chain([sha256([bytes])]);
    public.iter().flat_map(as_secrets).flat_map(move |secret| {
        let key = Key::new(secret);
        let seeds = [None, Some(Seed::of_uncut_deal(secret)), key.seed(cuts.iter().map(|cut| &*cut.bytes))];
        seeds.map(|seed| table.game().shuffled_pack(Chance { shuffler: &key, deal, seed }).unwrap())
    })
}

/// Adds the strings in a protobuf message, at any depth: those as long as a key, and those that are not messages.
/// Returns whether `bytes` were a message.
fn collect_strings(mut bytes: &[u8], found: &mut BTreeSet<Vec<u8>>) -> bool {
    while !bytes.is_empty() {
        let Ok((number, wire_type)) = decode_key(&mut bytes) else { return false };
        if wire_type == WireType::LengthDelimited {
            let length = decode_varint(&mut bytes).map_or(usize::MAX, |length| length as usize);
            let Some(field) = bytes.split_off(..length) else { return false };
            if !collect_strings(field, found) || field.len() == size_of::<Digest>() {
                found.insert(field.to_vec());
            }
        } else if skip_field(wire_type, number, &mut bytes, DecodeContext::default()).is_err() {
            return false;
        }
    }
    true
}
