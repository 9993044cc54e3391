"""Reads the device's and the vault's settings files.

A faulty setting is reported and takes its default, so that it never stops the daemon.
"""

import re
from collections.abc import Iterable
from typing import Annotated, Any, Literal, TypeVar, get_origin

import msgspec
import yaml
from msgspec import Meta, Struct, field, structs
from rapidfuzz import fuzz, process

from laplasd.system import locations
from laplasd_indexer import MAX_SETTINGS_BYTES, Settings, Source, app_settings
from laplasd_indexer.names import listed
from laplasd_indexer.notes import CAUSAL_KEYS, WORDINGS, decode, known_role

VAULT_SETTINGS = ".laplas/config.yaml"
# A push cannot be taken back, so a faulty file that may forbid it does not get the default.
_MAY_FORBID_PUSH = re.compile(rb"(?im)^[^#\n]*?(?:\bmanu|\bpush\W++(?!auto\b))")
_NO_PUSH = " Until then, only `laplasd sync` pushes."

Seconds = Annotated[float, Meta(ge=0, le=10**9)]
Positive = Annotated[float, Meta(gt=0, le=10**9)]


class DeviceSettings(Struct, kw_only=True):
    """The settings of this device. They are never synced, so only they may give consent."""

    commit_after: Seconds = 15
    commit_at_least_every: Positive = 300
    sync_every: Positive = 60
    push: Literal["auto", "manual"] = "auto"
    sync_timeout: Positive = 120
    notify_after: Seconds = 3600
    max_note_mb: Positive = 8
    max_file_mb: Positive = 95
    watch: Literal["events", "poll"] = "events"
    poll_every: Positive = 3
    follow_symlinks: bool = False
    git_timeout: Positive = 120
    trust_hooks_in: list[str] = []
    redact: dict[str, Any] = {}  # redaction/rules.py reads it, since no default is safe there
    hub: str | None = None
    publisher: str | None = None
    timestamp_server: str | None = None
    timestamp_roots: str | None = None
    semantic_models: list[str] = []
    llm_url: str = "http://127.0.0.1:11434"
    llm_api: Literal["ollama", "openai"] = "ollama"
    llm_model: str = ""
    llm_timeout: Positive = 120


class ReasonSettings(Struct, kw_only=True, forbid_unknown_fields=True):
    """What is read besides the notation: decision records, and sentences that give a cause."""

    records: bool = True
    prose: bool = True
    wordings: dict[str, list[str] | str] = {}  # phrases to add to the table, by kind


class VaultSettings(Struct, kw_only=True):
    """The settings that travel with the notes."""

    flavor: Literal["auto", "obsidian", "logseq"] = "auto"
    roles: dict[str, str | None] = {}
    knowing_types: list[str] = []
    reasons: ReasonSettings = field(default_factory=ReasonSettings)
    template_folders: list[str] = []
    rank_lower: list[str] = []
    hide_from_search: list[str] = []
    redact: dict[str, Any] = {}


class Notice(Struct, order=True):
    """A problem with a file that its owner should know about."""

    path: str
    reason: str


Kind = TypeVar("Kind", DeviceSettings, VaultSettings)


def device_settings() -> tuple[DeviceSettings, list[Notice]]:
    file = locations.device_settings_file()
    try:
        with open(file, "rb") as stream:
            data = stream.read(MAX_SETTINGS_BYTES)
    except FileNotFoundError:
        return DeviceSettings(), []
    except OSError as error:
        return DeviceSettings(push="manual"), [Notice(file, _unreadable(error.strerror) + _NO_PUSH)]
    settings, problems = _convert(data, DeviceSettings)
    if problems and settings.push == "auto" and _MAY_FORBID_PUSH.search(data):
        settings.push, problems[0] = "manual", problems[0] + _NO_PUSH
    settings.trust_hooks_in = [locations.real_path(p) for p in settings.trust_hooks_in]
    return settings, [Notice(file, problem) for problem in problems]


