"""Checks each deal in a player's replay, read from standard input as grpcurl prints it. See docs/deals.md."""

import itertools
import json
import struct
import sys
from base64 import b64decode
from collections import Counter, defaultdict
from hashlib import sha256
from typing import Any

Step = tuple[str, Any, Any]  # An event's kind, its fields, and the state after its change.
RANKS = "TWO THREE FOUR FIVE SIX SEVEN EIGHT NINE TEN JACK QUEEN KING ACE".split()
DECK = [{"rank": f"RANK_{r}", "suit": f"SUIT_{s}"} for s in ("CLUBS", "DIAMONDS", "HEARTS", "SPADES") for r in RANKS]
BUILT_IN = ("hearts", "spades", "shelem")
DEALING = ("cardsDealt", "cardsMoved")
GIVEN_UP = {"dealThrownIn": "and was thrown in", "roundAbandoned": "and was abandoned"}


def require(holds: object, complaint: str) -> None:
    if not holds:
        sys.exit(f"Rejected: {complaint}")


def skip(what: str) -> None:
    print(f"{what}, and that has NOT been checked.")
    skipped.append(what)


def shuffled(cards: list[Any], seed: bytes, nth: int) -> list[Any]:
    blocks = (sha256(seed + struct.pack("<II", nth, block)).digest() for block in itertools.count())
    words, cards = (word for block in blocks for word in struct.unpack("<8I", block)), cards.copy()
    for size in range(len(cards), 1, -1):
        other = next(word * size >> 32 for word in words if word * size % 2**32 >= 2**32 % size)
        cards[size - 1], cards[other] = cards[other], cards[size - 1]
    return cards


def pack_of(state: dict[str, Any], seed: bytes) -> list[Any]:
    if "kit" in state:
        is_usual = state["kit"]["pack"] == DECK
        require(is_usual or state["kit"]["game"] not in BUILT_IN, "the pack is not one deck")
        if not is_usual:
            print("The pack is said to be:", *map(short, state["kit"]["pack"]))
        return shuffled(state["kit"]["pack"], seed, 0)
    rules, players = state.get("golf", {}).get("rules", {"decks": 1}), len(state["players"])
    jokers = {"JOKERS_STANDARD": 2 * rules["decks"], "JOKERS_LUCKY_SWING": 1}.get(rules.get("jokers"), 0)
    cards = DECK * rules["decks"] + [{"rank": "RANK_JOKER"}] * jokers
    if "hokm" in state and players == 3:
        cards.remove({"rank": "RANK_TWO", "suit": "SUIT_HEARTS"})
    packs = (shuffled(cards, seed, nth) for nth in itertools.count())
    return next(pack for pack in packs if "pasur" not in state or not is_misdeal(pack[4 * players :][:4]))


def short(card: dict[str, str]) -> str:
    return "23456789TJQKA"[RANKS.index(card["rank"][5:])] + card["suit"][5] if "suit" in card else "XX"


def is_misdeal(pool: list[Any]) -> bool:
    ranks = [card["rank"] for card in pool]
    return "RANK_JACK" in ranks or max(ranks.count("RANK_QUEEN"), ranks.count("RANK_KING")) >= 3


