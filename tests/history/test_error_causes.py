import pygit2
import pytest

from laplasd.history.errors import HistoryError
from laplasd.history.repository import as_history_error


@pytest.mark.parametrize(
    ("raised", "is_our_bug"),
    [
        (KeyError("path"), True),
        (ValueError("too many values to unpack"), True),
        (OSError(5, "Input/output error"), False),
        (pygit2.NotFoundError("object not found"), False),
    ],
)
def test_only_the_system_and_libgit2_are_blamed_on_the_disk(raised, is_our_bug):
    with pytest.raises(HistoryError) as caught, as_history_error():
        raise raised
    assert ("report this" in caught.value.remedy) == is_our_bug
    assert ("disk" in str(caught.value)) != is_our_bug
