from google.rpc import error_details_pb2, status_pb2  # type: ignore[import-untyped]
from grpc import StatusCode
from grpc.aio import AioRpcError

CODES = {code.value[0]: code for code in StatusCode}
# The last three are how a proxy such as nginx reports a broken connection.
_PASSING = {"UNAVAILABLE", "RESOURCE_EXHAUSTED", "DEADLINE_EXCEEDED", "CANCELLED", "INTERNAL", "UNKNOWN"}


class CroupierError(Exception):
    """Any failure of a call, a move or a watch."""

    def __init__(self, code: StatusCode, reason: str, message: str, field: str = "") -> None:
        super().__init__(code, reason, message, field)
        self.code = code
        self.reason = reason
        """What to match on: the engine's own, such as NOT_YOUR_TURN, or else NO_ANSWER or REQUEST_TOO_LARGE."""
        self.message = message
        self.field = field
        """The field at fault, such as `players[1].id`; empty if there is none."""
        # The engine's own fault would only come again.
        self.is_passing = code.name in _PASSING and reason not in ("INTERNAL", "CLIENT_CLOSED")
        """Whether the same request may succeed later. A change that fails so may or may not have been made."""

    def __str__(self) -> str:
        return f"{self.reason}: {self.message}"


def closed() -> CroupierError:
    return CroupierError(StatusCode.CANCELLED, "CLIENT_CLOSED", "the client has been closed")


def from_status(error: AioRpcError) -> CroupierError:
    info, bad_request = error_details_pb2.ErrorInfo(), error_details_pb2.BadRequest()
    encoded = (error.trailing_metadata() or {}).get("grpc-status-details-bin")
    for detail in status_pb2.Status.FromString(encoded or b"").details:
        detail.Unpack(info)
        detail.Unpack(bad_request)
    reason = info.reason or ("REQUEST_TOO_LARGE" if error.code() == StatusCode.OUT_OF_RANGE else "NO_ANSWER")
    field = next((violation.field for violation in bad_request.field_violations), "")
    return CroupierError(error.code(), reason, error.details() or "", field)
