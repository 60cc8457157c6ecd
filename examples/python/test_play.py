"""Plays the example through a proxy that loses replies and breaks watches. Needs an engine at CROUPIER_ADDRESS."""

import contextlib
import io
import itertools
import os
import select
import socket
import threading
import unittest
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import grpc

import play

CODES = [grpc.StatusCode[name] for name in ("UNAVAILABLE", "DEADLINE_EXCEEDED", "CANCELLED", "INTERNAL", "UNKNOWN")]


class FlakyProxy(grpc.GenericRpcHandler):
    """Each method fails once with each code, after the engine has done the work."""

    def __init__(self, engine):
        self.engine = engine
        self.faults = {}

    def service(self, details):
        faults = self.faults.setdefault(details.method, list(CODES))

        def call(request, context):
            try:
                reply = self.engine.unary_unary(details.method)(request)
            except grpc.RpcError as error:
                context.set_trailing_metadata(error.trailing_metadata())
                context.abort(error.code(), error.details())
            if faults:
                context.abort(faults.pop(), "lost")
            return reply

        def watch(request, context):
            yield from itertools.islice(self.engine.unary_stream(details.method)(request), 9 if faults else None)
            if faults:
                context.abort(faults.pop(), "broken")

        if "Watch" in details.method:
            return grpc.unary_stream_rpc_method_handler(watch)
        return grpc.unary_unary_rpc_method_handler(call)


class BehindAProxy(unittest.TestCase):
    def test_the_game_is_played_to_its_end(self):
        proxy = FlakyProxy(grpc.insecure_channel(os.environ["CROUPIER_ADDRESS"]))
        server = grpc.server(ThreadPoolExecutor(4), [proxy])
        address = f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
        server.start()
        self.addCleanup(server.stop, None)

        with (
            mock.patch.dict(os.environ, CROUPIER_ADDRESS=address),
            mock.patch("time.sleep"),
            contextlib.redirect_stdout(io.StringIO()) as output,
        ):
            play.main()

        self.assertEqual(list(proxy.faults.values()), [[]] * 4)
        self.assertEqual(output.getvalue().count("Hand 1:"), 1)
        for expected in ("first reply again: True", "refused with TURN_PASSED", "Winners: "):
            self.assertIn(expected, output.getvalue())


class AQuietTable(unittest.TestCase):
    def watch_streams_that_last(self, seconds):
        error = grpc.RpcError()
        error.code = lambda: grpc.StatusCode.UNAVAILABLE
        engine = mock.Mock(WatchGame=mock.Mock(side_effect=[error] * 20 + [[]]))
        with mock.patch("play.time", monotonic=itertools.count(step=seconds).__next__):
            list(play.watch(engine, "game"))
        return engine.WatchGame.call_count

    def test_a_watch_gives_up_only_if_its_streams_do_not_last(self):
        self.assertEqual(self.watch_streams_that_last(600), 21)
        self.assertRaises(grpc.RpcError, self.watch_streams_that_last, 0.01)


class AFaultInTheEngine(unittest.TestCase):
    def test_it_is_not_tried_again(self):
        error = grpc.RpcError()
        error.code = lambda: grpc.StatusCode.INTERNAL
        call = mock.Mock(side_effect=[error, "answered"])
        with mock.patch("play.reason_of", return_value="INTERNAL"):
            self.assertRaises(grpc.RpcError, play.with_retries, call)


class BehindASilentProxy(unittest.TestCase):
    def forward(self, listener, engine, silent):
        with listener.accept()[0] as near, socket.create_connection(engine.split(":")) as far:
            while data := (source := select.select([near, far], [], [])[0][0]).recv(65_536):
                if not silent.is_set():
                    (far if source is near else near).sendall(data)

    def test_a_watch_ends(self):
        listener, silent = self.enterContext(socket.create_server(("127.0.0.1", 0))), threading.Event()
        arguments = (listener, os.environ["CROUPIER_ADDRESS"], silent)
        threading.Thread(target=self.forward, args=arguments, daemon=True).start()
        with (
            mock.patch.dict(os.environ, CROUPIER_ADDRESS=f"127.0.0.1:{listener.getsockname()[1]}"),
            mock.patch("play.PING_EVERY_MS", 1_000),
        ):
            watch = play.connect().WatchGames(play.engine_pb2.WatchGamesRequest(labels={"none": ""}), timeout=30)
        self.assertTrue(next(watch).caught_up)
        silent.set()
        self.assertEqual(watch.exception().code(), grpc.StatusCode.UNAVAILABLE)
