"""The check before every push: nothing from outside the vault, no secret and no purged text.

laplasd's own commits never hold these, but those made by hand or by another program may. Such
commits stay on this device. The remote gets one commit in their place, with all the other files
as they are now, and the branch takes that commit as a parent, so that later merges have a base.
"""

from typing import NamedTuple

from laplasd.history import commits, untracking
from laplasd.history.device_state import PastedCredential
from laplasd.history.guards import credentials
from laplasd.history.merge.renames import with_renames
from laplasd.history.session import RepoSession
from laplasd.history.trees import Version, write_tree

_JOINED = "Merge what was pushed"


class Withheld(NamedTuple):
    """What some commits hold that must not be pushed."""

    outside: list[str]  # repository paths
    secrets: dict[str, list[PastedCredential]]  # by vault path, or by the commit of a message
    versions: set[tuple[str, Version | None]]  # the versions that hold them

    def __bool__(self) -> bool:
        return bool(self.outside or self.secrets)


def check(session: RepoSession, head: str, tip: str | None) -> Withheld:
    """Reads every commit that `head` has and the remote's `tip` lacks, and holds its secrets."""
    repository, state = session.repository, session.state_file.current
    changes = commits.changes(repository.git, head, tip)
    inside = [each for each in changes if each.path.startswith(repository.prefix)]
    written = dict.fromkeys((each.path, each.new) for each in inside)
    pushed = [old for each in inside for old in each.old if (each.path, old) not in written]
    pushed += (session.version(path, tip) for path in {path for path, _ in written} if tip)
    found = credentials.gained(session, written, pushed)
    secrets: dict[str, dict[str, PastedCredential]] = {}
    for (path, _), pasted in found.items():
        for each in pasted:
            secrets.setdefault(session.vault_path(path), {}).setdefault(each.fingerprint, each)
    for commit in commits.between(session, [head], tip):
        for each in credentials.in_text(commits.read(session.store, commit).raw_message, state):
            is_shown = any(each.fingerprint in shown for shown in secrets.values())
            if not is_shown and not state.credential_verdicts.get(each.fingerprint):
                secrets.setdefault(f"the message of {commit[:7]}", {})[each.fingerprint] = each
    listed = {path: list(each.values()) for path, each in secrets.items()}
    with session.state_file.edit() as state:
        state.unpushed_credentials = listed
    outside = {each.path for each in changes if not each.path.startswith(repository.prefix)}
    return Withheld(sorted(outside), listed, set(found))


def stand_in(session: RepoSession, tip: str | None, withheld: Withheld) -> str | None:
    """Returns the commit to push in place of the branch, which must contain `tip`."""
    head, store, base = session.head, session.store, session.tree(tip)
    assert head.commit
    changes = [
        each
        for each in session.changes(tip, head.commit)
        if each[0].startswith(session.repository.prefix)
    ]
    held = {path for path, _, new in changes if (path, new) in withheld.versions}
    held = with_renames(session.contents, base, changes, held) if held else held
    if not (versions := {path: new for path, _, new in changes if path not in held}):
        return tip
    tree, parents = write_tree(store, base, versions), [tip] if tip else []
    latest = commits.read(store, head.commit)
    for earlier in latest.parents[1:] if latest.message.startswith(_JOINED) else ():
        if (str(earlier.tree_id), list(map(str, earlier.parent_ids))) == (tree, parents):
            return str(earlier.id)  # its push has failed before
    untracked = untracking.announced(session, tip, head.commit) & versions.keys()
    subject = f"Change {len(versions):,} file{'s' * (len(versions) != 1)}"
    commit = session.commit_on(tip, versions, subject, *untracking.trailers(untracked))
    joined = session.author.commit(
        session.tree(head.commit), [head.commit, commit], _JOINED, is_merge=True
    )
    session.check_out(head, joined)
    return commit
