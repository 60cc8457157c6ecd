"""Gives the checker whole games as grpcurl prints them, true and altered. Needs an engine with Crazy Eights."""

import base64
import copy
import json
import os
import random
import subprocess
import sys
import unittest

import grpc

from croupier.v1 import engine_pb2, engine_pb2_grpc, game_pb2

ADDRESS = os.environ["CROUPIER_ADDRESS"]
GAMES = {
    "hokm": (4, {"hokm": {"target_points": 2}}),
    "hokm for two": (2, {"hokm": {"target_points": 2, "no_trump_calls": True}}),
    "hokm for three": (3, {"hokm": {"target_points": 2}}),
    "pasur for two": (2, {"pasur": {}}),
    "pasur for three": (3, {"pasur": {"target_points": 30}}),
    "pasur for four": (4, {"pasur": {"target_points": 30}}),
    "golf": (6, {"golf": {"rounds": 3, "decks": 1, "jokers": "JOKERS_LUCKY_SWING", "flip_as_action": True}}),
    "golf with two decks": (5, {"golf": {"rounds": 2, "jokers": "JOKERS_STANDARD", "knock_early": True}}),
}


def play(players, rules, cutters=2):
    """Plays to the end, with cuts, a redeal, a change of seats and, in Golf, enough draws to empty the stock."""
    engine, luck = engine_pb2_grpc.GameEngineStub(grpc.insecure_channel(ADDRESS)), random.Random(1)
    seats = [{"id": f"p{seat}"} for seat in range(players)]
    state = engine.StartGame(engine_pb2.StartGameRequest(players=seats, verifiable_deals=True, **rules)).state
    game = {"game_id": state.game_id}
    while state.phase != game_pb2.PHASE_GAME_OVER:
        if state.phase == game_pb2.PHASE_AWAITING_DEAL:
            for player in luck.sample(list(state.players), cutters):
                cut = {"player_id": player.id, "cut": luck.randbytes(8), "commitment": state.deal_proof.commitment}
                engine.CutDeck(engine_pb2.CutDeckRequest(**game, **cut))
            state = engine.DealFirstBatch(engine_pb2.DealFirstBatchRequest(**game)).state
        elif state.phase == game_pb2.PHASE_ROUND_OVER:
            state = engine.StartNextRound(engine_pb2.StartNextRoundRequest(**game)).state
        elif state.version == 5:
            state = engine.DealFirstBatch(engine_pb2.DealFirstBatchRequest(**game, redeal=True)).state
        elif state.version == 15:
            request = engine_pb2.ReplacePlayerRequest(**game, player_id="p0", successor={"id": "heir"})
            state = engine.ReplacePlayer(request).state
        else:
            mover = {**game, "player_id": state.waiting_for[0]}
            moves = engine.GetState(engine_pb2.GetStateRequest(**mover)).state.legal_moves
            dawdling = [move for move in moves if move.golf.WhichOneof("kind") in ("draw", "discard")]
            move = luck.choice(dawdling if dawdling and state.version < 80 else list(moves))
            state = engine.MakeMove(engine_pb2.MakeMoveRequest(**mover, move=move)).state
    return state


def replay(game_id, *flags):
    request = json.dumps({"game_id": game_id, "player_id": "p1", "after_version": 0})
    command = ["grpcurl", "-plaintext", *flags, "-d", request, ADDRESS, "croupier.v1.GameEngine/WatchGame"]
    return subprocess.check_output(command, text=True)


def check(text):
    return subprocess.run([sys.executable, "-I", "-S", "check_deals.py"], input=text, text=True, capture_output=True)


def events(versions, *kinds):
    outers = (outer for version in versions for outer in version["events"])
    inners = (
        outer.get("golf") or outer.get("hokm") or outer.get("pasur") or outer.get("kit") or outer for outer in outers
    )
    return [body for inner in inners for kind, body in inner.items() if kind in kinds]


def another_card(card):
    card.update(rank="RANK_TWO" if card["rank"] != "RANK_TWO" else "RANK_TEN", suit="SUIT_CLUBS")


def other_bytes(message, field):
    message[field] = base64.b64encode(b"\0" * 32).decode()


def alter_a_card_dealt(versions):
    flights = [flight for batch in events(versions, "cardsDealt") for flight in batch["cards"]]
    another_card([seen for seen in flights + events(versions, "cardFlipped") if "card" in seen][-1]["card"])


def alter_a_cut_everywhere(versions):
    other_bytes(events(versions, "deckCut")[0], "cut")
    other_bytes(events(versions, "dealRevealed")[0]["cuts"][0], "cut")


def exchange_two_flights(versions):
    first, second = events(versions, "cardsDealt")[0]["cards"][:2]
    first["playerId"], second["playerId"] = second["playerId"], first["playerId"]


def hide_a_card_of_ones_own(versions):
    flights = [flight for batch in events(versions, "cardsDealt") for flight in batch["cards"]]
    del next(seen for seen in flights + events(versions, "cardDrawn") if "card" in seen)["card"]


