"""What every client library must do. PROGRAM is the engine's path, and DRIVER the command of a library's driver."""

import itertools
import os
import shutil
import signal
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

from croupier import Client, CroupierError, Tls
from rig import Driver, Engine, Proxy, Refusal, decode


def golf(game_id="game"):
    return {"game_id": game_id, "players": [{"id": "me"}], "golf": {"initial_flips": 0}}


def saying(words, game_id="game"):
    return {"game_id": game_id, "player_id": "me", "move": {"text": words}}


def turns(count, game_id="game"):
    """If one of these moves is lost, doubled or overtaken, the next is refused."""
    return [saying(words, game_id) for words in ("draw", "discard") * count]


def versions(watch, count):
    states = (each.views[0].state if hasattr(each, "views") else each.state for each in watch)
    return [state.version for state in itertools.islice(states, count)]


class Scenario(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def drive(self, **settings):
        self.library = Driver(**settings)
        self.addCleanup(self.library.close)

    def begin(self, *flags, host="127.0.0.1", **settings):
        self.engine = Engine("--store", self.folder / "games", *flags)
        self.addCleanup(self.engine.kill)
        self.proxy = Proxy(self.engine)
        self.addCleanup(self.proxy.listener.close)
        self.direct = self.enterContext(Client(self.engine.address))
        self.drive(address=f"{host}:{self.proxy.port}", **settings)

    def misbehave(self, every, *faults):
        self.proxy.every, self.proxy.faults = every, list(faults)

    def back_up(self):
        self.engine.kill()
        shutil.copytree(self.folder / "games", self.folder / "backup")
        self.engine.start()

    def restore(self, meanwhile=lambda client: None):
        self.engine.kill()
        shutil.rmtree(self.folder / "games")
        shutil.copytree(self.folder / "backup", self.folder / "games")
        unreachable = Engine(*self.engine.flags)
        with Client(unreachable.address) as client:
            meanwhile(client)
        unreachable.kill()
        self.engine.start()


class Faults(Scenario):
    def test_no_move_or_version_is_lost_doubled_or_reordered(self):
        self.begin()
        games, kinds = ["first", "second", "third"], ["WatchGame", "WatchTable", "Spectate"]
        for game in games:
            self.library.call("StartGame", **golf(game))
        watches = [self.library.watch(kind, {"game_id": g, "after_version": 0}) for kind in kinds for g in games]
        proxy = self.proxy
        self.misbehave(8_000, proxy.cut, proxy.stall, proxy.kill_engine, proxy.go_silent, proxy.cut, proxy.kill_engine)
        for moves in [self.library.order("Move", *turns(40, game)) for game in games]:
            self.assertEqual(list(moves), [{"version": version} for version in range(2, 82)])
        for game in games:
            self.assertEqual(self.library.call("EndGame", game_id=game).state.version, 82)
        for watch in watches:
            self.assertEqual(versions(watch, 100), list(range(1, 83)))
        self.assertEqual(proxy.faults, [])

    def test_a_call_whose_reply_is_lost_is_made_once(self):
        self.begin()
        self.library.call("ListGames")
        self.misbehave(300, self.proxy.cut, self.proxy.stall, self.proxy.kill_engine)
        game = self.library.call("StartGame", **golf("")).state.game_id
        made = [self.library.call("MakeMove", **move).state.version for move in turns(4, game)]
        self.assertEqual((made, self.proxy.faults), (list(range(2, 10)), []))
        self.assertEqual(len(self.direct.list_games().games), 1)
        for _ in range(2):
            self.library.call("DeleteGame", game_id=game)
        self.assertEqual(len(self.direct.list_games().games), 0)

    def test_a_quiet_watch_finds_out_that_its_connection_is_dead(self):
        self.begin()
        self.direct.start_game(**golf())
        watch = self.library.watch("WatchGame", {"game_id": "game"})
        self.assertEqual(versions(watch, 1), [1])
        self.misbehave(0, self.proxy.go_silent)
        self.direct.move(**saying("draw"))
        self.assertEqual((versions(watch, 1), self.proxy.faults), ([2], []))

    def test_moves_are_given_up_on_together_when_patience_runs_out(self):
        self.begin(patienceMs=1_500)
        self.library.call("StartGame", **golf())
        self.engine.kill()
        call, moves = self.library.order("ListGames", {}), self.library.order("Move", *turns(10))
        lines = [*call, next(moves)]
        # A move that was not given up on with the first would now be answered.
        self.engine.start()
        errors = [line.get("error", {}) for line in [*lines, *moves]]
        self.assertEqual([(each.get("reason"), each.get("passing")) for each in errors], [("NO_ANSWER", True)] * 21)
        self.assertEqual(self.direct.get_state(game_id="game").state.version, 1)


class Errors(Scenario):
    def test_they_have_one_form_on_calls_and_on_the_stream(self):
        self.drive(address="", program=os.environ["PROGRAM"])
        self.library.call("StartGame", **golf())
        watch = self.library.watch("WatchGame", {"game_id": "game", "after_version": 0})
        for request, code, reason, field in [
            (saying("draw") | {"expected_version": 9}, 10, "VERSION_MISMATCH", ""),
            (saying("draw") | {"player_id": ""}, 3, "INVALID_FIELD", "player_id"),
            (saying("draw", "another"), 5, "GAME_NOT_FOUND", ""),
            (saying("x" * 300_000), 11, "REQUEST_TOO_LARGE", ""),
        ]:
            error = {"code": code, "reason": reason, "field": field, "passing": False}
            for method in ("Move", "MakeMove"):
                self.assertEqual(list(self.library.order(method, request)), [{"error": error}])
        with self.assertRaisesRegex(Refusal, "GAME_NOT_FOUND"):
            self.library.call("WatchTable", game_id="another")

        # Together they are over the limit of a request. The refusal of one does not hold up the next of its game.
        # Some drivers begin the moves of one order at the same moment, and others only those of several.
        large = [saying("x" * 100_000, game) for game in "abcdef"]
        orders = [self.library.order("Move", *large), *(self.library.order("Move", move) for move in large)]
        self.assertEqual([line["error"]["reason"] for lines in orders for line in lines], ["INVALID_FIELD"] * 12)
        self.assertEqual(list(self.library.order("Move", saying("discard"), saying("draw")))[1], {"version": 2})
        self.assertEqual(versions(watch, 2), [1, 2])


class Watches(Scenario):
    def test_a_slow_reader_loses_nothing_and_holds_up_no_other_table(self):
        self.begin()
        for game in ("slow", "game"):
            self.direct.start_game(**golf(game))
        slow = self.library.watch("WatchGame", {"game_id": "slow"}, held=True)
        self.assertEqual(versions(slow, 1), [1])
        for _ in range(350):
            self.direct.pause_game(game_id="slow")
            self.direct.resume_game(game_id="slow")
        other = self.library.watch("WatchTable", {"game_id": "game", "after_version": 0})
        self.assertEqual(list(self.library.order("Move", saying("draw"))), [{"version": 2}])
        self.assertEqual(versions(other, 2), [1, 2])
        self.library.order("Release")
        self.direct.end_game(game_id="slow")
        self.assertEqual(versions(slow, 1_000), list(range(2, 703)))

    def test_after_a_restore_they_start_again_from_the_present_state(self):
        self.begin()
        for game in ("behind", "different"):
            self.direct.start_game(**golf(game))
        self.back_up()
        behind, different = [self.library.watch("WatchGame", {"game_id": game}) for game in ("behind", "different")]
        for game, watch in (("behind", behind), ("different", different)):
            self.assertEqual(versions(watch, 1), [1])
            self.direct.move(**saying("draw", game))
            self.assertEqual(versions(watch, 1), [2])
        self.restore(lambda client: [client.move(**move) for move in turns(1, "different")])
        firsts = [(view.state.version, list(view.events)) for view in (next(behind), next(different))]
        self.assertEqual(firsts, [(1, []), (3, [])])

    def test_summaries_are_marked_when_they_start_again(self):
        self.begin()
        self.direct.start_game(**golf())
        lines = self.library.order("WatchGames", {})
        news = ((line["fresh"], len(decode("WatchGames", line).games)) for line in lines)
        for _ in range(2):
            self.assertEqual([next(news), next(news)], [(True, 1), (False, 0)])
            self.engine.restart()


class Results(Scenario):
    def finish(self, *games):
        for game in games:
            self.direct.start_game(**golf(game))
            self.direct.end_game(game_id=game)

    def ids(self, watch, count):
        return [message.result.game_id for message in itertools.islice(watch, count)]

    def test_each_comes_once_through_faults(self):
        self.begin()
        games = [f"game-{nth}" for nth in range(30)]
        self.library.call("ListGames")
        watch = self.library.watch("WatchResults", {})
        for nth, game in enumerate(games):
            if nth % 10 == 5:
                self.misbehave(0, self.proxy.kill_engine if nth == 15 else self.proxy.cut)
            self.finish(game)
            self.assertEqual(self.ids(watch, 1), [game])
        self.assertEqual(self.proxy.faults, [])

    def test_after_a_restore_those_that_are_settled_are_skipped(self):
        self.begin()
        self.finish("paid")
        self.back_up()
        self.finish("lost")
        cursor = list(itertools.islice(self.direct.watch_results(), 2))[1].cursor
        self.restore()
        self.finish("new")
        with self.assertRaisesRegex(Refusal, "CURSOR_EXPIRED"):
            self.library.call("WatchResults", after_cursor=cursor)
        watch = self.library.watch("WatchResults", {"after_cursor": cursor}, settled=["paid", "lost"])
        self.assertEqual(self.ids(watch, 1), ["new"])


class Security(Scenario):
    def test_a_token_is_rotated_under_a_watch_over_tls(self):
        key, cert, accepted, held = (self.folder / name for name in ("key", "cert", "accepted", "held"))
        request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -addext subjectAltName=DNS:localhost"
        subprocess.run(["openssl", *request.split(), "-keyout", key, "-out", cert], check=True, capture_output=True)
        accepted.write_text("the-old-token\nthe-new-token\nthe-lobbys-token scope=public")
        held.write_text("a-wrong-token")
        flags = ["--tls-cert", cert, "--tls-key", key, "--token-file", accepted]
        self.begin(*flags, host="localhost", ca=str(cert), tokenFile=str(held))
        for token in ("a-wrong-token", "the-old-token\nthe-new-token"):
            held.write_text(token)
            for method in ("GetState", "WatchGame"):
                with self.assertRaisesRegex(Refusal, "BAD_TOKEN"):
                    self.library.call(method, game_id="game")

        held.write_text("the-old-token\r\n")
        self.library.call("StartGame", **golf())
        watch = self.library.watch("WatchGame", {"game_id": "game"})
        self.assertEqual(versions(watch, 1), [1])
        held.write_text("the-new-token")
        accepted.write_text("the-new-token\nthe-lobbys-token scope=public")
        self.engine.process.send_signal(signal.SIGHUP)
        address = self.engine.address.replace("127.0.0.1", "localhost")
        with Client(address, token="the-old-token", tls=Tls(cert.read_bytes())) as old:
            with self.assertRaisesRegex(CroupierError, "BAD_TOKEN"):
                for _ in range(400):
                    old.list_games()
                    time.sleep(0.05)
        self.library.call("MakeMove", **saying("draw"))
        self.assertEqual(versions(watch, 1), [2])

        held.write_text("the-lobbys-token")
        self.assertEqual(self.library.call("Spectate", game_id="game").state.version, 2)
