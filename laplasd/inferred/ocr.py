"""Chooses Tesseract's languages from the vault's, and says how to install what is missing."""

import shutil
import subprocess
import sys
from collections.abc import Mapping

from babel.core import get_global

from laplasd.system import processes

MIN_SHARE = 0.05  # of the notes; each further language slows Tesseract down
_OTHER_CODES = {
    "zh": "chi_sim",
    "ro": "ron",
    "hr": "hrv",
    "lv": "lav",
    "et": "est",
    "ar": "ara",
    "fa": "fas",
}


def languages(shares: Mapping[str, float]) -> list[str]:
    """Returns Tesseract's names for the vault's main languages, and for English."""
    # Of a language's three-letter codes, Babel mostly lists Tesseract's first.
    aliases = dict(get_global("language_aliases"))
    codes = {short: code for code, short in reversed(aliases.items()) if len(code) == 3}
    codes |= _OTHER_CODES
    main = [codes[each] for each, share in shares.items() if share >= MIN_SHARE and each in codes]
    return list(dict.fromkeys([*main[:3], "eng"]))


def installed() -> list[str]:
    if not (program := shutil.which("tesseract")):
        return []
    done = subprocess.run([program, "--list-langs"], capture_output=True, **processes.DETACHED)
    return bytes(done.stdout).decode(errors="replace").splitlines()[1:]


def what_to_install(wanted: list[str]) -> str | None:
    have = installed()
    if not (missing := [each for each in wanted if each not in have]):
        return None
    packages = " ".join(f"tesseract-ocr-{each.replace('_', '-')}" for each in missing)
    commands = {
        "apt-get": f"sudo apt-get install tesseract-ocr {packages}",
        "dnf": "sudo dnf install tesseract" + "".join(f" tesseract-langpack-{e}" for e in missing),
        "pacman": "sudo pacman -S tesseract" + "".join(f" tesseract-data-{e}" for e in missing),
    }
    command = next((text for tool, text in commands.items() if shutil.which(tool)), None)
    on_windows = "winget install -i UB-Mannheim.TesseractOCR`, add its folder to `PATH"
    command = command or {"win32": on_windows}.get(sys.platform, "brew install tesseract-lang")
    what = f"Tesseract lacks {', '.join(missing)}" if have else "Tesseract is not installed"
    return f"{what}. Run `{command}`, and then `laplasd enable ocr`."
