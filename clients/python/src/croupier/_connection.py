"""One channel to the engine: single attempts on it, and trying them again."""

import asyncio
import random
import time
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypedDict, TypeVar

import grpc
from google.protobuf.message import Message

from ._error import CroupierError, closed, from_status

T = TypeVar("T")
Reply = TypeVar("Reply", bound=Message)
_SERVICE = "/croupier.v1.GameEngine/"


@dataclass(frozen=True)
class Tls:
    """Each part is PEM. With no `ca`, the usual authorities are trusted. `key` and `cert` are for mutual TLS."""

    ca: bytes | None = None
    key: bytes | None = None
    cert: bytes | None = None


class Options(TypedDict, total=False):
    token: str | Callable[[], str] | None
    """A function is asked again for each attempt, so a token can be rotated under open watches."""
    tls: Tls | None
    timeout: float
    """How many seconds one attempt may take. 5 by default."""
    patience: float
    """How many seconds a call or a move is tried again for. 30 by default. A watch never gives up."""


async def back_off(failures: int) -> None:
    """It grows, with jitter, so that a restarted engine is not met by everybody at once."""
    await asyncio.sleep(min(2, 0.05 * 2 ** min(failures, 8)) * random.uniform(0.5, 1))


class Connection:
    def __init__(self, address: str, options: Options) -> None:
        if unknown := options.keys() - Options.__annotations__.keys():
            raise TypeError(f"unknown options: {', '.join(sorted(unknown))}")
        self.address, self.timeout, self.patience = address, options.get("timeout", 5), options.get("patience", 30)
        token, tls = options.get("token"), options.get("tls")
        self._token: Callable[[], str] = lambda: (token() if callable(token) else token or "").strip()
        self._is_closed = False
        settings = [
            ("grpc.keepalive_time_ms", 10_000),
            ("grpc.keepalive_timeout_ms", int(self.timeout * 1_000)),
            ("grpc.http2.ping_timeout_ms", int(self.timeout * 1_000)),  # Later releases go by this one.
            ("grpc.http2.max_pings_without_data", 0),  # A quiet watch would get only two.
            ("grpc.max_reconnect_backoff_ms", 1_000),
            ("grpc.max_receive_message_length", 64 << 20),
            ("grpc.use_local_subchannel_pool", 1),
        ]
        credentials = tls and grpc.ssl_channel_credentials(tls.ca, tls.key, tls.cert)
        self._channel = (
            grpc.aio.secure_channel(address, credentials, settings)
            if credentials
            else grpc.aio.insecure_channel(address, settings)
        )

    async def retry(self, attempt: Callable[[], Awaitable[T]], since: float) -> T:
        failures = 0
        while True:
            try:
                return await attempt()
            except CroupierError as error:
                if not error.is_passing or time.monotonic() - since >= self.patience:
                    raise
            await back_off(failures)
            failures += 1

    async def call(self, name: str, request: bytes, reply: type[Reply], timeout: float) -> Reply:
        with self._attempt() as metadata:
            call: grpc.aio.UnaryUnaryMultiCallable[bytes, bytes] = self._channel.unary_unary(_SERVICE + name)
            return reply.FromString(await call(request, metadata=metadata, timeout=timeout))

    async def stream(
        self, name: str, request: Message | AsyncIterator[bytes], reply: type[Reply]
    ) -> AsyncGenerator[Reply, None]:
        """It waits for a connection, so that thousands of watches need not keep asking for one."""
        with self._attempt() as metadata:
            call: grpc.aio.UnaryStreamCall[bytes, bytes] | grpc.aio.StreamStreamCall[bytes, bytes]
            if isinstance(request, Message):
                watch: grpc.aio.UnaryStreamMultiCallable[bytes, bytes] = self._channel.unary_stream(_SERVICE + name)
                call = watch(request.SerializeToString(), metadata=metadata, wait_for_ready=True)
            else:
                talk: grpc.aio.StreamStreamMultiCallable[bytes, bytes] = self._channel.stream_stream(_SERVICE + name)
                call = talk(request, metadata=metadata, wait_for_ready=True)
            try:
                async for message in call:
                    yield reply.FromString(message)
            finally:
                call.cancel()

    async def close(self) -> None:
        self._is_closed = True
        await self._channel.close()

    @contextmanager
    def _attempt(self) -> Iterator[tuple[tuple[str, str], ...]]:
        """Gives an attempt its metadata, and turns its failure into a CroupierError."""
        if self._is_closed:
            raise closed()
        token = self._token()
        if not (token.isascii() and token.isprintable()):
            raise CroupierError(grpc.StatusCode.UNAUTHENTICATED, "BAD_TOKEN", "the token is not one line of ASCII")
        try:
            yield (("authorization", f"Bearer {token}"),) if token else ()
        except grpc.aio.AioRpcError as status:
            error = closed() if self._is_closed else from_status(status)
            error.is_passing |= error.reason == "BAD_TOKEN" and self._token() != token
            raise error from None
        except asyncio.CancelledError:
            # gRPC reports a closed channel as if the caller's own task had been cancelled.
            task = asyncio.current_task()
            if self._is_closed and not (task and task.cancelling()):
                raise closed() from None
            raise
