"""An engine that can be killed, a proxy that misbehaves, and a library's driver.

A driver gets its settings as JSON in its argument, and an order on each line of its input, and obeys all at once:

    {"id", "method", "as", "requests", "held"?, "settled"?}

`method` is the library's, and `as` the gRPC method whose messages it uses. Messages are protobuf, in base64. A `held`
watch stops reading after its first message, until the order "Release". Each line that it prints has the order's `id`,
and a `reply` (with `fresh`), a `version`, an `error`, or `end`.
"""

import base64
import contextlib
import itertools
import json
import os
import queue
import select
import shlex
import socket
import subprocess
import threading
import time
from collections import defaultdict

from croupier.v1 import engine_pb2

MESSAGES_OF = {"Move": "MakeMove", "Spectate": "WatchGame"}


def in_background(work, *args):
    threading.Thread(target=work, args=args, daemon=True).start()


class Engine:
    def __init__(self, *flags):
        self.flags, self.address = flags, "127.0.0.1:0"
        self.start()

    def start(self):
        command = [os.environ["PROGRAM"], "--listen", self.address, *self.flags]
        self.process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
        self.address = next(line for line in self.process.stderr if "listening" in line).split("address=")[1].strip()

    def kill(self):
        self.process.kill()
        self.process.communicate()

    def restart(self):
        self.kill()
        self.start()


class Proxy:
    """Each of `faults` befalls the connection in turn, once the engine has sent `every` more bytes on it."""

    def __init__(self, engine):
        self.engine, self.faults, self.every = engine, [], 0
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        in_background(self.accept)

    def accept(self):
        with contextlib.suppress(OSError):
            while True:
                in_background(self.serve, self.listener.accept()[0])

    def serve(self, client):
        host, port = self.engine.address.split(":")
        with client, contextlib.suppress(OSError), socket.create_connection((host, port)) as engine:
            passed = 0
            for each in (client, engine):
                each.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while data := (source := select.select([client, engine], [], [])[0][0]).recv(65_536):
                passed += len(data) * (source is engine)
                if self.faults and passed > self.every:
                    passed = 0
                    if not self.faults.pop(0)(client):
                        return
                (engine if source is client else client).sendall(data)

    # Each fault says whether the connection goes on. The bytes that set it off are held meanwhile.

    def cut(self, client):
        return False

    def stall(self, client):
        time.sleep(2.5)
        return True

    def go_silent(self, client):
        while client.recv(65_536):
            pass
        return False

    def kill_engine(self, client):
        self.engine.restart()
        return False


class Refusal(Exception):
    pass


class Driver:
    def __init__(self, **settings):
        command = [*shlex.split(os.environ["DRIVER"]), json.dumps({"patienceMs": 60_000, **settings})]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.ids, self.lines = itertools.count(), defaultdict(queue.Queue)
        in_background(self.read)

    def read(self):
        with self.process.stdout:
            for line in map(json.loads, self.process.stdout):
                self.lines[line.pop("id")].put(line)

    def close(self):
        self.process.stdin.close()
        try:
            assert self.process.wait(20) == 0
        finally:
            self.process.kill()

    def order(self, method, *requests, **more):
        """Gives the order now, and returns its lines as they come."""
        name, id = MESSAGES_OF.get(method, method), next(self.ids)
        encoded = [getattr(engine_pb2, name + "Request")(**request).SerializeToString() for request in requests]
        order = {"id": id, "method": method, "as": name, "requests": [base64.b64encode(e).decode() for e in encoded]}
        lines = self.lines[id]
        print(json.dumps(order | more), file=self.process.stdin, flush=True)
        return iter(lambda: lines.get(timeout=90), {"end": True})

    def watch(self, method, request, **more):
        return map(lambda line: decode(method, line), self.order(method, request, **more))

    def call(self, method, **request):
        return next(self.watch(method, request))


def decode(method, line):
    if "error" in line:
        raise Refusal(line["error"]["reason"])
    return getattr(engine_pb2, MESSAGES_OF.get(method, method) + "Response").FromString(base64.b64decode(line["reply"]))
