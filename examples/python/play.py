"""Plays a whole game of Hokm against three bots, showing a watch, a retry and an error's reason."""

import os
import time
import uuid
from collections.abc import Callable
from typing import TypeVar

import grpc
from google.protobuf.duration_pb2 import Duration
from google.rpc.error_details_pb2 import ErrorInfo  # type: ignore[import-untyped]
from grpc_status import rpc_status

from croupier.v1 import engine_pb2, engine_pb2_grpc, game_pb2, hokm_pb2

ME = "python"
PASSING = {grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.DEADLINE_EXCEEDED, grpc.StatusCode.RESOURCE_EXHAUSTED}
Reply = TypeVar("Reply")


def with_retries(call: Callable[[], Reply]) -> Reply:
    """Safe for a change only because its request carries a `request_id`."""
    for pause in (0.1, 0.5, 2.0):
        try:
            return call()
        except grpc.RpcError as error:
            if error.code() not in PASSING:
                raise
            time.sleep(pause)
    return call()


def reason_of(error: grpc.RpcError) -> str:
    status = rpc_status.from_call(error)  # type: ignore[arg-type]  # a call's error is also the call
    info = ErrorInfo()
    return info.reason if status and any(detail.Unpack(info) for detail in status.details) else ""


def take_turn(engine: engine_pb2_grpc.GameEngineStub, state: game_pb2.GameState, demonstrate: bool) -> None:
    hint = engine.SuggestMove(engine_pb2.SuggestMoveRequest(game_id=state.game_id, player_id=ME), timeout=5)
    request = engine_pb2.MakeMoveRequest(
        game_id=state.game_id,
        player_id=ME,
        move=hint.move,
        request_id=str(uuid.uuid4()),
        expected_version=state.version,
    )
    reply = with_retries(lambda: engine.MakeMove(request, timeout=5))
    if not demonstrate:
        return

    print("A retry gets the first reply again:", engine.MakeMove(request, timeout=5) == reply)
    request.request_id = str(uuid.uuid4())
    try:
        engine.MakeMove(request, timeout=5)
    except grpc.RpcError as error:
        print(f"The same move under a new id is refused with {reason_of(error)}: {error.details()}")


def main() -> None:
    channel = grpc.insecure_channel(os.environ.get("CROUPIER_ADDRESS", "127.0.0.1:50051"))
    engine = engine_pb2_grpc.GameEngineStub(channel)
    bots = [game_pb2.Player(id=seat, bot=game_pb2.BOT_NORMAL) for seat in ("right", "partner", "left")]
    start = engine_pb2.StartGameRequest(
        request_id=str(uuid.uuid4()),
        players=[game_pb2.Player(id=ME), *bots],
        hokm=hokm_pb2.HokmRules(),
        auto_advance=Duration(),  # Zero: the engine deals, and opens each round, at once.
    )
    game_id = with_retries(lambda: engine.StartGame(start, timeout=5)).state.game_id

    turns = 0
    # The stream has every version, and ends when the game does.
    for version in engine.WatchGame(engine_pb2.WatchGameRequest(game_id=game_id, player_id=ME, after_version=0)):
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
