"""Runs the cup while killing both it and the engine. PROGRAM is the engine's path."""

import contextlib
import itertools
import os
import sqlite3
import subprocess
import sys
import tempfile
import unittest

import grpc

from croupier.v1 import engine_pb2, engine_pb2_grpc


class KnockoutCup(unittest.TestCase):
    def spawn(self, command, **options):
        process = self.processes.enter_context(subprocess.Popen(command, text=True, **options))
        self.processes.callback(process.kill)
        return process

    def start_engine(self, address):
        flags = ["--listen", address, "--store", f"{self.folder}/games"]
        engine = self.spawn([os.environ["PROGRAM"], *flags], stderr=subprocess.PIPE)
        listening = next(line for line in engine.stderr if "listening" in line)
        return engine, listening.split("address=")[1].strip()

    def start_cup(self, address):
        command = [sys.executable, "cup.py", f"{self.folder}/cup.db"]
        return self.spawn(command, stdout=subprocess.PIPE, env={**os.environ, "CROUPIER_ADDRESS": address})

    def setUp(self):
        self.processes = contextlib.ExitStack()
        self.addCleanup(self.processes.close)
        self.folder = self.processes.enter_context(tempfile.TemporaryDirectory())

    def test_each_match_is_played_and_paid_once(self):
        engine, address = self.start_engine("127.0.0.1:0")
        stub = engine_pb2_grpc.GameEngineStub(grpc.insecure_channel(address))
        cup = self.start_cup(address)
        voided = next(game for news in stub.WatchGames(engine_pb2.WatchGamesRequest()) for game in news.games).game_id
        stub.EndGame(engine_pb2.EndGameRequest(game_id=voided))
        for kill in range(6):
            self.assertIn("goes to", cup.stdout.readline())
            victim = engine if kill % 2 else cup
            victim.kill()
            victim.wait()
            if victim is cup:
                cup = self.start_cup(address)
            else:
                engine, _ = self.start_engine(address)
        self.assertIn("Champions: team-", cup.stdout.read())

        games = stub.ListGames(engine_pb2.ListGamesRequest(), wait_for_ready=True, timeout=30).games
        won = {game.game_id: game.winner_ids[0].split("/")[0] for game in games if game.game_id != voided}
        with contextlib.closing(sqlite3.connect(f"{self.folder}/cup.db")) as books:
            self.assertEqual(dict(books.execute("SELECT game_id, team FROM payouts")), won)
            (cursor,) = books.execute("SELECT cursor FROM feed").fetchone()
        self.assertEqual(len(won), 15)
        results = list(itertools.islice(stub.WatchResults(engine_pb2.WatchResultsRequest()), len(games)))
        self.assertEqual(cursor, results[-1].cursor)