def alter_a_card_of_another_player(versions):
    played = events(versions, "cardPlayed", "cardDiscarded")
    theirs = [event for event in played if event["playerId"] != "p1"]
    theirs[-1]["card"] = {"rank": "RANK_JOKER", "suit": "SUIT_CLUBS"}


def cut_twice(versions):
    first, second = events(versions, "deckCut")[:2]
    second["playerId"] = events(versions, "dealRevealed")[0]["cuts"][1]["playerId"] = first["playerId"]


def cut_last_as_the_engine(versions):
    events(versions, "deckCut")[1]["playerId"] = "croupier:cut"
    events(versions, "dealRevealed")[0]["cuts"][1]["playerId"] = "croupier:cut"


def play_a_card_that_was_thrown_away(versions):
    thrown = [event["thrown"] for event in events(versions, "offerKept") if "thrown" in event]
    [event for event in events(versions, "cardPlayed") if event["playerId"] == "p1"][-1]["card"] = thrown[-1]


def give_away_a_draw(versions):
    offer = next(event for event in events(versions, "cardOffered") if "card" in event)
    offer["playerId"] = "p0"
    del offer["card"]


def play_the_cards_laid_aside(versions):
    last_deal = versions[max(nth for nth, version in enumerate(versions) if events([version], "cardsDealt")) :]
    flights, pack = events(last_deal, "cardsDealt")[0]["cards"], events(last_deal, "dealRevealed")[0]["pack"]
    five = [card for flight, card in zip(flights, pack, strict=False) if flight["playerId"] != "p1"]
    theirs = [event for event in events(last_deal, "cardPlayed") if event["playerId"] != "p1"]
    for event, card in zip(theirs, five, strict=False):
        event["card"] = card


def lay_the_pool_first(versions):
    told = next(version for version in versions if events([version], "poolLaid"))["events"]
    told[-2:] = told[:-3:-1]


def capture_a_card_from_nowhere(versions):
    next(event for event in events(versions, "cardPlayed") if "captured" in event)["captured"] *= 2


def reshuffle_early(versions):
    version = next(version for version in versions if events([version], "cardDrawn"))
    version["events"].insert(0, {"golf": {"reshuffled": {}}})


def drop_the_last_proof(versions):
    versions[-1]["events"] = [event for event in versions[-1]["events"] if "dealRevealed" not in event]


def alter_a_draw_after_a_reshuffle(versions):
    after = next(nth for nth, version in enumerate(versions) if events([version], "reshuffled"))
    another_card(next(draw for draw in events(versions[after:], "cardDrawn") if "card" in draw)["card"])


FORGERIES = [
    ("not the pack's", alter_a_card_dealt),
    ("the pack is not", lambda versions: another_card(events(versions, "dealRevealed")[-1]["pack"][-1])),
    ("the pack is not", alter_a_cut_everywhere),
    ("the cuts are not", lambda versions: other_bytes(events(versions, "deckCut")[-1], "cut")),
    ("the cuts are not", lambda versions: events(versions, "dealRevealed")[1]["cuts"].reverse()),
    ("the key is not", lambda versions: other_bytes(events(versions, "dealRevealed")[-1], "key")),
    ("the key is not", lambda versions: other_bytes(events(versions, "dealCommitted")[0], "commitment")),
    ("the key is not", lambda versions: other_bytes(versions[0]["state"]["dealProof"], "commitment")),
    ("went astray", exchange_two_flights),
    ("a card taken is not", hide_a_card_of_ones_own),
    ("a card played is not", alter_a_card_of_another_player),
    ("a card played is not", lambda versions: events(versions, "cardPlayed", "cardDiscarded")[-1].pop("card")),
    ("cut twice", cut_twice),
    ("the engine cut after", cut_last_as_the_engine),
    ("has no proof", drop_the_last_proof),
]
OF_ONE_GAME = {
    "golf": [("not the pack's", alter_a_draw_after_a_reshuffle), ("before it ran out", reshuffle_early)],
    "hokm for two": [
        ("a card played is not", play_a_card_that_was_thrown_away),
        ("a draw went astray", give_away_a_draw),
        ("had been laid aside", play_the_cards_laid_aside),
    ],
    "pasur for two": [
        ("a card taken is not", lambda versions: another_card(events(versions, "poolLaid")[0]["cards"][3])),
        ("the pool went astray", lay_the_pool_first),
        ("a card played is not", capture_a_card_from_nowhere),
    ],
}


def play_a_card_of_another_seat(versions):
    plays = [move for move in events(versions, "cardsMoved") if move["from"]["name"] == "hand" and "cards" in move]
    theirs = next(move for move in reversed(plays) if move["from"]["ownerId"] != "p1")
    theirs["cards"] = next(move for move in reversed(plays) if move["from"]["ownerId"] == "p1")["cards"]


def alter_a_card_after_a_shuffle(versions):
    after = next(nth for nth, version in enumerate(versions) if events([version], "pileShuffled"))
    draws = [move for move in events(versions[after:], "cardsMoved") if move["from"]["name"] == "stock"]
    another_card(next(draw for draw in draws if "cards" in draw)["cards"][0])


