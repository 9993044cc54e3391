"""The commands for packs and spaces. Their work is done in `laplasd.packs`."""

import os
from collections.abc import Iterator
from typing import Annotated

import typer

from laplasd.cli import output, render, render_status, session
from laplasd.cli.options import Json, Vault
from laplasd.device import registry
from laplasd.errors import LaplasdError
from laplasd.system.processes import shell_quoted

commands = typer.Typer()
pack = typer.Typer(help="Share or back up a whole vault as one signed file, a pack.")
commands.add_typer(pack, name="pack")

NoVault = Annotated[str | None, typer.Option("--vault", hidden=True)]
PackFile = Annotated[str, typer.Argument(help="The pack's file, such as notes.laplaspack.")]
Timestamp = Annotated[
    bool,
    typer.Option(
        "--timestamp", help="Add proof of time, from the server that `timestamp_server` names."
    ),
]


@commands.command()
def verify(file: PackFile, vault: NoVault = None, as_json: Json = False) -> None:
    """Check who signed a pack, and that it has not changed since.

    It exits with 0 if the signature is valid, 1 if it is not, and 2 if there is none.
    """
    from laplasd.cli import verifying

    verifying.verify(file, as_json)


@commands.command("id")
def own_id(vault: NoVault = None, as_json: Json = False) -> None:
    """Print your public key, by which others know your packs."""
    from laplasd.packs import identity

    result = {"id": identity.public_id(), "key_file": identity.key_file()}
    output.show(result, lambda _: [result["id"]], as_json)


@commands.command()
def spaces(vault: NoVault = None, as_json: Json = False) -> None:
    """List the vaults and mounted packs on this device. `--vault` takes their names too."""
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
    file: PackFile,
    graph_only: Annotated[
        bool,
        typer.Option("--graph-only", help="Leave the notes out, and keep only what they state."),
    ] = False,
    include_private: Annotated[
        bool, typer.Option("--include-private", help="Withhold nothing, as for a personal backup.")
    ] = False,
    timestamp: Timestamp = False,
    name: Annotated[str | None, typer.Option(help="The pack's name. Default: the vault's.")] = None,
    owner: Annotated[
        str | None, typer.Option(help="The owner's name, to show to its readers.")
    ] = None,
    vault: Vault = None,
    as_json: Json = False,
) -> None:
    """Write the vault's notes, their relations and the list of commits to one signed file."""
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
    source: Annotated[
        str,
        typer.Argument(metavar="FILE_OR_ADDRESS", help="A pack's file, or its laplas:// address."),
    ],
    folder: Annotated[str, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    vault: NoVault = None,
    as_json: Json = False,
) -> None:
    """Verify a pack, and unpack it into a vault of its own."""
    from laplasd.packs import workflows

    root, origin, sealed_by, read_only, entity = workflows.mount(source, folder)
    result = session.ask(root, "commit", {}) | session.ask(root, "index", {})
    result |= {"path": root, "source": origin, "sealed_by": sealed_by, "read_only": read_only}
    if entity:
        result["entity"] = session.ask(root, "expand", {"entity": entity})

    def lines(result: "output.Result") -> Iterator[str]:
        yield f"Mounted {origin} at {root}: {_sizes(result)}."
        yield (
            f"Sealed by {sealed_by}."
            if sealed_by
            else "It has no seal, so anyone may have written it."
        )
        yield f"Ask it with --vault, as in: laplasd open --vault {shell_quoted(root)}"
        yield from ("", *render.expanded(result["entity"])) if "entity" in result else ()

    output.show(result, lines, as_json)


@pack.command()
def merge(
    first: Annotated[str, typer.Argument(metavar="A", help="The first pack.")],
    second: Annotated[str, typer.Argument(metavar="B", help="The second pack.")],
    file: Annotated[
        str | None, typer.Option("-o", "--output", metavar="FILE", help="The new pack.")
    ] = None,
    aliases: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="A file that says which names mean the same thing."),
    ] = None,
    proposal: Annotated[
        str | None,
        typer.Option(
            "--propose-aliases",
            metavar="FILE",
            help="Write a draft of that file, and merge nothing.",
        ),
    ] = None,
    siblings: Annotated[
        bool,
        typer.Option(
            "--siblings", help="Where `what` or `why` differs, keep the older as a contradiction."
        ),
    ] = False,
    timestamp: Timestamp = False,
    vault: NoVault = None,
    as_json: Json = False,
) -> None:
    """Combine what two packs state in a new pack, which holds no notes."""
    from laplasd.packs import workflows

    if proposal:
        count = workflows.propose_aliases(first, second, proposal)
        said = f"Proposed {output.count(count, 'pair')}. Edit {proposal}, then pass --aliases."
        output.show({"path": proposal, "proposed": count}, lambda _: [said], as_json)
        return
    if not file:
        raise LaplasdError("invalid", "Name the new pack with -o FILE.")
    result = workflows.merge(first, second, file, aliases, siblings=siblings, timestamp=timestamp)
    lines = (
        f"Wrote {file}: {_sizes(result)}, and no notes. {result['unified']:,} were in both.",
        f"{output.count(result['conflicts'], 'value')} lost to a later one; see `_conflicts`.",
    )
    output.show({**result, "path": os.path.abspath(file)}, lambda _: lines, as_json)


@pack.command()
def publish(
    file: PackFile,
    slug: Annotated[str, typer.Argument(help="The pack's name on the hub.")],
    vault: NoVault = None,
    as_json: Json = False,
) -> None:
    """Push a pack that you signed to your hub, as the next version of SLUG.

    The hub is a git repository, which the setting `hub` names.
    """
    from laplasd.packs import workflows

    address = workflows.publish(file, slug)
    result = {"address": str(address), "version": address.version}
    output.show(result, lambda _: [f"Published {address}"], as_json)


@pack.command()
def reader(
    folder: Annotated[
        str, typer.Argument(metavar="[DIR]", help="The folder to write them to.")
    ] = ".",
    vault: NoVault = None,
    as_json: Json = False,
) -> None:
    """Write a web page and a Node command that check packs without laplasd."""
    from laplasd.packs import workflows

    page, command = workflows.copy_reader(folder)
    said = f"Open {page} in a browser, or run: node {shell_quoted(command)} FILE"
    output.show({"paths": [page, command]}, lambda _: [said], as_json)


def _sizes(result: "output.Result") -> str:
    entities = output.count(result["entities"], "entity", "entities")
    return f"{entities} and {output.count(result['edges'], 'edge')}"
