"""Multiplex as Python's gRPC decodes it. PROGRAM is the engine's path."""

import os
import unittest

import grpc

from croupier import start_engine
from croupier.v1 import engine_pb2, engine_pb2_grpc, game_pb2

VIEWERS = ["", "a", "b", "c", "d"]
TABLE = 9


class Views(unittest.TestCase):
    def test_each_view_is_that_viewers_own_watch(self):
        channel = self.enterContext(grpc.insecure_channel(self.enterContext(start_engine(os.environ["PROGRAM"]))))
        engine = engine_pb2_grpc.GameEngineStub(channel)
        for rules in ({"golf": {"rounds": 1}}, {"hokm": {"target_points": 1}}, {"pasur": {"target_points": 1}}):
            # The clock plays for four people.
            players = [{"id": viewer} for viewer in VIEWERS[1:]]
            start = engine_pb2.StartGameRequest(
                players=players,
                turn_timeout={"nanos": 1_000_000},
                auto_advance={},
                absence={"pause_when_empty": False},
                **rules,
            )
            whole = {"game_id": engine.StartGame(start).state.game_id, "after_version": 0}
            commands = [{"tag": tag, "watch_game": {"player_id": id, **whole}} for tag, id in enumerate(VIEWERS)]
            request = engine_pb2.MultiplexRequest(commands=[*commands, {"tag": TABLE, "watch_table": whole}])
            replies = [reply for response in engine.Multiplex(iter([request])) for reply in response.replies]

            for tag, viewer in enumerate(VIEWERS):
                own = list(engine.WatchGame(engine_pb2.WatchGameRequest(player_id=viewer, **whole)))
                together = [reply.table.views[tag] for reply in replies if reply.HasField("table")]
                self.assertEqual(own[-1].state.phase, game_pb2.PHASE_GAME_OVER)
                self.assertEqual([reply.game for reply in replies if reply.tag == tag and reply.HasField("game")], own)
                self.assertEqual(
                    [(view.state, list(view.events)) for view in together],
                    [(view.state, list(view.events)) for view in own],
                )
