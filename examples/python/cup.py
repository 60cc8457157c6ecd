"""Runs a knockout cup of Hokm, and settles each match exactly once. Kill it, or the engine, and run it again."""

import os
import sqlite3
import sys
import uuid
from datetime import timedelta
from functools import partial

from croupier import Client, CroupierError
from croupier.v1.results_pb2 import GameResult

TEAMS = 16
PRIZE = 10
# The bracket is a tree: team t enters at place TEAMS + t, and the winner of places 2n and 2n + 1 goes to place n.
SCHEMA = """
    CREATE TABLE IF NOT EXISTS feed (only_row INTEGER PRIMARY KEY CHECK (only_row = 1), cursor TEXT NOT NULL);
    CREATE TABLE IF NOT EXISTS bracket (place INTEGER PRIMARY KEY, team TEXT NOT NULL);
    CREATE TABLE IF NOT EXISTS matches (place INTEGER PRIMARY KEY, game_id TEXT NOT NULL UNIQUE, started INTEGER);
    CREATE TABLE IF NOT EXISTS payouts (game_id TEXT PRIMARY KEY, team TEXT NOT NULL, amount INTEGER NOT NULL);
"""
UNPLAYED = """
    SELECT home.place / 2, home.team, away.team FROM bracket AS home JOIN bracket AS away ON away.place = home.place + 1
    WHERE home.place % 2 = 0 AND NOT EXISTS (SELECT 1 FROM matches WHERE place = home.place / 2 AND started)
"""


def start_matches(engine: Client, books: sqlite3.Connection) -> None:
    """A game's id is written down before it is started, so a start that is cut short is repeated, never doubled."""
    for place, home, away in books.execute(UNPLAYED).fetchall():
        with books:
            books.execute("INSERT OR IGNORE INTO matches VALUES (?, ?, 0)", (place, str(uuid.uuid4())))
        (game_id,) = books.execute("SELECT game_id FROM matches WHERE place = ?", (place,)).fetchone()
        seats = [f"{team}/{partner}" for partner in (1, 2) for team in (home, away)]
        try:
            engine.start_game(
                game_id=game_id,
                request_id=game_id,  # One of its own, since it must outlive this process.
                players=[{"id": seat, "bot": "BOT_NORMAL"} for seat in seats],
                hokm={"target_points": 2},
                labels={"cup": "example", "place": str(place)},
                bot_delay=timedelta(milliseconds=10),
                auto_advance={},
            )
        except CroupierError as error:
            # It was started, and has gone since. Its result is still to be read.
            if error.reason != "GAME_EXISTS":
                raise
        with books:
            books.execute("UPDATE matches SET started = 1 WHERE place = ?", (place,))


def is_paid(books: sqlite3.Connection, result: GameResult) -> bool:
    """A game in a restored store ends again."""
    return bool(books.execute("SELECT 1 FROM payouts WHERE game_id = ?", (result.game_id,)).fetchone())


def settle(books: sqlite3.Connection, result: GameResult, cursor: str) -> None:
    """The payout and the cursor are one transaction."""
    match = books.execute("SELECT place FROM matches WHERE game_id = ?", (result.game_id,)).fetchone()
    winners = {player.split("/")[0] for player in result.winner_ids}
    with books:
        books.execute("UPDATE feed SET cursor = ?", (cursor,))
        if not match:
            return
        if len(winners) == 1:
            books.execute("INSERT INTO payouts VALUES (?, ?, ?)", (result.game_id, *winners, PRIZE))
            books.execute("INSERT INTO bracket VALUES (?, ?)", (*match, *winners))
            print(f"Match {match[0]} goes to", *winners, flush=True)
        else:
            # It was voided or deleted, and is played again under a new id.
            books.execute("DELETE FROM matches WHERE game_id = ?", (result.game_id,))


def champion(books: sqlite3.Connection) -> str | None:
    return next((team for (team,) in books.execute("SELECT team FROM bracket WHERE place = 1")), None)


def play(engine: Client, books: sqlite3.Connection) -> None:
    start_matches(engine, books)
    (cursor,) = books.execute("SELECT cursor FROM feed").fetchone()
    for message in engine.watch_results(cursor, is_settled=partial(is_paid, books)):
        settle(books, message.result, message.cursor)
        if champion(books):
            return
        start_matches(engine, books)


def main() -> None:
    books = sqlite3.connect(sys.argv[1] if len(sys.argv) > 1 else "cup.db")
    books.executescript(SCHEMA)
    with books:
        books.execute("INSERT OR IGNORE INTO feed VALUES (1, '')")
        entrants = [(TEAMS + team, f"team-{team}") for team in range(TEAMS)]
        books.executemany("INSERT OR IGNORE INTO bracket VALUES (?, ?)", entrants)
    if not champion(books):
        with Client(os.environ.get("CROUPIER_ADDRESS", "127.0.0.1:50051")) as engine:
            play(engine, books)
    print("Champions:", champion(books))


if __name__ == "__main__":
    main()
