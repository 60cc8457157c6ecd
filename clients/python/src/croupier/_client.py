"""The client for asyncio, and the one that blocks."""

import asyncio
import functools
import os
import threading
from collections.abc import AsyncGenerator, Awaitable, Callable, Coroutine, Generator
from typing import Any, Self, TypeVar, Unpack

from . import _watches
from ._connection import Connection, Options
from ._methods import Methods
from ._multiplex import Multiplex
from .v1.engine_pb2 import WatchResultsResponse
from .v1.results_pb2 import GameResult

T = TypeVar("T")


class AsyncClient(Methods):
    """The engine's API. Each change is made once, however often it has to be sent. Make it in the loop that uses it."""

    def __init__(self, address: str = "127.0.0.1:50051", **options: Unpack[Options]) -> None:
        self._connection = Connection(address, options)
        self._multiplex = Multiplex(self._connection)

    def watch_results(
        self, after_cursor: str = "", is_settled: Callable[[GameResult], Awaitable[bool]] | None = None
    ) -> AsyncGenerator[WatchResultsResponse, None]:
        """Each game's result, once and in order, for ever. Store each `cursor` with what you do about its result.

        `is_settled` says whether you have dealt with a game already; its result is then skipped. With it, a cursor that
        has expired, as after a restore, only logs a warning, and reading starts again from the oldest result.
        """
        return _watches.results(self._connection, after_cursor, is_settled)

    async def close(self) -> None:
        """Whatever is under way fails with CLIENT_CLOSED."""
        await self._connection.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    def _run(self, call: T) -> T:
        return call

    _iterate = _run


class Client(Methods):
    """AsyncClient for code that blocks. Any number of threads may share one."""

    def __init__(self, address: str = "127.0.0.1:50051", **options: Unpack[Options]) -> None:
        async def connect() -> Connection:
            return Connection(address, options)

        self._loop, self._process = _shared_loop()
        self._connection = self._run(connect())
        self._multiplex = Multiplex(self._connection)

    def watch_results(
        self, after_cursor: str = "", is_settled: Callable[[GameResult], bool] | None = None
    ) -> Generator[WatchResultsResponse, None, None]:
        """As in AsyncClient. `is_settled` is called on the reader's own thread."""

        async def never(_: GameResult) -> bool:
            return False

        for message in self._iterate(_watches.results(self._connection, after_cursor, never if is_settled else None)):
            if not (is_settled and is_settled(message.result)):
                yield message

    def close(self) -> None:
        """Whatever is under way fails with CLIENT_CLOSED."""
        self._run(self._connection.close())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _run(self, call: Coroutine[Any, Any, T]) -> T:
        if os.getpid() != self._process:
            call.close()
            raise RuntimeError(
                "gRPC does not survive a fork: make the first Client after it, or spawn processes instead"
            )
        future = asyncio.run_coroutine_threadsafe(call, self._loop)
        try:
            return future.result()
        finally:
            future.cancel()  # In case the wait was interrupted, as by Ctrl-C.

    def _iterate(self, watch: AsyncGenerator[T, None]) -> Generator[T, None, None]:
        """Once this is dropped, the loop closes `watch`."""

        async def read() -> T | None:
            return await anext(watch, None)

        while (message := self._run(read())) is not None:
            yield message


@functools.cache
def _shared_loop() -> tuple[asyncio.AbstractEventLoop, int]:
    """It runs every blocking client's calls, on a thread that only the process with this id has."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="croupier", daemon=True).start()
    return loop, os.getpid()
