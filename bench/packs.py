"""`pack export` against a cold index, and `verify` against `sha256sum` and a Python start."""

import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

from common import LAPLASD, arguments, isolate, report, run, seconds, unpack
from laplasd.system import locations


def main() -> None:
    given = arguments(__doc__, runs=5)
    with tempfile.TemporaryDirectory() as folder:
        isolate(work := Path(folder).resolve())
        vault, file = unpack(given.notes, work / "vault", 1), work / "vault.laplaspack"
        run(*LAPLASD, "commit", "--vault", vault)
        cold, exports = [], []
        for _ in range(given.runs):
            shutil.rmtree(locations.cache_folder(str(vault)))
            cold.append(seconds(partial(run, *LAPLASD, "index", "--vault", vault)))
            exports.append(
                seconds(partial(run, *LAPLASD, "pack", "export", file, "--vault", vault))
            )
        report(
            f"Export of {file.stat().st_size / 1e6:.0f} MB, against a cold index", exports, cold, 2
        )
        checks, floors = [], []
        for _ in range(3 * given.runs):
            checks.append(seconds(partial(run, *LAPLASD, "verify", file)))
            summing = seconds(partial(run, "sha256sum", file))
            floors.append(3 * summing + seconds(partial(run, sys.executable, "-c", "")))
        report("verify, against three times sha256sum and a Python start", checks, floors, 1)


if __name__ == "__main__":
    main()
