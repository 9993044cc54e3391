"""Packs the repository, to keep years of small commits fast. History is never rewritten."""

import logging

from laplasd.history.git import Git

log = logging.getLogger(__name__)

MAX_LOOSE_KIB = 50_000  # `git gc --auto` counts objects, and lets far more than this pile up
MAX_PACKS = 50
TIMEOUT = 3600


def tidy(git: Git) -> bool:
    """Runs `git gc` if there is much to pack, and returns whether there was."""
    counts = dict(line.split(": ", 1) for line in git("count-objects", "-v").decode().splitlines())
    if int(counts["size"]) <= MAX_LOOSE_KIB and int(counts["packs"]) <= MAX_PACKS:
        return False
    log.info("packing %s KiB of loose objects", counts["size"])
    git("gc", "--quiet", config={"pack.threads": "1"})
    return True
