"""The client that blocks. The shared scenarios drive the other. PROGRAM is the engine's path."""

import os
import unittest
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

from croupier import Client, CroupierError, start_engine


class Blocking(unittest.TestCase):
    def setUp(self):
        self.client = self.enterContext(Client(self.enterContext(start_engine(os.environ["PROGRAM"]))))
        for game in ("first", "second"):
            self.client.start_game(game_id=game, players=[{"id": "me"}], golf={})

    def test_a_watch_on_one_thread_sees_what_another_does(self):
        watch = self.client.watch_game(game_id="first")
        self.assertEqual(next(watch).state.version, 1)
        with ThreadPoolExecutor() as threads:
            watched = threads.submit(list, watch)
            # The move must get past a thread that is already waiting.
            self.assertRaises(TimeoutError, watched.result, 0.2)
            self.assertEqual(self.client.move(game_id="first", player_id="me", move={"text": "flip 0"}), 2)
            self.client.end_game(game_id="first")
            self.assertEqual([view.state.version for view in watched.result()], [2, 3])

    def test_settled_results_are_skipped(self):
        for game in ("first", "second"):
            self.client.end_game(game_id=game)
        results = self.client.watch_results(is_settled=lambda result: result.game_id == "first")
        self.assertEqual(next(results).result.game_id, "second")

    def test_closing_fails_what_is_under_way_and_what_follows(self):
        watches = [self.client.watch_game(game_id="first"), self.client.spectate(game_id="first")]
        with ThreadPoolExecutor() as threads:
            waiting = [threads.submit(next, watch) for watch in watches if next(watch)]
            self.client.close()
            waiting.append(threads.submit(self.client.list_games))
            for each in waiting:
                self.assertIsInstance(each.exception(), CroupierError)
                self.assertEqual(each.exception().reason, "CLIENT_CLOSED")

    def test_use_after_a_fork_says_why_it_cannot_work(self):
        with mock.patch("os.getpid", return_value=-1), self.assertRaisesRegex(RuntimeError, "fork"):
            self.client.list_games()

    def test_an_engine_that_cannot_start_says_why(self):
        with self.assertRaisesRegex(RuntimeError, "did not start: .*max-memory"):
            self.enterContext(start_engine(os.environ["PROGRAM"], "--max-memory", "plenty"))

    def test_an_engine_that_stops_leaves_no_error_on_another_thread(self):
        with mock.patch("threading.excepthook") as hook:
            for _ in range(25):
                with start_engine(os.environ["PROGRAM"]):
                    pass
        hook.assert_not_called()
