"""Commands for packs and spaces."""

import os
import shlex
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from laplasd.cli import output, render, render_status, session
from laplasd.cli.options import Json, Vault
from laplasd.device import registry
from laplasd.errors import LaplasdError

if TYPE_CHECKING:
    from laplasd.packs.file import Pack

commands = typer.Typer()
pack = typer.Typer(help="A whole vault in one sealed file.")
commands.add_typer(pack, name="pack")

NoVault = Annotated[str | None, typer.Option("--vault", hidden=True)]
Timestamp = Annotated[
    bool, typer.Option("--timestamp", help="Get proof of time from `timestamp_server`.")
]


@commands.command()
def verify(file: str, vault: NoVault = None, as_json: Json = False) -> None:
    """Check a pack's seal. Exits with 0 if it is valid, 1 if not, and 2 if there is none."""
    from laplasd.cli import verifying

    verifying.verify(file, as_json)


@commands.command("id")
def own_id(vault: NoVault = None, as_json: Json = False) -> None:
    """Your public key, which seals your packs."""
    from laplasd.packs import identity

    result = {"id": identity.public_id(), "key_file": identity.key_file()}
    output.show(result, lambda _: [result["id"]], as_json)


@commands.command()
def spaces(vault: NoVault = None, as_json: Json = False) -> None:
    """The vaults and mounted packs on this device. `--vault` takes their names too."""
    import msgspec

    from laplasd.ops.packs import known_spaces

    def lines(result: "output.Result") -> Iterator[str]:
        for row in result["spaces"]:
            notes = (row["source"] and f"from {row['source']}", row["read_only"] and "read-only")
            yield "  ".join(
                filter(None, (output.paint(row["name"], output.BOLD), row["path"], *notes))
            )
        if not result["spaces"]:
            yield "There is none yet. Run `laplasd start` in a vault, or `laplasd pack mount`."

    current = registry.choose_vault(vault) if vault else registry.vault_around(os.getcwd())
    output.show(msgspec.to_builtins(known_spaces(current)), lines, as_json)


@pack.command()
def export(
    file: str,
    graph_only: Annotated[bool, typer.Option("--graph-only", help="Leave the notes out.")] = False,
    include_private: Annotated[
        bool, typer.Option("--include-private", help="Withhold nothing: a personal backup.")
    ] = False,
    timestamp: Timestamp = False,
    name: Annotated[str | None, typer.Option(help="Default: the vault's.")] = None,
    owner: str | None = None,
    vault: Vault = None,
    as_json: Json = False,
) -> None:
    """Write the vault's notes, graph and history to one sealed file."""
    from laplasd.packs import identity, writing

    asked = {
        "name": name,
        "owner": owner,
        "graph_only": graph_only,
        "include_private": include_private,
    }
    with writing.sealed_into(file, timestamp=timestamp) as unfinished:
        result = session.ask(vault, "write_pack", {"file": unfinished, **asked})
    result |= {"path": os.path.abspath(file), "sealed_by": identity.public_id()}

    def lines(result: "output.Result") -> Iterator[str]:
        yield f"Wrote {file}: {output.count(result['notes'], 'note')}, {_sizes(result)}."
        yield f"Sealed by {result['sealed_by']}."
        yield from result.get("warnings", ())
        for key, reason in (("left_out", "left out"), ("cut", "withheld text is cut")):
            rows = [{"path": path, "reason": reason} for path in result[key]]
            yield from render_status.listing(key.replace("_", " ").capitalize(), rows)

    output.show(result, lines, as_json)


