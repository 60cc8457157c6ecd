"""The yardstick for `cargo bench --bench rules`: OpenSpiel's hearts, played at random in C++ from a dealt hand.

pip install open-spiel && python benches/hearts.py
"""

import random
import time

import pyspiel  # type: ignore[import-not-found]

DEALS = 1_000
REPEATS = 100


def main() -> None:
    game = pyspiel.load_game("hearts", {"pass_cards": False})
    bots = [pyspiel.make_uniform_random_bot(seat, seat) for seat in range(4)]
    seconds = 0.0
    for _ in range(DEALS):
        dealt = game.new_initial_state()
        while dealt.is_chance_node():
            dealt.apply_action(random.choice(dealt.legal_actions()))
        states = [dealt.clone() for _ in range(REPEATS)]
        began = time.perf_counter()
        for state in states:
            pyspiel.evaluate_bots(state, bots, 0)
        seconds += time.perf_counter() - began
    print(f"{52 * DEALS * REPEATS / seconds / 1e6:.2f} million cards a second")


if __name__ == "__main__":
    main()
