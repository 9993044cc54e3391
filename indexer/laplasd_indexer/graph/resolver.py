"""Decides which entity a ref denotes, by file name, title, block id, alias or record number."""

from bisect import bisect_left, insort
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from laplasd_indexer import paths
from laplasd_indexer.graph.tables import ByFile
from laplasd_indexer.names import listed, normalize_name, noteless, path_of
from laplasd_indexer.paths import LINK_ENDINGS, bucket, extension
from laplasd_indexer.settings import Settings
from laplasd_indexer.syntax.facts import Block, Facts, is_name
from laplasd_indexer.syntax.links import obsidian_target
from laplasd_indexer.syntax.record_names import is_record_ref, numbering, split_ref
from laplasd_indexer.syntax.vocabulary import ALIAS_KEYS, field_identity

MAX_ALIAS_CHAIN = 16


class _Matches(NamedTuple):
    paths: list[str]  # sorted
    exact: str | None  # the one at that path from the root
    shortest: str | None


class FileIndex:
    """Every file, by the last part of its name. It resolves links in the way that Obsidian does."""

    def __init__(self) -> None:
        self._by_bucket: dict[str, list[str]] = {}
        self._matches: dict[str, dict[str, _Matches]] = {}

    def add(self, path: str) -> str:
        """Adds a file, and returns the bucket of the names that may now resolve differently."""
        key = bucket(path.rpartition("/")[2])
        insort(self._by_bucket.setdefault(key, []), path)
        self._matches.pop(key, None)
        return key

    def remove(self, path: str) -> str:
        key = bucket(path.rpartition("/")[2])
        self._by_bucket[key].remove(path)
        if not self._by_bucket[key]:
            del self._by_bucket[key]
        self._matches.pop(key, None)
        return key

    def in_bucket(self, key: str) -> list[str]:
        return self._by_bucket.get(key, [])

    def candidates(self, ref: str) -> list[str]:
        """Returns every file whose path ends with the link's target."""
        return self._matching(ref).paths

    def resolve(self, ref: str, source: str) -> str | None:
        """Returns the file that a link opens.

        That is the file at that path from the root, else one under the source's folder, else the
        one with the shortest path.
        """
        paths, exact, shortest = self._matching(ref)
        if exact or len(paths) < 2 or "/" not in source:
            return exact or shortest
        folder = source.rpartition("/")[0]
        nearby = paths[bisect_left(paths, f"{folder}/") : bisect_left(paths, f"{folder}0")]
        return _shortest(nearby, ref) or shortest

    def _matching(self, ref: str) -> _Matches:
        key = bucket(ref)
        if key not in self._by_bucket:
            return _Matches([], None, None)
        known = self._matches.setdefault(key, {})
        if ref not in known:
            known[ref] = _match(ref, self._by_bucket[key])
        return known[ref]


def _match(ref: str, paths: list[str]) -> _Matches:
    rooted = {path: "/" + normalize_name(path) for path in paths}
    endings = ("", *LINK_ENDINGS) if extension(ref) else (*LINK_ENDINGS, "")
    for ending in endings:
        tail = "/" + normalize_name(ref).removeprefix("/") + ending
        exact = [path for path in paths if rooted[path] == tail]
        matches = exact if ref[0] == "/" else [p for p in paths if rooted[p].endswith(tail)]
        if matches:
            return _Matches(matches, _shortest(exact, ref), _shortest(matches, ref))
    return _Matches([], None, None)


def _shortest(paths: list[str], ref: str) -> str | None:
    """Returns the shortest path. Of two that differ only in case, the link's spelling wins."""
    return min(paths, key=lambda path: (len(path), ref not in path, path), default=None)


class DeclaredNames(NamedTuple):
    """The names that a file defines. A save that keeps them changes no other note's links."""

    label: str | None  # None unless the file is an entity
    aliases: tuple[tuple[str, str], ...]  # (normalised alias, subject ref)
    blocks: tuple[Block, ...]
    dropped_aliases: tuple[str, ...]  # subject refs of `>>retract: alias`
    record_refs: tuple[str, ...] = ()
    title: str = ""


