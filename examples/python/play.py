"""Plays a whole game of Hokm against three bots, showing a watch that resumes, a retry and an error's reason."""

import os
import time
import uuid
from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeVar

import grpc
from google.protobuf.duration_pb2 import Duration
from google.rpc.error_details_pb2 import ErrorInfo  # type: ignore[import-untyped]
from grpc_status import rpc_status

from croupier.v1 import engine_pb2, engine_pb2_grpc, game_pb2, hokm_pb2

ME = "python"
PASSING = {
    grpc.StatusCode.UNAVAILABLE,
    grpc.StatusCode.RESOURCE_EXHAUSTED,
    grpc.StatusCode.DEADLINE_EXCEEDED,
    # How a proxy such as nginx or HAProxy reports a passed deadline or a broken connection.
    grpc.StatusCode.CANCELLED,
    grpc.StatusCode.INTERNAL,
    grpc.StatusCode.UNKNOWN,
}
PAUSES = (0.1, 0.5, 2.0, 5.0, 10.0)
# How long a watch must last to have worked, since a quiet table's brings nothing before its connection grows old.
# It is longer than a failed attempt to connect can take.
STEADY = 30.0
# Pings find out a connection that has gone silent, on which a watch would otherwise wait for ever.
PING_EVERY_MS = 20_000
Reply = TypeVar("Reply")


def connect() -> engine_pb2_grpc.GameEngineStub:
    options = [
        ("grpc.keepalive_time_ms", PING_EVERY_MS),
        ("grpc.keepalive_timeout_ms", PING_EVERY_MS // 2),
        ("grpc.http2.ping_timeout_ms", PING_EVERY_MS // 2),  # Later releases go by this one.
        ("grpc.http2.max_pings_without_data", 0),  # A quiet watch would get only two.
    ]
    channel = grpc.insecure_channel(os.environ.get("CROUPIER_ADDRESS", "127.0.0.1:50051"), options)
    return engine_pb2_grpc.GameEngineStub(channel)


def is_passing(error: grpc.RpcError) -> bool:
    """Whether the same request may succeed later. The engine's own fault would only come again."""
    return error.code() in PASSING and not (error.code() == grpc.StatusCode.INTERNAL and reason_of(error))


def with_retries(call: Callable[[], Reply]) -> Reply:
    """Safe for a change only because its request carries a `request_id`."""
    for pause in PAUSES:
        try:
            return call()
        except grpc.RpcError as error:
            if not is_passing(error):
                raise
            time.sleep(pause)
    return call()


def watch(engine: engine_pb2_grpc.GameEngineStub, game_id: str) -> Iterator[engine_pb2.WatchGameResponse]:
    """Every version, once and in order, until the game ends. A broken stream resumes where it stopped."""
    request = engine_pb2.WatchGameRequest(game_id=game_id, player_id=ME, after_version=0)
    failures = 0
    while True:
        opened = time.monotonic()
        try:
            for version in engine.WatchGame(request):
                request.after_version, failures = version.state.version, 0
                yield version
            return
        except grpc.RpcError as error:
            if time.monotonic() - opened >= STEADY:
                failures = 0
            if not is_passing(error) or failures == len(PAUSES):
                raise
            time.sleep(PAUSES[failures])
            failures += 1


def reason_of(error: grpc.RpcError) -> str:
    status = rpc_status.from_call(error)  # type: ignore[arg-type]  # a call's error is also the call
    info = ErrorInfo()
    return info.reason if status and any(detail.Unpack(info) for detail in status.details) else ""


def take_turn(engine: engine_pb2_grpc.GameEngineStub, state: game_pb2.GameState, demonstrate: bool) -> None:
    question = engine_pb2.SuggestMoveRequest(game_id=state.game_id, player_id=ME)
    hint = with_retries(lambda: engine.SuggestMove(question, timeout=5))
    request = engine_pb2.MakeMoveRequest(
        game_id=state.game_id,
        player_id=ME,
        move=hint.move,
        request_id=str(uuid.uuid4()),
        expected_turn=state.turn,
    )
    send = partial(engine.MakeMove, request, timeout=5)
    reply = with_retries(send)
    if not demonstrate:
        return

    print("A retry gets the first reply again:", with_retries(send) == reply)
    request.request_id = str(uuid.uuid4())
    try:
        with_retries(send)
    except grpc.RpcError as error:
        print(f"The same move under a new id is refused with {reason_of(error)}: {error.details()}")


def main() -> None:
    engine = connect()
    bots = [game_pb2.Player(id=seat, bot=game_pb2.BOT_NORMAL) for seat in ("right", "partner", "left")]
    start = engine_pb2.StartGameRequest(
        request_id=str(uuid.uuid4()),
        players=[game_pb2.Player(id=ME), *bots],
        hokm=hokm_pb2.HokmRules(),
        auto_advance=Duration(),  # Zero: the engine deals, and opens each round, at once.
    )
    game_id = with_retries(lambda: engine.StartGame(start, timeout=5)).state.game_id

    turns = 0
    for version in watch(engine, game_id):
        for event in version.events:
            if event.hokm.HasField("round_scored"):
                us, them = (team.points for team in version.state.hokm.teams)
                print(f"Hand {version.state.round}: {us} to {them}")
            if event.HasField("game_ended"):
                print("Winners:", " and ".join(event.game_ended.winner_ids))
        if version.state.legal_moves:
            take_turn(engine, version.state, demonstrate=turns == 0)
            turns += 1


if __name__ == "__main__":
    main()
