"""The notes of the three public vaults."""

import tarfile
from functools import cache

from laplasd_indexer import Settings, paths


@cache
def real_notes(shared):
    """Returns each note's path, its text, and the settings of its vault."""
    notes = []
    for name in ("kepano-obsidian", "logseq-docs", "obsidian-help"):
        settings = Settings(flavor="logseq" if "logseq" in name else "obsidian")
        with tarfile.open(shared / f"vaults/{name}.tar.xz") as archive:
            notes += (
                (member.name, archive.extractfile(member).read().decode(), settings)
                for member in archive
                if member.isfile() and paths.is_note(member.name, settings)
            )
    return notes
