"""The commands that exchange changes with the remote, and settle what waits for the person."""

import os
import sys
from contextlib import ExitStack
from functools import partial

from laplasd.cli import output, session
from laplasd.cli.encryption import set_up
from laplasd.cli.output import Lines, Result
from laplasd.cli.render import count, outcome, quoted_argument
from laplasd.cli.status import disputed, left_out, shared
from laplasd.cli.table import UNUSED_VAULT, Call, Option, command, shows
from laplasd.device import registry
from laplasd.errors import LaplasdError
from laplasd.system import locations

URL = Option("URL", "The remote: any URL or folder that git can push to.")
KEY_FILE = Option(
    "--key-file FILE",
    "The file with an encrypted remote's key. `--encrypt` writes a new key there.",
    read=lambda file: os.path.abspath(os.path.expanduser(file)),
)


@command()
def sync(call: Call) -> int:
    """Exchange changes with your git remote now, and automatically from then on."""
    return _show_exchange(call, _exchange(call.root))


@command(
    URL,
    Option("--encrypt", "Make an empty remote one that its host cannot read."),
    KEY_FILE,
    Option("--folder FOLDER", "Exchange only this folder of the vault with that remote."),
)
def sync_setup(call: Call, url: str, **options: object) -> int:
    """Connect this vault to a git remote, and sync with it."""
    return _show_exchange(call, _exchange(call.root, url, **options))


@command(
    URL,
    Option("DIR", "A new folder, or a copy of the vault.", key="folder"),
    KEY_FILE,
    UNUSED_VAULT,
)
def clone(call: Call, url: str, folder: str, key_file: str | None) -> int:
    """Set this device up with the notes that another device has pushed."""
    from laplasd.device.settings import DeviceSettings
    from laplasd.history.repository import create_repository
    from laplasd.system import filesystem

    root = locations.real_path(folder)
    is_new = not os.path.exists(root)
    os.makedirs(root, exist_ok=True)
    try:
        if not os.path.lexists(f"{root}/.git"):  # its own, whatever repository is around it
            create_repository(root, DeviceSettings().git_timeout)
        result = _exchange(root, url, key_file=key_file)
    except LaplasdError:
        if is_new and os.listdir(root) in ([], [".git"]):
            filesystem.remove_tree(root)
        raise
    registry.register(root)
    status = _show_exchange(call, result)
    if not (status or call.as_json):
        output.say(f"To keep it in sync, run: laplasd start --vault {quoted_argument(root)}")
    return status


def _exchange(root: str, url: str | None = None, **options: object) -> Result:
    """Syncs, first setting `url` up. On a terminal, it asks once for each thing that is missing."""
    from laplasd.history.sync import login

    # The daemon has its own environment and working folder.
    given = options | {"ssh_agent": os.environ.get("SSH_AUTH_SOCK") or None}
    given |= {"url": os.path.abspath(url) if os.path.exists(url) else url} if url else {}
    can_ask = sys.stdin.isatty()
    with ExitStack() as cleanup:
        ask = (
            partial(set_up, root, given, cleanup)
            if url
            else partial(session.ask, root, "sync", given)
        )
        try:
            result = ask()
            if result["cause"] != "credentials" or not can_ask:
                return result
            url = result["remote"]
        except LaplasdError as error:
            if not (can_ask and url and login.ADVICE.format(url=url) in str(error)):
                raise
        kept = login.log_in(root, url) if url and url.startswith("http") else None
        result = ask()
    if kept and result["cause"] != "credentials":
        output.say(kept)
    return result


def _show_exchange(call: Call, result: Result) -> int:
    if result["state"] == "ok":
        but = ", except for what follows" if result["held"] or result["skipped"] else ""
        said = f"In sync with {result['remote']}{but}."
        call.show(
            result, [said, *shared(result), *left_out(result), *disputed(result["conflicts"])]
        )
        return 0
    call.show(result, [])
    output.say(f"laplasd: {result['reason']} {result['remedy']}")
    return 1


@shows(Option("[PATH]", "The note, if several are disputed."))
def sync_preview(result: Result) -> Lines:
    """Show each place in a note that two devices changed differently, with both versions."""
    for dispute in result["disputes"]:
        yield f"{result['path']}:{dispute['line']}  dispute {dispute['dispute']}"
        for side in dispute["sides"]:
            here = ", this device" if side["is_this_device"] else ""
            yield f"  {side['device']} ({side['keep']}{here})"
            yield from (f"    {line}" for line in (side["text"] or "(no text)").split("\n"))
    if not result["disputes"]:
        yield "Nothing is in dispute any more. Settling only removes the copy."
    path = quoted_argument(result["path"])
    settle = f"laplasd sync resolve {path} --keep DEVICE|mine|theirs|both"
    yield f"Settle all with `{settle}`, or add `--dispute ID` for one."


@command(
    Option("PATH", "The note, or the copy with the other version."),
    Option(
        "--keep DEVICE|mine|theirs|both",
        "Whose words stay: a device's, the note's (mine), the copy's (theirs), or both.",
    ),
    Option("--dispute ID", "Settle only this place, by its id from `sync preview`."),
    operation="sync_resolve",
)
def sync_resolve(call: Call) -> None:
    """Choose which device's words stay in a disputed note. Nothing else in the note changes."""
    result, path = call.ask(), call.parameters["path"]
    left = f"Settled that. {path} has {count(result['remaining'], 'dispute')} left."
    call.show(result, outcome(result, left if result["remaining"] else f"Settled {path}."))


@shows(
    Option("ITEM", "The item, as `status` or `checkin` names it."),
    Option("VERDICT", "Your answer."),
)
def review(result: Result) -> Lines:
    """Accept or reject one thing that waits for you, as listed by `status` or `checkin`."""
    files = f" ({count(len(result['paths']), 'file')})" if result["paths"] else ""
    done = {"accept": "Accepted", "reject": "Rejected"}.get(result["verdict"], "Settled")
    return outcome(result, f"{done} {result['item']}{files}.")


@shows()
def pause(result: Result) -> Lines:
    """Stop committing and syncing until you run `resume`. Search stays up to date."""
    yield "Paused. Nothing is committed or pushed until `laplasd resume`."


@shows()
def resume(result: Result) -> Lines:
    """Start committing and syncing again after `pause`."""
    yield "Resumed."
