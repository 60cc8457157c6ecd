"""Plays a whole match of Hokm against three bots, by following the hints."""

import os

from croupier import Client, CroupierError
from croupier.v1.game_pb2 import GameState

ME = "python"


def take_turn(engine: Client, state: GameState) -> None:
    try:
        hint = engine.suggest_move(game_id=state.game_id, player_id=ME)
        engine.move(game_id=state.game_id, player_id=ME, move=hint.move, expected_turn=state.turn)
    except CroupierError as error:
        # In a game with a clock, the turn may have gone by. The watch is then bringing a newer state.
        if error.reason not in ("NOT_YOUR_TURN", "TURN_PASSED"):
            raise


def main() -> None:
    address, token = os.environ.get("CROUPIER_ADDRESS", "127.0.0.1:50051"), os.environ.get("CROUPIER_TOKEN")
    with Client(address, token=token) as engine:
        bots = [{"id": seat, "bot": "BOT_NORMAL"} for seat in ("right", "partner", "left")]
        # With an `auto_advance` of zero, the engine deals, and opens each round, at once.
        game_id = engine.start_game(players=[{"id": ME}, *bots], hokm={}, auto_advance={}).state.game_id
        for version in engine.watch_game(game_id=game_id, player_id=ME, after_version=0):
            for event in version.events:
                if event.hokm.HasField("round_scored"):
                    us, them = (team.points for team in version.state.hokm.teams)
                    print(f"Hand {version.state.round}: {us} to {them}")
                if event.HasField("game_ended"):
                    print("Winners:", " and ".join(event.game_ended.winner_ids))
            if version.state.legal_moves:
                take_turn(engine, version.state)


if __name__ == "__main__":
    main()
