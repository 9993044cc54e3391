"""Adds a note's front matter to its draft, as fields, links and tags."""

from laplasd_indexer.names import listed
from laplasd_indexer.syntax.draft import Draft
from laplasd_indexer.syntax.facts import SELF
from laplasd_indexer.syntax.front_matter import Property, read_front_matter
from laplasd_indexer.syntax.masking import mask_note
from laplasd_indexer.syntax.vocabulary import field_identity


def read_header(draft: Draft) -> list[Property]:
    """Adds the front matter's properties, and masks them along with the body's code."""
    matter = read_front_matter(draft.text)
    draft.masked = mask_note(draft.text, draft.dialect, matter)
    draft.body_start = 1 if matter.start else matter.end + 1
    if not draft.is_template:
        draft.problems += matter.problems
        draft.date_note((each.key, each.value, each.line) for each in matter.properties)
    for each in matter.properties:
        _add_property(draft, each)
    return matter.properties


def _add_property(draft: Draft, written: Property) -> None:
    targets = []
    draft.property_texts.append(written.key)
    for text, line in written.texts:
        draft.property_texts.append(text)
        if "[" in text:
            for link in draft.finder.find(text, text, tags=False):
                draft.add_link(link, line)
                targets.append((link.ref, line))
    if draft.is_template or not draft.is_entity:
        return
    identity, value = field_identity(written.key), written.value
    if identity == "title" and isinstance(value, int | float) and written.texts:
        value = written.texts[0][0]
    if identity in ("tags", "tag"):
        draft.tags += (tag.lstrip("#") for name in listed(value) for tag in name.split())
    draft.add_field(SELF, written.key, value, written.line, targets, is_property=True)
