"""Stores which layers a person has turned on for a vault, and which predictions they rejected.

It belongs to this device, and is never synced.
"""

import logging
import os
from typing import Literal

import msgspec
from msgspec import Struct

from laplasd.system import locations, state_files

log = logging.getLogger(__name__)

LayerName = Literal["semantic", "gnn", "llm"]
Switch = Literal["recall", "correction", "distill", "insights", "edges"]


class Consent(Struct, kw_only=True, frozen=True):
    version: int = 1
    on: tuple[LayerName, ...] = ()
    switches: tuple[Switch, ...] = ()  # those of `llm` that are on
    rejected: frozenset[str] = frozenset()  # the items of predictions


def file_of(root: str) -> str:
    return f"{locations.data_folder()}/inferred/{locations.vault_key(root)}.json"


def read(root: str) -> Consent:
    try:
        return msgspec.json.decode(state_files.read(file_of(root)), type=Consent)
    except FileNotFoundError:
        return Consent()
    except (OSError, msgspec.DecodeError) as error:
        log.warning("%s cannot be read (%s), so every inferred layer is off", file_of(root), error)
        return Consent()


def write(root: str, consent: Consent) -> None:
    locations.make_private(os.path.dirname(file_of(root)))
    state_files.write(file_of(root), msgspec.json.encode(consent, order="deterministic"))
