"""Moves and watches, all on one stream. When it breaks each attempt fails, and the next opens another."""

import asyncio
import itertools
import time
from collections import deque
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing
from functools import partial

from grpc import StatusCode

from ._connection import Connection
from ._error import CODES, CroupierError
from .v1 import engine_pb2 as pb

# The engine ends the whole stream for a larger request.
_LARGEST_REQUEST = 256 << 10
# How many versions a watch may leave unread. The stream is always read, so past that the watch is cancelled.
_MOST_UNREAD = 256


class Behind(Exception):
    """The watch was cancelled for being read too slowly."""


class _Stream:
    def __init__(self, connection: Connection) -> None:
        self.is_broken, self.heard_at = False, time.monotonic()
        # No tag is used twice, so a late reply is never taken for another's.
        self._tags = itertools.count(1)
        self._unread: dict[int, asyncio.Queue[pb.MultiplexReply | Exception]] = {}
        # Requests of one command each. Joined, they are one request.
        self._unsent: deque[bytes] = deque()
        self._has_unsent = asyncio.Event()
        self._reader = asyncio.create_task(self._read(connection))

    async def replies(self, command: pb.MultiplexCommand) -> AsyncGenerator[pb.MultiplexReply, None]:
        command.tag = next(self._tags)
        self._send(command)
        unread = self._unread[command.tag] = asyncio.Queue()
        try:
            while not isinstance(reply := await unread.get(), Exception):
                if reply.HasField("error"):
                    error = reply.error
                    raise CroupierError(CODES[error.code], error.reason, error.message, error.field)
                if reply.HasField("ended"):
                    return
                yield reply
            raise reply.with_traceback(None)
        finally:
            self._cancel(command.tag)

    def break_with(self, error: Exception) -> None:
        self.is_broken = True
        self._reader.cancel()
        self._has_unsent.set()
        while self._unread:
            self._unread.popitem()[1].put_nowait(error)

    def _cancel(self, tag: int) -> None:
        if self._unread.pop(tag, None):
            self._send(pb.MultiplexCommand(tag=tag, cancel={}))

    def _send(self, command: pb.MultiplexCommand) -> None:
        request = pb.MultiplexRequest(commands=[command]).SerializeToString()
        if len(request) > _LARGEST_REQUEST:
            message = f"the request is over {_LARGEST_REQUEST} bytes"
            raise CroupierError(StatusCode.OUT_OF_RANGE, "REQUEST_TOO_LARGE", message)
        self._unsent.append(request)
        self._has_unsent.set()

    async def _requests(self) -> AsyncIterator[bytes]:
        while await self._has_unsent.wait() and not self.is_broken:
            request = bytearray()
            while self._unsent and len(request) + len(self._unsent[0]) <= _LARGEST_REQUEST:
                request += self._unsent.popleft()
            if not self._unsent:
                self._has_unsent.clear()
            yield bytes(request)

    async def _read(self, connection: Connection) -> None:
        try:
            async with aclosing(connection.stream("Multiplex", self._requests(), pb.MultiplexResponse)) as responses:
                async for response in responses:
                    self.heard_at = time.monotonic()
                    for reply in response.replies:
                        self._deliver(reply)
            raise CroupierError(StatusCode.UNAVAILABLE, "NO_ANSWER", "the stream has ended")
        except Exception as error:
            self.break_with(error)

    def _deliver(self, reply: pb.MultiplexReply) -> None:
        if unread := self._unread.get(reply.tag):
            unread.put_nowait(reply)
            if reply.WhichOneof("kind") in ("moved", "ended", "error"):
                del self._unread[reply.tag]
            elif unread.qsize() >= _MOST_UNREAD:
                unread.put_nowait(Behind())
                self._cancel(reply.tag)


class Multiplex:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._stream: _Stream | None = None
        # The latest move of each game that has any under way.
        self._moves: dict[str, asyncio.Task[int]] = {}

    def watch(self, command: pb.MultiplexCommand) -> AsyncGenerator[pb.MultiplexReply, None]:
        return self._open().replies(command)

    async def move(self, request: pb.MakeMoveRequest) -> int:
        """A move whose caller is cancelled goes on, since the next must not overtake it."""

        def forget(move: asyncio.Task[int]) -> None:
            if self._moves[request.game_id] is move:
                del self._moves[request.game_id]

        move = asyncio.create_task(self._move_after(self._moves.get(request.game_id), request))
        self._moves[request.game_id] = move
        move.add_done_callback(forget)
        return await asyncio.shield(move)

    async def _move_after(self, before: asyncio.Task[int] | None, request: pb.MakeMoveRequest) -> int:
        since = time.monotonic()
        try:
            if before:
                await before
        except CroupierError as error:
            if error.is_passing:
                raise
        return await self._connection.retry(partial(self._try_move, request), since)

    async def _try_move(self, request: pb.MakeMoveRequest) -> int:
        stream, sent_at = self._open(), time.monotonic()
        # The game has no other move under way, which is why this one may lift any halt.
        replies = stream.replies(pb.MultiplexCommand(make_move=request, resume=True))
        try:
            async with asyncio.timeout(self._connection.timeout), aclosing(replies):
                return (await anext(replies)).moved.version
        except TimeoutError:
            message = f"{self._connection.address} has not answered"
            error = CroupierError(StatusCode.DEADLINE_EXCEEDED, "NO_ANSWER", message)
            if stream.heard_at <= sent_at:
                stream.break_with(error)
            raise error from None

    def _open(self) -> _Stream:
        if not self._stream or self._stream.is_broken:
            self._stream = _Stream(self._connection)
        return self._stream