def index_settings(
    source: Source, device: DeviceSettings, *, has_obsidian_folder: bool
) -> tuple[Settings, list[Notice]]:
    """Combines the apps' settings with the vault's and the device's, for the indexer."""
    try:
        own, problems = _convert(source.read(VAULT_SETTINGS, MAX_SETTINGS_BYTES), VaultSettings)
    except (FileNotFoundError, NotADirectoryError):
        own, problems = VaultSettings(), []
    except OSError as error:
        own, problems = VaultSettings(), [_unreadable(error.strerror)]
    roles = {key: role or "none" for key, role in own.roles.items()}
    for key, role in roles.items():
        if not known_role(role) and (guess := _guess(role, CAUSAL_KEYS)):
            problems.append(f"`roles: {key}: {role}` names no causal role. {guess}")
    added = {kind.lower().replace("-", "_"): each for kind, each in own.reasons.wordings.items()}
    for kind in sorted(added.keys() - WORDINGS.keys()):
        advice = _guess(kind, WORDINGS) or "Remove it."
        problems.append(f"`reasons: wordings: {kind}` is not a kind of wording. {advice}")
    flavor = None if own.flavor == "auto" else own.flavor
    settings, app_problems = app_settings(source, flavor, has_obsidian_folder=has_obsidian_folder)
    settings = structs.replace(
        settings,
        roles=tuple(roles.items()),
        knowing_types=tuple(own.knowing_types),
        read_records=own.reasons.records,
        read_prose=own.reasons.prose,
        wordings=tuple((kind, tuple(listed(phrases))) for kind, phrases in added.items()),
        withheld_keys=tuple(
            key
            for lists in (own.redact, device.redact)
            for name in ("masked", "secret")
            for key in listed(lists.get(name))
        ),
        template_folders=(
            *settings.template_folders,
            *(f"{folder.strip('/').lower()}/" for folder in own.template_folders),
        ),
        rank_lower=tuple(own.rank_lower),
        hide_from_search=tuple(own.hide_from_search),
        max_note_bytes=int(device.max_note_mb * 1e6),
    )
    notices = [Notice(VAULT_SETTINGS, problem) for problem in problems]
    return settings, notices + [Notice(*problem) for problem in app_problems.items()]


def _convert(data: bytes, kind: type[Kind]) -> tuple[Kind, list[str]]:
    """Reads a settings file, and returns its settings with a message for each faulty one."""
    try:
        # The pure Python loader, since deep nesting crashes the C one.
        written = yaml.safe_load(decode(data).replace("\xa0", " ").expandtabs(2)) or {}
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f"line {mark.line + 1}: " if mark else ""
        return kind(), [_unreadable(f"{place}{getattr(error, 'problem', error)}")]
    if not isinstance(written, dict):
        return kind(), [_unreadable("it is not a list of `key: value` lines")]
    types = {each.name: each.type for each in structs.fields(kind)}
    values: dict[str, Any] = {}
    problems = []
    for key, value in written.items():
        name = str(key).lower().replace("-", "_")
        if name not in types:
            problems.append(_unknown(name, kind))
        elif value is not None:
            try:
                values[name] = _typed(value, types[name])
            except msgspec.ValidationError as error:
                problems.append(f"`{key}` is wrong ({error}), so its default applies. Correct it.")
    return kind(**values), problems


def _typed(value: object, kind: Any) -> Any:
    """Converts a value. A choice may be in any letter case, and a list of one needs no brackets."""
    if isinstance(value, str) and get_origin(kind) is Literal:
        value = value.lower()
    elif isinstance(value, str) and get_origin(kind) is list:
        value = [value]
    return msgspec.convert(value, kind, strict=False)


def _unknown(name: str, kind: type[Struct]) -> str:
    if name in DeviceSettings.__struct_fields__:
        return f"`{name}` belongs to the device. Move it to {locations.device_settings_file()}."
    if name in VaultSettings.__struct_fields__:
        return f"`{name}` belongs to a vault. Move it to {VAULT_SETTINGS} there."
    return f"`{name}` is not a setting. {_guess(name, kind.__struct_fields__) or 'Remove it.'}"


def _guess(name: str, choices: Iterable[str]) -> str | None:
    """Suggests the choice that `name` may be a misspelling of."""
    match = process.extractOne(name, list(choices), scorer=fuzz.ratio, score_cutoff=75)
    return f"Did you mean `{match[0]}`?" if match else None


def _unreadable(cause: str | None) -> str:
    return f"It cannot be read ({cause}), so the defaults apply. Correct it."
