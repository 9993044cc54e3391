"""What one note says and how it is written: its facts, its parser, and the words it knows."""

# ruff: noqa: F401  (every import is an export)
# mypy: implicit-reexport

from laplasd_indexer.graph.fold import type_name
from laplasd_indexer.graph.linking import AnchorFinder
from laplasd_indexer.names import LOCAL
from laplasd_indexer.questions.entities import Signature, Statement, signature
from laplasd_indexer.settings import Habits
from laplasd_indexer.syntax import vocabulary
from laplasd_indexer.syntax.facts import (
    SELF,
    Document,
    Edge,
    Facts,
    Field,
    Heading,
    Retraction,
    Think,
    is_name,
)
from laplasd_indexer.syntax.front_matter import read_front_matter
from laplasd_indexer.syntax.links import LinkFinder, obsidian_tag_spans, obsidian_target
from laplasd_indexer.syntax.parse import decode, parse
from laplasd_indexer.syntax.spelling import spell
from laplasd_indexer.syntax.statements import FIELD
from laplasd_indexer.syntax.titles import file_title, journal_day
from laplasd_indexer.syntax.vocabulary import (
    ALIAS_KEYS,
    CAUSAL,
    CAUSAL_KEYS,
    CAUSAL_ROLES,
    KNOWING_TYPES,
    STABLE_ID_PREFIX,
    THINK_TYPES,
    UNNAMED_ROLE,
    Role,
    field_identity,
    key_for,
    knowing_type,
    known_role,
    nearly_causal,
    role_of,
    squash,
)
from laplasd_indexer.syntax.wording_table import WORDINGS
