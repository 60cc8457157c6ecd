"""The engine's methods, written once for both clients. Each takes the fields of its request as keywords."""

from __future__ import annotations

import time
import uuid
from collections.abc import AsyncGenerator, Callable, Coroutine, Generator
from typing import TYPE_CHECKING, Any, Generic, ParamSpec, TypeVar, overload

from google.protobuf.message import Message

from . import _watches
from ._connection import Connection, Reply
from ._error import CroupierError
from ._multiplex import Multiplex
from .v1 import engine_pb2 as pb

if TYPE_CHECKING:
    from ._client import AsyncClient, Client

Fields = ParamSpec("Fields")
Request = TypeVar("Request", bound=Message)
T = TypeVar("T")


class _Call(Generic[Fields, T]):
    def __init__(
        self, request: Callable[Fields, Request], send: Callable[[Methods, Request], Coroutine[Any, Any, T]]
    ) -> None:
        self._request, self._send = request, send

    @overload
    def __get__(self, client: AsyncClient, owner: type) -> Callable[Fields, Coroutine[Any, Any, T]]: ...
    @overload
    def __get__(self, client: Client, owner: type) -> Callable[Fields, T]: ...
    def __get__(self, client: Any, owner: type) -> Any:
        def call(**fields: object) -> object:
            request: Any = self._request(**fields)  # type: ignore[call-arg, arg-type]
            if getattr(request, "request_id", None) == "":
                request.request_id = str(uuid.uuid4())
            return client._run(self._send(client, request))

        return call


class _Watch(Generic[Fields, T]):
    def __init__(
        self, request: Callable[Fields, Request], begin: Callable[[Methods, Request], AsyncGenerator[T, None]]
    ) -> None:
        self._request, self._begin = request, begin

    @overload
    def __get__(self, client: AsyncClient, owner: type) -> Callable[Fields, AsyncGenerator[T, None]]: ...
    @overload
    def __get__(self, client: Client, owner: type) -> Callable[Fields, Generator[T, None, None]]: ...
    def __get__(self, client: Any, owner: type) -> Any:
        return lambda **fields: client._iterate(self._begin(client, self._request(**fields)))  # type: ignore[call-arg]


def _unary(reply: type[Reply]) -> Callable[[Methods, Message], Coroutine[Any, Any, Reply]]:
    name = reply.__name__.removesuffix("Response")

    async def send(client: Methods, request: Message) -> Reply:
        connection, encoded = client._connection, request.SerializeToString()
        timeout = max(connection.timeout, connection.patience if name in ("ExportGame", "ImportGame") else 0)
        return await connection.retry(lambda: connection.call(name, encoded, reply, timeout), time.monotonic())

    return send


class Methods:
    _connection: Connection
    _multiplex: Multiplex

    async def _delete_game(self, request: pb.DeleteGameRequest) -> None:
        try:
            await _unary(pb.DeleteGameResponse)(self, request)
        except CroupierError as error:
            if error.reason != "GAME_NOT_FOUND":
                raise

    def _watch_game(self, request: pb.WatchGameRequest) -> AsyncGenerator[pb.WatchGameResponse, None]:
        return _watches.versions(
            request,
            lambda: self._multiplex.watch(pb.MultiplexCommand(watch_game=request)),
            lambda reply: (reply.game, reply.game.state),
        )

    def _watch_table(self, request: pb.WatchTableRequest) -> AsyncGenerator[pb.WatchTableResponse, None]:
        return _watches.versions(
            request,
            lambda: self._multiplex.watch(pb.MultiplexCommand(watch_table=request)),
            lambda reply: (reply.table, reply.table.views[0].state),
        )

    def _spectate(self, request: pb.WatchGameRequest) -> AsyncGenerator[pb.WatchGameResponse, None]:
        return _watches.versions(
            request,
            lambda: self._connection.stream("WatchGame", request, pb.WatchGameResponse),
            lambda view: (view, view.state),
        )

    start_game = _Call(pb.StartGameRequest, _unary(pb.StartGameResponse))
    cut_deck = _Call(pb.CutDeckRequest, _unary(pb.CutDeckResponse))
    deal_first_batch = _Call(pb.DealFirstBatchRequest, _unary(pb.DealFirstBatchResponse))
    select_trump = _Call(pb.SelectTrumpRequest, _unary(pb.SelectTrumpResponse))
    make_move = _Call(pb.MakeMoveRequest, _unary(pb.MakeMoveResponse))
    start_next_round = _Call(pb.StartNextRoundRequest, _unary(pb.StartNextRoundResponse))
    remove_player = _Call(pb.RemovePlayerRequest, _unary(pb.RemovePlayerResponse))
    replace_player = _Call(pb.ReplacePlayerRequest, _unary(pb.ReplacePlayerResponse))
    add_player = _Call(pb.AddPlayerRequest, _unary(pb.AddPlayerResponse))
    resign = _Call(pb.ResignRequest, _unary(pb.ResignResponse))
    end_game = _Call(pb.EndGameRequest, _unary(pb.EndGameResponse))
    pause_game = _Call(pb.PauseGameRequest, _unary(pb.PauseGameResponse))
    resume_game = _Call(pb.ResumeGameRequest, _unary(pb.ResumeGameResponse))
    get_state = _Call(pb.GetStateRequest, _unary(pb.GetStateResponse))
    suggest_move = _Call(pb.SuggestMoveRequest, _unary(pb.SuggestMoveResponse))
    describe_games = _Call(pb.DescribeGamesRequest, _unary(pb.DescribeGamesResponse))
    list_games = _Call(pb.ListGamesRequest, _unary(pb.ListGamesResponse))
    export_game = _Call(pb.ExportGameRequest, _unary(pb.ExportGameResponse))
    import_game = _Call(pb.ImportGameRequest, _unary(pb.ImportGameResponse))
    delete_game = _Call(pb.DeleteGameRequest, _delete_game)
    """A game that is already gone is no error."""
    move = _Call(pb.MakeMoveRequest, lambda client, request: client._multiplex.move(request))
    """Like `make_move`, but far cheaper, and it gives only the version that the move made.

    A game's moves are made in the order in which they begin. If one is given up on, so are those that wait behind it.
    """
    watch_game = _Watch(pb.WatchGameRequest, _watch_game)
    """Each version for one viewer, once and in order, until the game ends or they leave.

    A message with no events does not follow from the one before: it is the first, or the store has been restored.
    """
    watch_table = _Watch(pb.WatchTableRequest, _watch_table)
    """Like `watch_game`, with everybody's view of each version."""
    spectate = _Watch(pb.WatchGameRequest, _spectate)
    """Like `watch_game`, on a stream of its own, as a `public` token needs."""
    watch_games = _Watch(pb.WatchGamesRequest, lambda client, request: _watches.games(client._connection, request))
    """Summaries of games, for ever."""
