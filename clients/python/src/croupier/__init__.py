"""A client of the Croupier card-game engine. Its messages are in `croupier.v1`."""

from ._client import AsyncClient, Client
from ._connection import Options, Tls
from ._error import CroupierError
from ._testing import start_engine
from ._watches import GamesNews

__all__ = ["AsyncClient", "Client", "CroupierError", "GamesNews", "Options", "Tls", "start_engine"]
