"""The base class of the application's errors, which cross the socket and reach the terminal."""

from collections.abc import Sequence

OTHER_FAILURE = -32000  # neither an unknown operation nor a bad parameter


class LaplasdError(Exception):
    """An error whose message gives the cause and a next step.

    `code` is a stable word for programs, and `number` is the JSON-RPC error code.
    """

    def __init__(
        self, code: str, message: str, candidates: Sequence[str] = (), number: int | None = None
    ) -> None:
        super().__init__(message)
        self.code = code
        self.candidates = list(candidates)
        self.number = number or (-32602 if code == "invalid" else OTHER_FAILURE)

    @classmethod
    def from_system(cls, error: OSError) -> "LaplasdError":
        return cls("unavailable", f"{error}. Check its permissions and the free disk space.")

    def as_json_rpc(self) -> dict[str, object]:
        data = {"code": self.code, "candidates": self.candidates}
        return {"code": self.number, "message": str(self), "data": data}
