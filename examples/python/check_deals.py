"""Checks each deal in a player's replay, read from standard input as grpcurl prints it. See docs/deals.md."""

import itertools
import json
import struct
import sys
from base64 import b64decode
from hashlib import sha256
from typing import Any

RANKS = "TWO THREE FOUR FIVE SIX SEVEN EIGHT NINE TEN JACK QUEEN KING ACE".split()
DECK = [{"rank": f"RANK_{r}", "suit": f"SUIT_{s}"} for s in ("CLUBS", "DIAMONDS", "HEARTS", "SPADES") for r in RANKS]


def require(holds: object, complaint: str) -> None:
    if not holds:
        sys.exit(f"Rejected: {complaint}")


def shuffled(cards: list[Any], seed: bytes, nth: int) -> list[Any]:
    blocks = (sha256(seed + struct.pack("<II", nth, block)).digest() for block in itertools.count())
    words, cards = (word for block in blocks for word in struct.unpack("<8I", block)), cards.copy()
    for size in range(len(cards), 1, -1):
        other = next(word * size >> 32 for word in words if word * size % 2**32 >= 2**32 % size)
        cards[size - 1], cards[other] = cards[other], cards[size - 1]
    return cards


def check_cards(events: list[tuple[str, Any]], stock: list[Any], seed: bytes) -> None:
    """Follows the pack through the deal. A card that this player was not shown is absent, and passes."""
    pile: list[Any] = []
    grids: dict[str, dict[int, Any]] = {}
    reshuffles = itertools.count(1)
    for kind, event in events:
        for taken in event["cards"] if kind == "cardsDealt" else [event] * (kind in ("pileStarted", "cardDrawn")):
            card = grids.setdefault(taken.get("playerId"), {})[taken.get("position")] = stock.pop(0)
            require(taken.get("card", card) == card, f"a card in {kind} is not the pack's")
        shown = event.get("discarded", event.get("card"))
        if "position" in event:
            require(grids[event["playerId"]].pop(event["position"], shown) == shown, "a grid's card is not the pack's")
        if kind in ("pileStarted", "cardDiscarded", "cardSwapped", "discardTaken"):
            pile = [*(pile[:-1] if kind == "discardTaken" else pile), shown]
        elif kind == "reshuffled":
            stock, pile = shuffled(pile[:-1], seed, next(reshuffles)), pile[-1:]
        elif kind == "playerReplaced":
            grids[event["successor"]["id"]] = grids.get(event["playerId"], {})


def check_deal(events: list[tuple[str, Any]], proof: dict[str, Any], state: dict[str, Any]) -> None:
    key, dealt = b64decode(proof["key"]), any(kind == "cardsDealt" for kind, _ in events)
    require(sha256(key).digest() == b64decode(events[0][1]["commitment"]), "the key is not the one committed to")
    cuts = [cut for kind, cut in itertools.takewhile(lambda e: e[0] != "cardsDealt", events) if kind == "deckCut"]
    require(cuts == proof.get("cuts", []), "the cuts are not those made before the deal")
    seed = sha256(key + b"".join(sha256(b64decode(cut["cut"])).digest() for cut in cuts)).digest()
    rules = state.get("golf", {}).get("rules", {"decks": 1})
    jokers = {"JOKERS_STANDARD": 2 * rules["decks"], "JOKERS_LUCKY_SWING": 1}.get(rules.get("jokers"), 0)
    pack = shuffled(DECK * rules["decks"] + [{"rank": "RANK_JOKER"}] * jokers, seed, 0)
    require(not dealt or proof.get("pack") == pack, "the pack is not the one that the key and the cuts give")
    check_cards(events, pack, seed)
    print(f"Round {state['round']} is as committed. Cuts:", {cut["playerId"]: cut["cut"] for cut in cuts})


def without_defaults(message: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in message.items() if value not in (None, "SUIT_UNSPECIFIED")}


text = sys.stdin.read()
require('"dealRevealed"' in text, "no deal in this replay has been revealed")
deal: list[tuple[str, Any]] = []
for version in json.loads("[" + text.replace("}\n{", "},{") + "]", object_hook=without_defaults):
    for outer in version.get("events", []):
        kind, event = next(item for item in outer.get("golf", outer).items() if item[0] != "actor")
        require(kind not in (("dealCommitted", "gameEnded") if deal else ("cardsDealt",)), "a deal has no proof")
        if kind == "dealCommitted":
            deal, opening = [(kind, event)], version["state"]
        elif kind == "dealRevealed":
            check_deal(deal, event, opening)
            deal = []
        elif deal:
            deal.append((kind, event))
