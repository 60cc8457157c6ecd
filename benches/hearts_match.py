"""The strong bot's hints at Hearts, against three of OpenSpiel's IS-MCTS bots. See docs/bots.md.

pip install clients/python open_spiel && python benches/hearts_match.py DEALS SIMULATIONS
"""

import os
import random
import statistics
import sys
import time
from typing import Any

import pyspiel  # type: ignore[import-not-found]

from croupier import Client

# OpenSpiel 2.0.2's IS-MCTS crashes while cards are being passed, so every deal is played as the round without a pass.
ROUNDS_WITH_A_PASS = 3
# How widely its search explores, on a scale where a round is worth 0 to 26.
EXPLORATION = 10.0


def card(action: int) -> dict[str, int]:
    return {"rank": 2 + action // 4, "suit": 1 + action % 4}


def play_round(engine: Client, number: int, rival: pyspiel.Bot, times: list[list[float]]) -> list[float]:
    """Plays a round in both programs at once. Returns the points of the strong bot, and then of its three rivals.

    Each deal serves for four rounds, with the strong bot in each seat, so that the luck of the cards cancels.
    """
    state = pyspiel.load_game("hearts").new_initial_state()
    pack, ours, no_pass = random.Random(number // 4).sample(range(52), 52), number % 4, 0
    for action in [no_pass, *pack]:
        state.apply_action(action)
    # OpenSpiel deals from seat 0, and the engine from the seat after the dealer.
    deck: Any = {"cards": [card(pack[nth - nth % 4 + (nth + ROUNDS_WITH_A_PASS + 1) % 4]) for nth in range(52)]}
    seats: Any = [{"id": str(seat)} for seat in range(4)]
    rules: Any = {"game": "hearts"}
    game = engine.start_game(players=seats, kit=rules, decks=[deck] * 4).state.game_id
    for _ in range(ROUNDS_WITH_A_PASS):
        engine.start_next_round(game_id=game, abandon_round=True)

    while not state.is_terminal():
        seat, began = state.current_player(), time.perf_counter()
        if seat == ours:
            hint = engine.suggest_move(game_id=game, player_id=str(seat)).move.kit
            action = 4 * (hint.cards[0].rank - 2) + hint.cards[0].suit - 1
        else:
            action = rival.step(state)
        times[seat != ours].append(time.perf_counter() - began)
        move: Any = {"kit": {"action": "play", "cards": [card(action)]}}
        end = engine.make_move(game_id=game, player_id=str(seat), move=move).state
        state.apply_action(action)
    return [end.kit.sides[(ours + steps) % 4].score for steps in range(4)]


def main() -> None:
    deals, simulations = map(int, sys.argv[1:])
    address = os.environ.get("CROUPIER_ADDRESS", "127.0.0.1:50051")
    engine, policy = Client(address), pyspiel.ISMCTSFinalPolicyType
    playouts = pyspiel.RandomRolloutEvaluator(1, 1)
    rival = pyspiel.ISMCTSBot(1, playouts, EXPLORATION, simulations, -1, policy.MAX_VISIT_COUNT, False, True)
    times: list[list[float]] = [[], []]
    points = [play_round(engine, number, rival, times) for number in range(4 * deals)]
    gaps = [statistics.mean(theirs) - ours for ours, *theirs in points]
    gaps = [statistics.mean(gaps[first : first + 4]) for first in range(0, len(gaps), 4)]
    print(f"The strong bot takes {statistics.mean(ours for ours, *_ in points):.2f} points a round,", end=" ")
    print(f"{statistics.mean(gaps):.2f} ± {1.96 * statistics.stdev(gaps) / deals**0.5:.2f} fewer than its rivals.")
    own_time, rivals_time = (1e3 * statistics.mean(each) for each in times)
    print(f"It thinks for {own_time:.1f} ms a move, and they for {rivals_time:.1f}.")


if __name__ == "__main__":
    main()
