"""The operation that tells the person what is withheld."""

from msgspec import Struct

from laplasd import redaction
from laplasd.device.settings import Notice
from laplasd.errors import LaplasdError
from laplasd.inferred.served_vault import ServedVault
from laplasd.ops.table import Parameters, operation
from laplasd.redaction.report import Withheld


class PrivacyQuery(Parameters):
    fresh: bool = False  # accepted like any read's; the answer always includes every save


class Privacy(Struct):
    withheld: list[Withheld]
    warnings: list[Notice]


@operation()
def privacy(vault: ServedVault, given: PrivacyQuery) -> Privacy:
    """List what is withheld from assistants, models, packs and commit messages, and by which rule.

    `warnings` name the accidents, such as a damaged header or a renamed folder, with their remedy.
    """
    vault.catch_up()
    try:
        withheld = vault.assistant_view.withheld()
    except LaplasdError:  # nothing at all is shared, and the warnings say why
        with vault.index.view() as view:
            rule = "it is not known what to withhold"
            withheld = [Withheld(path, 1, rule, whole=True) for path in sorted(view.files)]
    return Privacy(withheld, [*redaction.notices(vault.root), *vault.assistant_view.warnings()])
