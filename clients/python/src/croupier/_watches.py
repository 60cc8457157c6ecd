"""Watches that resume where they broke."""

import logging
import time
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing
from typing import NamedTuple, TypeVar

from ._connection import Connection, back_off
from ._error import CroupierError
from ._multiplex import Behind
from .v1 import engine_pb2 as pb
from .v1.game_pb2 import GameState
from .v1.results_pb2 import GameResult

T = TypeVar("T")
Read = TypeVar("Read")


class GamesNews(NamedTuple):
    news: pb.WatchGamesResponse
    fresh: bool
    """Whether to forget the earlier news, because every unfinished game is being sent again."""


async def _resuming(
    begin: Callable[[], AsyncGenerator[T, None]], recover: Callable[[CroupierError], bool] = lambda _: False
) -> AsyncGenerator[T, None]:
    """Begins a watch again whenever it falls behind, fails in passing, or fails in a way that `recover` has seen to."""
    failures = 0
    while True:
        began = time.monotonic()
        try:
            async with aclosing(begin()) as messages:
                async for message in messages:
                    yield message
            return
        except Behind:
            continue
        except CroupierError as error:
            if not error.is_passing and not recover(error):
                raise
        failures = 0 if time.monotonic() - began > 1 else failures + 1
        await back_off(failures)


async def versions(
    request: pb.WatchGameRequest | pb.WatchTableRequest,
    begin: Callable[[], AsyncGenerator[Read, None]],
    unwrap: Callable[[Read], tuple[T, GameState]],
) -> AsyncGenerator[T, None]:
    """`begin` must send `request`, which is kept at the latest version read."""

    def recover(error: CroupierError) -> bool:
        request.ClearField("after_version")
        request.ClearField("after_update_time")
        return error.reason in ("VERSION_AHEAD", "HISTORY_CHANGED")

    async with aclosing(_resuming(begin, recover)) as messages:
        async for read in messages:
            message, state = unwrap(read)
            request.after_version = state.version
            request.after_update_time.CopyFrom(state.update_time)
            yield message


def games(connection: Connection, request: pb.WatchGamesRequest) -> AsyncGenerator[GamesNews, None]:
    async def begin() -> AsyncGenerator[GamesNews, None]:
        fresh = True
        async with aclosing(connection.stream("WatchGames", request, pb.WatchGamesResponse)) as messages:
            async for news in messages:
                yield GamesNews(news, fresh)
                fresh = False

    return _resuming(begin)


async def results(
    connection: Connection, after_cursor: str, is_settled: Callable[[GameResult], Awaitable[bool]] | None
) -> AsyncGenerator[pb.WatchResultsResponse, None]:
    request = pb.WatchResultsRequest(after_cursor=after_cursor)

    def recover(error: CroupierError) -> bool:
        if not is_settled or error.reason != "CURSOR_EXPIRED":
            return False
        logging.getLogger("croupier").warning(
            "reading results again from the oldest, and some may be missing: %s", error
        )
        request.after_cursor = ""
        return True

    watch = _resuming(lambda: connection.stream("WatchResults", request, pb.WatchResultsResponse), recover)
    async with aclosing(watch) as messages:
        async for message in messages:
            request.after_cursor = message.cursor
            if not (is_settled and await is_settled(message.result)):
                yield message
