"""The commands for packs and spaces. Their work is done in `laplasd.packs`."""

import os

from laplasd.cli import notes, session
from laplasd.cli.output import BOLD, Result, paint
from laplasd.cli.render import count, listing, quoted_argument
from laplasd.cli.table import UNUSED_VAULT, Call, Command, Option, command
from laplasd.device import registry
from laplasd.errors import LaplasdError
from laplasd.system import waits

FILE = Option("FILE", "The pack's file, such as notes.laplaspack.")
TIMESTAMP = Option(
    "--timestamp", "Add proof of time, from the server that `timestamp_server` names."
)

_UNTRUSTED = "not proved: its authority is not among `timestamp_roots`"

Command("pack", "Share or back up a whole vault as one signed file, a pack.")


@command(FILE, UNUSED_VAULT)
def verify(call: Call, file: str) -> int:
    """Check who signed a pack, and that it has not changed since.

    It exits with 0 if the signature is valid, 1 if it is not, and 2 if there is none.
    """
    from laplasd.packs import seal
    from laplasd.packs.file import opened

    with opened(file) as pack:
        found = seal.verdict(pack)
    rows = {
        "digest": found["digest"],
        "signature": " ".join(
            filter(None, (found["signature"], found["reason"] and f"({found['reason']})"))
        ),
        "sealed by": found["sealed_by"] or "nobody",
        "existed by": _UNTRUSTED if found["timestamp"] == "untrusted" else found["existed_by"],
    }
    call.show(found, (f"{name:11}{value}" for name, value in rows.items() if value))
    return seal.EXIT_CODES[found["signature"] or ""]


@command(UNUSED_VAULT)
def id_(call: Call) -> None:
    """Print your public key, by which others know your packs."""
    from laplasd.packs import identity

    result = {"id": identity.public_id(), "key_file": identity.key_file()}
    call.show(result, [result["id"]])


@command(UNUSED_VAULT)
def spaces(call: Call) -> None:
    """List the vaults and mounted packs on this device. `--vault` takes their names too."""
    current = call.root if call.vault else registry.vault_around(os.getcwd())
    result: Result = {"spaces": registry.described(current)}
    lines = []
    for row in result["spaces"]:
        about = (row["source"] and f"from {row['source']}", row["read_only"] and "read-only")
        lines.append("  ".join(filter(None, (paint(row["name"], BOLD), row["path"], *about))))
    none = "There is none yet. Run `laplasd start` in a vault, or `laplasd pack mount`."
    call.show(result, lines or [none])


@command(
    FILE,
    Option("--graph-only", "Leave the notes out, and keep only what they state."),
    Option("--include-private", "Withhold nothing, as for a personal backup."),
    TIMESTAMP,
    Option("--name", "The pack's name. Default: the vault's."),
    Option("--owner", "The owner's name, to show to its readers."),
    operation="write_pack",
)
def pack_export(call: Call, timestamp: bool) -> None:
    """Write the vault's notes, their relations and the list of commits to one signed file."""
    from laplasd.packs import identity, writing

    file = call.parameters["file"]
    with writing.sealed_into(file, timestamp=timestamp) as unfinished:
        result = call.ask(file=unfinished)
    result |= {"path": os.path.abspath(file), "sealed_by": identity.public_id()}
    lines = [
        f"Wrote {file}: {count(result['notes'], 'note')}, {_sizes(result)}.",
        f"Sealed by {result['sealed_by']}.",
        *result["warnings"],
    ]
    for key, reason in (("left_out", "left out"), ("cut", "withheld text is cut")):
        rows = [{"path": path, "reason": reason} for path in result[key]]
        lines += listing(key.replace("_", " ").capitalize(), rows)
    call.show(result, lines)


@command(
    Option("FILE_OR_ADDRESS", "A pack's file, or its laplas:// address.", key="source"),
    Option("DIR", "A new or empty folder.", key="folder"),
    UNUSED_VAULT,
)
def pack_mount(call: Call, source: str, folder: str) -> None:
    """Verify a pack, and unpack it into a vault of its own."""
    from laplasd.packs import mounting

    with waits.Wait("the pack to be unpacked"):
        root, origin, sealed_by, read_only, entity = mounting.mount(source, folder)
    result = session.ask(root, "commit", {}) | session.ask(root, "index", {})
    result |= {"path": root, "source": origin, "sealed_by": sealed_by, "read_only": read_only}
    lines = [
        f"Mounted {origin} at {root}: {_sizes(result)}.",
        f"Sealed by {sealed_by}."
        if sealed_by
        else "It has no seal, so anyone may have written it.",
        f"Ask it with --vault, as in: laplasd open --vault {quoted_argument(root)}",
    ]
    if entity:
        result["entity"] = session.ask(root, "expand", {"entity": entity})
        lines += "", *notes.show(result["entity"])
    call.show(result, lines)


@command(
    Option("A", "The first pack."),
    Option("B", "The second pack."),
    Option("-o --output FILE", "The new pack.", key="file"),
    Option("--aliases FILE", "A file that says which names mean the same thing."),
    Option("--propose-aliases FILE", "Write a draft of that file, and merge nothing.", key="draft"),
    Option("--siblings", "Where `what` or `why` differs, keep the older as a contradiction."),
    TIMESTAMP,
    UNUSED_VAULT,
)
def pack_merge(
    call: Call,
    a: str,
    b: str,
    file: str | None,
    aliases: str | None,
    draft: str | None,
    **switches: bool,
) -> None:
    """Combine what two packs state in a new pack, which holds no notes."""
    from laplasd.packs import merging

    if draft:
        proposed = merging.propose_aliases(a, b, draft)
        said = f"Proposed {count(proposed, 'pair')}. Edit {draft}, then pass --aliases."
        call.show({"path": draft, "proposed": proposed}, [said])
        return
    if not file:
        raise LaplasdError("invalid", "Name the new pack with -o FILE.")
    with waits.Wait("the merge"):
        result = merging.merge(a, b, file, aliases, **switches)
    lines = (
        f"Wrote {file}: {_sizes(result)}, and no notes. {result['unified']:,} were in both.",
        f"{count(result['conflicts'], 'value')} lost to a later one; see `_conflicts`.",
    )
    call.show({**result, "path": os.path.abspath(file)}, lines)


@command(FILE, Option("SLUG", "The pack's name on the hub."), UNUSED_VAULT)
def pack_publish(call: Call, file: str, slug: str) -> None:
    """Push a pack that you signed to your hub, as the next version of SLUG.

    The hub is a git repository, which the setting `hub` names.
    """
    from laplasd.packs import hub

    address = hub.publish(file, slug)
    call.show({"address": str(address), "version": address.version}, [f"Published {address}"])


@command(Option("[DIR]", "The folder to write them to.", key="folder", default="."), UNUSED_VAULT)
def pack_reader(call: Call, folder: str) -> None:
    """Write a web page and a Node command that check packs without laplasd."""
    from laplasd.device import plugins

    page, program = plugins.copy_reader(folder)
    said = f"Open {page} in a browser, or run: node {quoted_argument(program)} FILE"
    call.show({"paths": [page, program]}, [said])


def _sizes(result: Result) -> str:
    entities = count(result["entities"], "entity", "entities")
    return f"{entities} and {count(result['edges'], 'edge')}"