def pick_a_hand_out_of_the_stock(versions):
    events_of_deal = next(version for version in versions if events([version], "cardsDealt"))["events"]
    at = next(nth for nth, event in enumerate(events_of_deal) if "cardsDealt" in event.get("kit", {}))
    move = {"from": {"name": "stock"}, "to": {"name": "hand", "ownerId": "p0"}, "count": 1}
    events_of_deal.insert(at, {"kit": {"cardsMoved": move}})


def deny_the_two_of_clubs(versions):
    for told in events(versions, "holdingTold"):
        told["holds"] = not told.get("holds")


OF_ONE_KIT_GAME = {
    "crazy_eights": [("not the pack's", alter_a_card_after_a_shuffle)],
    "hearts": [("what was told", deny_the_two_of_clubs)],
    "spades": [("went astray", pick_a_hand_out_of_the_stock)],
}
KIT_GAMES = {"hearts": (4, 30), "spades": (4, 100), "shelem": (4, 400), "crazy_eights": (2, 600)}
KIT_FORGERIES = [
    ("not the pack's", alter_a_card_dealt),
    ("went astray", exchange_two_flights),
    ("not the pack's", play_a_card_of_another_seat),
    ("the pack is not", lambda versions: another_card(versions[0]["state"]["kit"]["pack"][5])),
    ("the pack is not", alter_a_cut_everywhere),
    ("has no proof", drop_the_last_proof),
]


class Checker(unittest.TestCase):
    def test_games_on_the_kit_pass_and_altered_ones_do_not(self):
        for game, (players, target) in KIT_GAMES.items():
            end = play(players, {"kit": {"game": game, "options": {"target_points": target}}})
            text = replay(end.game_id)
            for printed in (text, replay(end.game_id, "-emit-defaults")):
                with self.subTest(game):
                    verdict = check(printed)
                    self.assertEqual((verdict.returncode, verdict.stderr), (0, ""))
                    self.assertGreater(verdict.stdout.count("is as committed"), end.round)
                    self.assertNotIn("NOT", verdict.stdout)

            true = json.loads("[" + text.replace("}\n{", "},{") + "]")
            if game == "crazy_eights":
                for draw in events(picked := copy.deepcopy(true), "cardsMoved"):
                    draw.pop("fromTop", None)
                self.assertEqual(check(json.dumps(picked)[1:-1]).returncode, 2)
            for nth, (complaint, forge) in enumerate(KIT_FORGERIES + OF_ONE_KIT_GAME.get(game, [])):
                with self.subTest(game, forgery=nth):
                    forge(versions := copy.deepcopy(true))
                    verdict = check("\n".join(json.dumps(version, indent=2) for version in versions))
                    self.assertEqual(verdict.returncode, 1)
                    self.assertIn(complaint, verdict.stderr)

    def test_true_games_pass_and_altered_ones_do_not(self):
        for name, (players, rules) in GAMES.items():
            end = play(players, rules)
            text = replay(end.game_id)
            for printed in (text, replay(end.game_id, "-emit-defaults")):
                with self.subTest(name):
                    verdict = check(printed)
                    self.assertEqual((verdict.returncode, verdict.stderr), (0, ""))
                    self.assertEqual(verdict.stdout.count("is as committed"), end.round + 1)

            true = json.loads("[" + text.replace("}\n{", "},{") + "]")
            unfinished = check(json.dumps(true[:-1])[1:-1])
            self.assertEqual((unfinished.returncode, unfinished.stdout.count("NOT been checked")), (2, 1))
            for nth, (complaint, forge) in enumerate(FORGERIES + OF_ONE_GAME.get(name, [])):
                with self.subTest(name, forgery=nth):
                    forge(versions := copy.deepcopy(true))
                    verdict = check("\n".join(json.dumps(version, indent=2) for version in versions))
                    self.assertEqual(verdict.returncode, 1)
                    self.assertIn(complaint, verdict.stderr)

    def test_a_kit_game_that_ends_as_its_deal_is_committed_to_passes(self):
        text = replay(play(4, {"kit": {"game": "hearts", "options": {"target_points": 1}}}).game_id)
        true = json.loads("[" + text.replace("}\n{", "},{") + "]")
        proof = {**events(true, "dealRevealed")[0], "cuts": [], "pack": []}
        state = {**true[-1]["state"], "dealProof": proof}
        ending = {"state": state, "events": [{"dealCommitted": proof}, {"dealRevealed": proof}, {"gameEnded": {}}]}
        self.assertEqual(check(json.dumps(ending)).returncode, 0)

    def test_the_engines_own_cut_is_accepted(self):
        for name, (players, rules) in GAMES.items():
            with self.subTest(name):
                verdict = check(replay(play(players, rules, cutters=0).game_id))
                self.assertEqual((verdict.returncode, verdict.stderr), (0, ""))
                self.assertEqual(verdict.stdout.count("croupier:cut"), verdict.stdout.count("is as committed"))

    def test_nothing_to_check_is_no_success(self):
        self.assertIn("no deal", check("").stderr)
