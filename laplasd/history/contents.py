"""Converts between a blob and the bytes that a person sees, through git's filters if need be."""

import os
import re
import shlex
import shutil
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

import pygit2

from laplasd.history.errors import GitFailed, HistoryError
from laplasd.history.git import as_records, records
from laplasd.history.repository import Config, Repository
from laplasd.history.trees import Version, content

STORING = {"core.fsyncMethod": "batch", "core.safecrlf": "false"}

MIN_PACKED = 100  # files
_CONVERSIONS = ("filter", "ident", "working-tree-encoding")
_BY_ENDING = re.compile(r"[\w*/.-]*(\.\w+)[ \t]", re.ASCII)  # such as `*.pdf filter=lfs`


class Contents:
    """Reads and writes files' contents in an open repository, as git would for each path."""

    def __init__(self, repository: Repository, store: pygit2.Repository) -> None:
        self.repository = repository
        self.store = store
        self._known: dict[str, dict[str, str]] = {}
        self._packed: set[pygit2.Oid] = set()

    @cached_property
    def config(self) -> Config:
        return self.repository.config()

    def conversions(self, paths: list[str]) -> dict[str, dict[str, str]]:
        """Returns, by path, the attributes that make git convert a file when it stores it."""
        if unknown := [path for path in paths if path not in self._known]:
            self._known |= {path: {} for path in unknown}
            endings = self._converted_endings(unknown)
            if asked := as_records([path for path in unknown if path.lower().endswith(endings)]):
                answer = records(
                    self.repository.git("check-attr", "-z", "--stdin", *_CONVERSIONS, stdin=asked)
                )
                for path, name, value in zip(answer[::3], answer[1::3], answer[2::3], strict=True):
                    if value not in ("unspecified", "unset"):
                        self._known[path][name] = value
        return {path: self._known[path] for path in paths if self._known[path]}

    def driver(self, path: str) -> str | None:
        """Returns the name of the path's filter, such as `lfs`."""
        return self.conversions([path]).get(path, {}).get("filter")

    def program(self, driver: str) -> str | None:
        """Returns the program that a filter runs, or None if this device has no such filter."""
        steps = (self.config.get(f"filter.{driver}.{step}") for step in ("process", "clean"))
        return next((shlex.split(command)[0] for command in steps if command), None)

    def without_program(self, paths: list[str]) -> list[str]:
        """Returns the paths whose filter is set up, but runs a program that cannot be found."""
        drivers = {path: each.get("filter") for path, each in self.conversions(paths).items()}
        programs = {driver: self.program(driver) for driver in set(drivers.values()) if driver}
        missing = {
            driver
            for driver, program in programs.items()
            if program and "/" not in program and not shutil.which(program)
        }
        return [path for path in drivers if drivers[path] in missing]

    def read(self, path: str, version: Version | None) -> bytes:
        if version and self.conversions([path]):
            return self._filtered(path, "cat-file", "--filters", f"--path={path}", version.blob)
        return content(self.store, version)

    def may_convert(self, path: str, data: bytes) -> bool:
        """Tells whether git might store other bytes than these, such as other line endings."""
        if self.conversions([path]):
            return True
        return b"\r" in data and bool("core.autocrlf" in self.config or self._attributes([path]))

    def write_together(self, files: Mapping[str, bytes]) -> None:
        """Stores many files in one pack, which is far faster. `write` then finds them there."""
        self.conversions(list(files))
        plain = [data for path, data in files.items() if not self.may_convert(path, data)]
        if len(plain) >= MIN_PACKED:
            blobs = b"".join(b"blob\ndata %d\n%b\n" % (len(data), data) for data in plain)
            self.repository.git("fast-import", "--quiet", "--depth=0", stdin=blobs)
            self._packed.update(map(pygit2.hash, plain))

    def write(self, path: str, data: bytes) -> str:
        """Stores the bytes as the content of `path`, and returns the blob's id."""
        if self.may_convert(path, data):
            return (
                self._filtered(path, "hash-object", "-w", "--stdin", f"--path={path}", stdin=data)
                .decode()
                .strip()
            )
        blob = pygit2.hash(data)
        return str(blob if blob in self._packed else self.store.create_blob(data))

    def blob_on_disk(self, path: str) -> str | None:
        """Returns the id that the file would have as a blob, or None if it is no readable file."""
        if os.path.islink(file := f"{self.repository.top}/{path}"):
            return str(pygit2.hash(os.fsencode(os.readlink(file))))
        try:
            is_file = os.path.isfile(file)
            return (
                self._filtered(path, "hash-object", "--", path).decode()[:40] if is_file else None
            )
        except HistoryError:
            return None

    def write_file(self, path: str) -> str:
        """Stores the file that is on disk, and returns the blob's id."""
        return self._filtered(path, "hash-object", "-w", "--", path).decode().strip()

    def _filtered(self, path: str, *arguments: str, stdin: bytes = b"") -> bytes:
        """Runs git with the filter required, or git would store plain text when it fails."""
        driver = self.driver(path)
        config = STORING | ({f"filter.{driver}.required": "true"} if driver else {})
        try:
            return self.repository.git(*arguments, stdin=stdin, config=config, as_user=True)
        except GitFailed as failure:
            if not driver:
                raise
            reason = f"The `{driver}` filter failed on {path} ({failure.said})."
            raise HistoryError(
                reason, "Install or unlock it, and put it on the daemon's PATH."
            ) from failure

    def _converted_endings(self, paths: list[str]) -> tuple[str, ...]:
        """Returns how a path must end for any rule to convert it, which spares asking git."""
        rules = (r for r in self._attributes(paths) if r is None or any(map(r.count, _CONVERSIONS)))
        return tuple(m[1].lower() if (m := _BY_ENDING.match(rule or "")) else "" for rule in rules)

    def _attributes(self, paths: list[str]) -> list[str | None]:
        """Returns the lines of the files of attributes that apply, and None for unknown ones."""
        folders = {""}
        for path in paths:
            while (path := path.rpartition("/")[0]) not in folders:
                folders.add(path)
        settings_folder = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
        files = [f"{self.repository.top}/{folder}/.gitattributes" for folder in folders]
        files += (
            f"{self.repository.common_dir}/info/attributes",
            f"{settings_folder}/git/attributes",
            "/etc/gitattributes",
        )
        lines: list[str | None] = [None] * ("core.attributesfile" in self.config)
        for file in filter(os.path.exists, files):
            try:
                lines += Path(file).read_text("latin-1").split("\n")
            except OSError:
                lines.append(None)
        return lines