def declared_by(path: str, facts: Facts | None) -> DeclaredNames:
    if facts is None:
        return DeclaredNames(None, (), (), ())
    dropped = {r.subject: r.line for r in facts.retractions if r.key in ALIAS_KEYS}
    aliases = [
        (normalize_name(alias), field.subject)
        for field in facts.fields
        if field_identity(field.key) in ALIAS_KEYS and field.line > dropped.get(field.subject, 0)
        for alias in listed(field.value)
    ]
    aliases += ((normalize_name(block.label), block.ref) for block in facts.blocks if block.label)
    label = facts.label if paths.is_entity(path) else None
    return DeclaredNames(
        label, tuple(aliases), facts.blocks, tuple(dropped), facts.record_refs, facts.title
    )


class Resolver:
    """Every name that the vault defines, and the rules by which a ref picks one."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.files = FileIndex()
        self.labels: ByFile[str, None] = ByFile()
        self.titles: ByFile[str, None] = ByFile()  # for people's questions; no link resolves by one
        self.blocks: ByFile[str, Block] = ByFile()  # by `((uuid))`
        self._records: ByFile[str, str] = ByFile()  # by number or file name, each one's series
        self._notes: set[str] = set()
        self._claims: ByFile[str, str] = ByFile()  # normalised alias -> subject refs
        self._indirect_claims: set[str] = set()  # aliases given to a name, which may move
        self._dropped: dict[str, tuple[str, ...]] = {}
        self.alias_owner: dict[str, str] = {}

    def update(
        self, changes: Iterable[tuple[str, DeclaredNames | None, DeclaredNames | None]]
    ) -> set[str]:
        """Takes (path, before, after) rows, and returns the buckets that may have changed."""
        buckets: set[str] = set()
        aliases: set[str] = set()
        had_dropped = bool(self._dropped)
        changed = False
        for path, before, after in changes:
            if before == after:
                continue
            changed = True
            if before:
                buckets.update(self._remove(path, before))
                aliases.update(alias for alias, _ in before.aliases)
            if after:
                buckets.update(self._add(path, after))
                aliases.update(alias for alias, _ in after.aliases)
        if changed:
            unsure = self._claims if had_dropped or self._dropped else self._indirect_claims
            buckets.update(self._resolve_aliases(aliases.union(unsure)))
        return buckets

    def file_for(self, ref: str, source: str) -> str | None:
        """Returns the file that the app would open for a link in `source`."""
        if self._settings.flavor == "obsidian":
            return self.files.resolve(ref, source)
        if ref in self.blocks:
            return self.blocks.rows(ref)[0][0]
        if pages := self.labels.rows(normalize_name(ref)):
            return pages[0][0]
        if self._settings.obsidian_links_too:
            return self.files.resolve(obsidian_target(ref)[0] or ref, source)
        return self.files.resolve(ref, source) if ref[0] == "/" else None

    def candidates(self, ref: str) -> list[str]:
        """Returns every file that a ref could mean."""
        if ref in self.blocks:
            return list(dict.fromkeys(path for path, _ in self.blocks.rows(ref)))
        if self._settings.flavor == "logseq":
            return [path for path, _ in self.labels.rows(normalize_name(ref))]
        return self.files.candidates(ref)

    def records(self, ref: str) -> set[str]:
        """The records with that name or number, in the same series or in one that has no name."""
        wanted, name = split_ref(ref)
        return {
            path
            for path, series in self._records.rows(name)
            if wanted in ("", series) or not series
        }

    def are_notes(self, files: Iterable[str]) -> bool:
        return self._notes.issuperset(files)

    def denote(self, ref: str, source: str) -> str | None:
        """Returns the entity that a ref in `source` means. An attachment or lost block has none."""
        entity = self._without_aliases(ref, source)
        if entity is None or path_of(entity):
            return entity
        return self.alias_owner.get(entity[1:], entity)

    def alias_owners(self, alias: str, chain: tuple[str, ...] = ()) -> set[str]:
        """Returns the entities that have a normalised alias."""
        owners = set()
        for path, subject in self._claims.rows(alias):
            owner = self._without_aliases(subject, path)
            if owner is None or self._is_dropped(owner, path):
                continue
            if not path_of(owner):
                owner = self._follow(owner[1:], (*chain, alias))
            owners.add(owner)
        return owners

    def _follow(self, name: str, chain: tuple[str, ...]) -> str:
        """Resolves an alias that was given to another alias. A cycle of them is one entity."""
        if name in chain:
            return noteless(min(chain[chain.index(name) :]))
        # A name that several others claim stays itself, which also keeps this walk linear.
        claimants = {self._without_aliases(ref, path) for path, ref in self._claims.rows(name)}
        claimants.discard(noteless(name))
        owners = (
            self.alias_owners(name, chain)
            if len(claimants) == 1 and len(chain) < MAX_ALIAS_CHAIN
            else set()
        )
        return owners.pop() if len(owners) == 1 else noteless(name)

    def _is_dropped(self, owner: str, claiming_path: str) -> bool:
        """Tells whether another file of at least the same rank retracts an entity's aliases."""
        return any(
            path != claiming_path
            and paths.rank_of(path) >= paths.rank_of(claiming_path)
            and any(self._without_aliases(ref, path) == owner for ref in subjects)
            for path, subjects in self._dropped.items()
        )

    def _without_aliases(self, ref: str, source: str) -> str | None:
        if not is_name(ref):
            return source + ref if source in self._notes else None
        if is_record_ref(ref):
            return self._nearest_record(ref, source)
        if ref.startswith("(("):
            holders = self.blocks.rows(ref)
            return holders[0][0] + holders[0][1].ref if holders else None
        path = self.file_for(ref, source)
        if path in self._notes:
            return path
        if self._settings.obsidian_links_too and "|" in ref:
            ref = obsidian_target(ref)[0] or ref
        is_file = paths.looks_like_attachment(ref) or (path and not paths.holds_statements(path))
        if is_file and not paths.holds_statements(source):
            return None
        namesakes = (each for each in self.candidates(ref) if each in self._notes) if path else ()
        return next(iter(namesakes), None) or noteless(ref)

    def _nearest_record(self, ref: str, source: str) -> str | None:
        """The record that is nearest to `source`, and in its language. None if two are as near."""

        def nearness(path: str) -> tuple[int, bool, bool]:
            its, own = (set(paths.ancestors(each)) for each in (path, source))
            same_language = path.split(".")[-2:] == source.split(".")[-2:]  # as in `003.fr.md`
            return len(its & own), its == own, same_language

        ranked = sorted(
            ((nearness(path), path) for path in self.records(ref) - {source}), reverse=True
        )
        if not ranked or (len(ranked) > 1 and ranked[0][0] == ranked[1][0]):
            return None
        return ranked[0][1]

    def _add(self, path: str, declared: DeclaredNames) -> set[str]:
        for table, key, row in self._rows(declared):
            table.add(key, path, row)
        if declared.label is not None:
            self._notes.add(path)
        if declared.dropped_aliases:
            self._dropped[path] = declared.dropped_aliases
        self._indirect_claims.update(alias for alias, ref in declared.aliases if is_name(ref))
        return {self.files.add(path), *_buckets(declared)}

    def _remove(self, path: str, declared: DeclaredNames) -> set[str]:
        for table, key, _ in self._rows(declared):
            table.remove(key, path)
        self._notes.discard(path)
        self._dropped.pop(path, None)
        return {self.files.remove(path), *_buckets(declared)}

    def _rows(self, declared: DeclaredNames) -> Iterator[tuple[ByFile[str, Any], str, object]]:
        """Yields each row that a file's names make, with its table and its key."""
        if declared.label is not None:
            yield self.labels, normalize_name(declared.label), None
        yield from ((self._claims, alias, subject) for alias, subject in declared.aliases)
        yield from ((self.blocks, f"(({b.uuid}))", b) for b in declared.blocks if b.uuid)
        for series, name in map(split_ref, declared.record_refs):
            yield self._records, name, series
        # A record such as "12. Use NATS" also has a title without its number.
        numbered = numbering(declared.title, frozenset()) if declared.record_refs else None
        titles = filter(None, (declared.title, numbered and numbered[2]))
        yield from ((self.titles, title, None) for title in set(map(normalize_name, titles)))

    def _resolve_aliases(self, aliases: set[str]) -> Iterable[str]:
        """Finds each alias's only owner, and yields the buckets of those whose owner changed."""
        for alias in aliases:
            owners = self.alias_owners(alias)
            before = self.alias_owner.pop(alias, None)
            if len(owners) == 1:
                self.alias_owner[alias] = owners.pop()
            if alias not in self._claims:
                self._indirect_claims.discard(alias)
            if before != self.alias_owner.get(alias):
                yield bucket(alias)


def _buckets(declared: DeclaredNames) -> list[str]:
    names = [f"(({block.uuid}))" for block in declared.blocks if block.uuid]
    return [bucket(name) for name in (*names, *declared.record_refs, declared.label) if name]
