"""Operations on the daemon and on history."""

from msgspec import Struct

from laplasd.errors import Failure
from laplasd.history.git import Trouble
from laplasd.ops.table import Nothing, Parameters, operation
from laplasd.settings import Notice
from laplasd.vault import Vault


class Committed(Struct):
    sha: str | None
    skipped: list[Notice]


@operation(transports=("socket",))
def subscribe(vault: Vault, given: Parameters) -> Nothing:
    """From now on, send `changed` notifications on this connection."""
    return Nothing()


@operation(effect="human write")
def commit(vault: Vault, given: Parameters) -> Committed:
    """Commit every earlier save now."""
    vault.hear_saves()
    try:
        return Committed(vault.committer.commit(), vault.committer.skipped)
    except Trouble as trouble:
        raise Failure(trouble.state, str(trouble)) from trouble


@operation(effect="human write", transports=("socket",))
def stop(vault: Vault, given: Parameters) -> Nothing:
    """Commit what is pending, and exit. The connection closes once that is done."""
    vault.stop()
    return Nothing()