@pack.command()
def mount(
    source: Annotated[str, typer.Argument(metavar="FILE_OR_ADDRESS")],
    folder: Annotated[str, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    vault: NoVault = None,
    as_json: Json = False,
) -> None:
    """Verify a pack, and unfold it into a vault of its own."""
    from laplasd.device.settings import device_settings
    from laplasd.history.repository import create_repository
    from laplasd.packs import hub, mounting, reading

    root, device = os.path.realpath(os.path.expanduser(folder)), device_settings()[0]
    address, file = hub.Address.read(source) if "://" in source else None, source
    with ExitStack() as stack:
        stack.enter_context(_git_reported())
        if address:
            address, file = stack.enter_context(hub.fetched(device, address))
        opened, sealed_by = stack.enter_context(_verified(file))
        if address:
            hub.pin_key(device, address, sealed_by)
            if address.entity and (address.entity,) not in opened.texts("entities", "stable_id"):
                raise LaplasdError(
                    "not_found", f"{address} has no {address.entity}. Check the address."
                )
        mounting.unfold(reading.files(opened), root)
        create_repository(root, device.git_timeout)
    origin = str(address or os.path.abspath(source))
    registry.register_mounted(root, origin, sealed_by, read_only=bool(address))
    result = session.ask(root, "commit", {}) | session.ask(root, "index", {})
    result |= {"path": root, "source": origin, "sealed_by": sealed_by, "read_only": bool(address)}
    if address and address.entity:
        result["entity"] = session.ask(root, "expand", {"entity": address.entity})

    def lines(result: "output.Result") -> Iterator[str]:
        yield f"Mounted {origin} at {root}: {_sizes(result)}."
        yield (
            f"Sealed by {sealed_by}."
            if sealed_by
            else "It has no seal, so anyone may have written it."
        )
        yield f"Ask it with --vault, as in: laplasd open --vault {shlex.quote(root)}"
        yield from ("", *render.expanded(result["entity"])) if "entity" in result else ()

    output.show(result, lines, as_json)


@pack.command()
def merge(
    first: Annotated[str, typer.Argument(metavar="A")],
    second: Annotated[str, typer.Argument(metavar="B")],
    file: Annotated[str | None, typer.Option("-o", "--output", metavar="FILE")] = None,
    aliases: Annotated[str | None, typer.Option(metavar="FILE", help="Apply this map.")] = None,
    proposal: Annotated[
        str | None, typer.Option("--propose-aliases", metavar="FILE", help="Only draft a map.")
    ] = None,
    siblings: Annotated[
        bool, typer.Option("--siblings", help="Keep a losing `what` or `why` as a contradiction.")
    ] = False,
    timestamp: Timestamp = False,
    vault: NoVault = None,
    as_json: Json = False,
) -> None:
    """Join two packs' graphs in a new pack."""
    from laplasd.packs import merging, writing

    with _verified(first) as (one, _), _verified(second) as (other, _):
        sides = merging.Side(one), merging.Side(other)
        if proposal:
            text, count = merging.proposed_aliases(*sides)
            with open(proposal, "x", encoding="utf-8") as stream:
                stream.write(text)
            said = f"Proposed {output.count(count, 'pair')}. Edit {proposal}, then pass --aliases."
            output.show({"path": proposal, "proposed": count}, lambda _: [said], as_json)
            return
        if not file:
            raise LaplasdError("invalid", "Name the new pack with -o FILE.")
        with writing.sealed_into(file, timestamp=timestamp) as unfinished:
            result = merging.merge(
                *sides, merging.read_aliases(aliases), unfinished, siblings=siblings
            )
    lines = (
        f"Wrote {file}: {_sizes(result)}, and no notes. {result['unified']:,} were in both.",
        f"{output.count(result['conflicts'], 'value')} lost to a later one; see `_conflicts`.",
    )
    output.show({**result, "path": os.path.abspath(file)}, lambda _: lines, as_json)


@pack.command()
def publish(file: str, slug: str, vault: NoVault = None, as_json: Json = False) -> None:
    """Put a pack that you sealed on the hub, as the next version of SLUG."""
    from laplasd.device.settings import device_settings
    from laplasd.packs import hub, identity

    with _verified(file) as (_, sealed_by), _git_reported():
        if sealed_by != identity.public_id():
            raise LaplasdError(
                "forbidden", f"{file} is not sealed by you. Mount it, and export that."
            )
        address = hub.publish(device_settings()[0], file, slug, sealed_by)
    result = {"address": str(address), "version": address.version}
    output.show(result, lambda _: [f"Published {address}"], as_json)


@pack.command()
def reader(
    folder: Annotated[str, typer.Argument(metavar="[DIR]")] = ".",
    vault: NoVault = None,
    as_json: Json = False,
) -> None:
    """Write a web page and a Node command that check packs without laplasd."""
    import shutil

    from laplasd.system import locations

    os.makedirs(folder, exist_ok=True)
    names = ("reader.html", "verify.cjs")
    copies = [shutil.copy(locations.bundled(f"plugins/reader/bundle/{n}"), folder) for n in names]
    said = f"Open {copies[0]} in a browser, or run: node {shlex.quote(copies[1])} FILE"
    output.show({"paths": copies}, lambda _: [said], as_json)


@contextmanager
def _verified(file: str) -> Iterator[tuple["Pack", str | None]]:
    from laplasd.packs import seal
    from laplasd.packs.file import opened

    with opened(file) as found:
        verdict = seal.verdict(found)
        if verdict["reason"]:
            raise LaplasdError(
                "invalid", f"{file} has a broken seal. {verdict['reason']} Get a new copy."
            )
        yield found, verdict["sealed_by"]


@contextmanager
def _git_reported() -> Iterator[None]:
    from laplasd.history.errors import HistoryError

    try:
        yield
    except HistoryError as error:
        raise LaplasdError(
            "unavailable", f"{error.reason} Check `hub`, and your access to it."
        ) from error


def _sizes(result: "output.Result") -> str:
    entities = output.count(result["entities"], "entity", "entities")
    return f"{entities} and {output.count(result['edges'], 'edge')}"