def takers(kind: str, event: dict[str, Any], state: dict[str, Any], used: int) -> list[tuple[str, Any]]:
    """Who must get each card that an event takes off the stock, after `used` cards, and the event's word on it."""
    ids = [player["id"] for player in state.get("players", [])]
    order = [ids[(state["dealerIdx"] + 1 + nth) % len(ids)] for nth in range(6 * len(ids))]
    if kind == "cardsDealt":
        each = 6 if "golf" in state else 5 if "hokm" in state and not used else 4
        is_due = not used or (used > 4 * len(ids) if "pasur" in state else "hokm" in state and len(ids) > 2)
        due = [(taker, nth // len(ids) if each == 6 else None) for nth, taker in enumerate(order[: each * len(ids)])]
        require(is_due and [(it["playerId"], it.get("position")) for it in event["cards"]] == due, "a card went astray")
        return list(zip(order, event["cards"], strict=False))
    if kind == "poolLaid":
        require((used, len(event["cards"])) == (4 * len(ids), 4), "the pool went astray")
        return [("", {"card": card}) for card in event["cards"]]
    if kind in ("cardOffered", "offerKept", "offerDeclined"):
        turn, is_answer = divmod(used - 10, 2)
        require((event["playerId"], kind != "cardOffered") == (order[turn % 2], is_answer), "a draw went astray")
        return [(event["playerId"], {"card": event.get("card") or event.get("thrown") or event.get("taken")})]
    return [(event.get("playerId", ""), event)] if kind in ("pileStarted", "cardDrawn") else []


def check_cards(steps: list[Step], pack: list[Any], seed: bytes) -> None:
    """Follows the pack through the deal, and holds each card that is shown to the one that should lie there."""
    hands: dict[str, list[Any]] = defaultdict(list)  # The pool is the hand of "". None is a card laid aside unseen.
    grids: dict[str, dict[int, Any]] = defaultdict(dict)
    pile: list[Any] = []
    stock, reshuffles = pack.copy(), itertools.count(1)

    def give_up(holder: str, cards: list[Any]) -> None:
        for card in cards:
            require(card and card in hands[holder], "a card played is not the pack's")
            hands[holder].remove(card)
        first_five = sum(card in pack[:10] for card in hands[holder])
        require(first_five >= hands[holder].count(None), "a card played had been laid aside")

    for kind, event, state in steps:
        who, viewer = event.get("playerId"), state.get("viewerId", "")
        for taker, told in takers(kind, event, state, len(pack) - len(stock)):
            card = stock.pop(0)
            if "position" in told:
                grids[taker][told["position"]] = card
            else:
                hands[taker].append(card)
                may_be_hidden = taker not in (viewer, "") and not told.get("card")
                require(may_be_hidden or told.get("card") == card, "a card taken is not the pack's")
        if kind in ("offerKept", "offerDeclined"):
            del hands[who][-1 if kind == "offerKept" else -2]
        elif kind == "cardLaidAside" and who != viewer:
            hands[who].append(None)
        elif kind in ("cardPlayed", "cardDiscarded", "cardSwapped", "cardLaidAside"):
            give_up(who, [event.get("card")])
        if "pasur" in state and kind in ("cardPlayed", "poolSwept"):
            give_up("", event.get("captured", event.get("cards", [])))
            hands[""] += [event["card"]] if kind == "cardPlayed" and not event.get("captured") else []
        shown = event.get("discarded", event.get("card"))
        if "position" in event:
            require(grids[who].pop(event["position"], shown) == shown, "a grid's card is not the pack's")
        if kind in ("pileStarted", "cardDiscarded", "cardSwapped", "discardTaken"):
            pile = [*(pile[:-1] if kind == "discardTaken" else pile), shown]
        elif kind == "reshuffled":
            require(not stock, "the stock was changed before it ran out")
            stock, pile = shuffled(pile[:-1], seed, next(reshuffles)), pile[-1:]
        elif kind == "playerReplaced":
            hands[event["successor"]["id"]], grids[event["successor"]["id"]] = hands[who], grids[who]


class KitTable:
    """The piles of a kit game, each from its bottom card. A card is the set of those that it may be."""

    def __init__(self, pack: list[Any], seed: bytes) -> None:
        self.piles: dict[tuple[str, int], list[set[str]]] = defaultdict(list)
        self.piles["stock", -1] = [{short(card)} for card in reversed(pack)]
        self.copies, self.seed, self.shuffles = Counter(map(short, pack)), seed, itertools.count(1)

    def pile(self, state: dict[str, Any], name: str, owner: str) -> list[set[str]]:
        """Ids change with a seat's holder, so a pile goes by the number of its first seat."""
        if any(pile.get("ofSide") for pile in state["kit"]["piles"] if pile["name"] == name):
            owner = next(side["playerIds"][0] for side in state["kit"]["sides"] if owner in side["playerIds"])
        return self.piles[name, [player["id"] for player in state["players"]].index(owner) if owner else -1]

    def take(self, pile: list[set[str]], shown: dict[str, str] | None, from_top: bool) -> set[str]:
        require(pile, "a card went astray")
        if not shown:
            pile[:] = pile if from_top else [set().union(*pile) for _ in pile]
            return pile.pop()
        card = short(shown)
        places = [place for place in range(len(pile))[-1 if from_top else 0 :] if card in pile[place]]
        require(places, "a card taken is not the pack's")
        # Of the cards that it may have been, the best known is taken, and the others may now be what that one could.
        taken = min(reversed(places), key=lambda place: len(pile[place]))
        for place in places:
            pile[place] = pile[place] | pile[taken]
        del pile[taken]
        if self.copies[card] == 1:
            for other in itertools.chain(*self.piles.values()):
                other.discard(card)
        return {card}

    def shuffle(self, pile: list[set[str]]) -> None:
        nth, seen = next(self.shuffles), Counter[str]()
        if any(len(card) != 1 for card in pile):
            skip("Cards that this player has not seen were reshuffled")
            pile[:] = [set().union(*pile) for _ in pile]
            return
        order = [*map(short, DECK), "XX"]
        copies = []
        for (card,) in pile:
            seen[card] += 1
            copies.append((card == "XX", seen[card], order.index(card)))
        pile[:] = [{order[place]} for *_, place in reversed(shuffled(sorted(copies), self.seed, nth))]

    def follow(self, kind: str, event: dict[str, Any], state: dict[str, Any]) -> None:
        source, target = (
            self.pile(state, event[end]["name"], event[end].get("ownerId", ""))
            if isinstance(event.get(end), dict)
            else []
            for end in ("from" if "from" in event else "pile", "to")
        )
        if kind == "cardsDealt":
            ids = [player["id"] for player in state["players"]]
            require(len(event.get("cards", [])) % len(ids) == 0, "a card went astray")
            for nth, flight in enumerate(event.get("cards", [])):
                require(flight["playerId"] == ids[(state["dealerIdx"] + 1 + nth) % len(ids)], "a card went astray")
                card = self.take(self.piles["stock", -1], flight.get("card"), from_top=True)
                self.pile(state, event["pile"], flight["playerId"]).append(card)
        elif kind == "cardsMoved":
            if event["from"]["name"] == "stock":
                is_widow = event.get("fromTop") and event["to"]["name"] == "widow"
                require(is_widow or state["kit"]["game"] not in BUILT_IN, "a card went astray")
                if not event.get("fromTop"):
                    skip("The rules picked cards out of the stock")
            for shown in event.get("cards") or [None] * event["count"]:
                target.append(self.take(source, shown, event.get("fromTop", False)))
        elif kind == "cardsShown":
            require(
                all(short(card) in set().union(*source) for card in event.get("cards", [])),
                "a card shown is not the pack's",
            )
        elif kind == "holdingTold":
            among = set(map(short, event.get("among", [])))
            is_so = any(card & among for card in source) if event.get("holds") else all(card - among for card in source)
            require(is_so, "what was told of a pile is not the pack's")
        elif kind == "pileShuffled":
            self.shuffle(source)


def check_piles(steps: list[Step], pack: list[Any], seed: bytes) -> None:
    table = KitTable(pack, seed)
    for step in steps:
        table.follow(*step)


def check_deal(steps: list[Step], proof: dict[str, Any]) -> None:
    key, state, dealt = b64decode(proof["key"]), steps[0][2], any(kind in DEALING for kind, _, _ in steps)
    commitments = {b64decode(shown["commitment"]) for shown in (steps[0][1], state["dealProof"])}
    require(commitments == {sha256(key).digest()}, "the key is not the one committed to")
    cuts = [cut for kind, cut, _ in itertools.takewhile(lambda s: s[0] not in DEALING, steps) if kind == "deckCut"]
    require(cuts == proof.get("cuts", []), "the cuts are not those made before the deal")
    require(len({cut["playerId"] for cut in cuts}) == len(cuts), "somebody cut twice")
    require(len(cuts) == 1 or all(cut["playerId"] != "croupier:cut" for cut in cuts), "the engine cut after a player")
    seed = sha256(key + b"".join(sha256(b64decode(cut["cut"])).digest() for cut in cuts)).digest()
    if dealt or "kit" not in state:
        pack = pack_of(state, seed)
        require(not dealt or proof.get("pack") == pack, "the pack is not the one that the key and the cuts give")
        (check_piles if "kit" in state else check_cards)(steps, pack, seed)
    given_up = "".join(f", {note}" for kind, _, _ in steps if (note := GIVEN_UP.get(kind)))
    print(f"Round {state['round']} is as committed{given_up}. Cuts:", [(cut["playerId"], cut["cut"]) for cut in cuts])
    if dealt and not cuts:
        print("It had no cut, so anybody could have worked out its cards from the commitment.")


def without_defaults(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: it for name, it in fields.items() if it is not None and (name, it) != ("suit", "SUIT_UNSPECIFIED")}


deal: list[Step] = []
skipped: list[str] = []
checked = 0
for version in json.loads("[" + sys.stdin.read().replace("}\n{", "},{") + "]", object_hook=without_defaults):
    # All of a change's events name a seat by its new holder, so a change of seats is followed first.
    for outer in sorted(version.get("events", []), key=lambda outer: "playerReplaced" not in outer):
        inner = outer.get("golf") or outer.get("hokm") or outer.get("pasur") or outer.get("kit") or outer
        kind, event = next(item for item in inner.items() if item[0] != "actor")
        require(kind not in (("dealCommitted", "gameEnded") if deal else DEALING), "a deal has no proof")
        if kind == "dealRevealed":
            check_deal(deal, event)
            deal, checked = [], checked + 1
        elif deal or kind == "dealCommitted":
            deal.append((kind, event, version["state"]))
require(checked, "no deal in this replay has been revealed")
if deal:
    skip(f"Round {deal[0][2]['round']} has a deal that is not revealed in this replay")
sys.exit(2 if skipped else 0)
