"""The `doctor` operation, which checks what backups depend on from inside the daemon."""

import json
import re
import shutil
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal

from msgspec import Struct, structs

from laplasd.history.errors import HistoryError
from laplasd.history.git import Git, records
from laplasd.history.repository import as_history_error
from laplasd.history.session import RepoSession
from laplasd.history.sync.syncer import Off
from laplasd.inferred.served_vault import ServedVault
from laplasd.ops.status import warnings
from laplasd.ops.table import operation
from laplasd_indexer.notes import known_role, squash

MIN_GIT = (2, 36)
RECENT_COMMITS = 50

_OTHER_COMMITTERS = {"vault backup": "obsidian-git", "Auto saved by Logseq": "Logseq's auto-commit"}
_LIKELY_ROLES = {
    **dict.fromkeys(
        ("source", "sources", "basedon", "inspiredby", "reason", "origin", "from"), "derived-from"
    ),
    **dict.fromkeys(("up", "parent", "project", "area"), "part_of"),
    "replaces": "supersedes",
    "answers": "closes",
    "evidence": "supported-by",
}

State = Literal["ok", "warning", "failing"]


class Check(Struct):
    """One finding, with its remedy unless all is well."""

    state: State
    reason: str
    remedy: str | None = None
    name: str = ""  # by default, that of the check which found it


class Checks(Struct):
    checks: list[Check]


@operation()
def doctor(vault: ServedVault) -> Checks:
    """Check git, the remote, filters, watch limits and other programs that commit here."""
    found: list[Check] = []
    for check in (_git, _repository, _remote, _filters, _watching, _other_committers, _roles):
        name = check.__name__.replace("_", " ").strip()
        try:
            with as_history_error():
                found += (structs.replace(each, name=each.name or name) for each in check(vault))
        except HistoryError as error:
            if all(each.reason != error.reason for each in found):
                state: State = "warning" if isinstance(error, Off) else "failing"
                found.append(Check(state, error.reason, error.remedy, name))
    found += (Check("warning", each.reason, name=each.path) for each in warnings(vault))
    return Checks(found)


def _session(vault: ServedVault) -> RepoSession:
    if vault.committer.locator.find() is None:
        raise Off("The vault has no history yet.", "Run `laplasd start`.")
    return vault.committer.session()


def _git(vault: ServedVault) -> Iterator[Check]:
    version = Git(vault.root, vault.device.git_timeout)("version").decode().strip()
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < MIN_GIT:
        raise HistoryError(f"{version} is too old.", "Install git 2.36 or later.")
    yield Check("ok", f"{version}, at {shutil.which('git')}.")


def _repository(vault: ServedVault) -> Iterator[Check]:
    session, status = _session(vault), vault.committer.status()
    if status.state in ("paused", "failing"):
        raise HistoryError(status.reason or "", status.remedy or "")
    yield Check(
        "ok", f"{session.repository.git_dir}, on {session.head.branch.removeprefix('refs/heads/')}."
    )


def _remote(vault: ServedVault) -> Iterator[Check]:
    remote = vault.syncer.remote(_session(vault))
    remote.branches()
    yield Check("ok", f"{remote.url} answers.")
    if remote.url not in vault.committer.state_file.current.public_remotes and remote.is_public():
        remedy = "Make the repository private. Nothing is pushed until you do, or agree to it."
        yield Check("failing", f"Anyone can read {remote.url}.", remedy)
    if (status := vault.syncer.status()).state != "ok":
        yield Check("warning", status.reason or "", status.remedy, name="sync")


def _filters(vault: ServedVault) -> Iterator[Check]:
    session = _session(vault)
    files = session.repository.git("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    conversions = session.contents.conversions(records(files)).values()
    drivers = {each["filter"] for each in conversions if "filter" in each}
    for driver in sorted(drivers):
        program = session.contents.program(driver)
        if program and shutil.which(program):
            yield Check("ok", f"`{driver}` runs {shutil.which(program)}.")
        else:
            cause = f"needs {program}, which is not on the PATH" if program else "is not set up"
            remedy = "Its files are not backed up until you install or unlock it."
            yield Check("failing", f"`{driver}` {cause}.", remedy)
    if not drivers:
        yield Check("ok", "None are in use.")


def _watching(vault: ServedVault) -> Iterator[Check]:
    watching = vault.watching
    if watching.mode == "polling":
        yield Check("warning", f"By polling. {watching.reason}", watching.remedy)
        return
    with suppress(OSError), open("/proc/sys/fs/inotify/max_user_watches") as setting:
        limit = int(setting.read())
        vault.catch_up()
        folders = len({"", *(path.rpartition("/")[0] for path in vault.index.digests())})
        reason = f"This vault needs about {folders:,} of the {limit:,} watches that you may have."
        remedy = "Raise fs.inotify.max_user_watches with sysctl." if 2 * folders > limit else None
        yield Check("warning" if remedy else "ok", reason, remedy)


def _other_committers(vault: ServedVault) -> Iterator[Check]:
    session, found = _session(vault), set()
    with suppress(OSError, ValueError, TypeError):
        plugins = json.loads(vault.folder.read(".obsidian/community-plugins.json", 1_000_000))
        if "obsidian-git" in plugins:
            found.add("obsidian-git")
    if ".logseq/git/" in session.repository.git_dir:
        found.add("Logseq's auto-commit")
    # The reflog holds only what was committed on this device, so a phone's plugin is not blamed.
    made_here = session.repository.git(
        "reflog", f"-{RECENT_COMMITS}", "--format=%gs", allow=(128,)
    ).decode(errors="replace")
    found.update(
        tool
        for subject, tool in _OTHER_COMMITTERS.items()
        if re.search(f"^commit[^:]*: {subject}", made_here, re.MULTILINE)
    )
    for tool in sorted(found):
        yield Check(
            "warning",
            f"{tool} commits here too.",
            "Turn it off on this device: its merges can put conflict markers into notes.",
        )
    if not found:
        yield Check("ok", "None were seen.")


def _roles(vault: ServedVault) -> Iterator[Check]:
    """Suggests a role for each property whose links laplasd does not count as reasons."""
    vault.catch_up()
    with vault.index.view() as view:
        roles = (fact.role for fact in view.all_facts(but=view.files).values())
        counts = Counter(role for role in roles if role and not known_role(role))
    for key, count in counts.most_common():
        if role := _LIKELY_ROLES.get(squash(key)):
            remedy = f"To count them, put `roles: {{{key}: {role}}}` in .laplas/config.yaml."
            yield Check("ok", f"`{key}` makes {count:,} link(s), which may mean {role}.", remedy)
