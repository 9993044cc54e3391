"""The questions of `sync setup` and `clone` about encryption. No key goes over the socket."""

import os
import sys
from contextlib import ExitStack

from laplasd.cli import output, session
from laplasd.cli.output import Result
from laplasd.errors import LaplasdError

OFFER = (
    "The remote is empty. Encrypted, its host cannot read your notes, and neither can a phone's "
    "git plugin. Encrypt it?"
)
WARNING = (
    "Keep this key in a password manager. Each new device needs it, and if you lose it and your "
    "devices, there is no other way back to your notes. Any remote that you used before keeps "
    "what it has, until you delete it."
)


def set_up(root: str, given: dict[str, object], cleanup: ExitStack) -> Result:
    """Calls `sync_setup`, and adds to `given` what it lacks. `cleanup` removes its files."""
    import getpass

    from laplasd.history.sync import keys
    from laplasd.system import filesystem

    def hand_over(key: keys.Key) -> None:
        given["key_file"] = file = keys.kept_at(f"given-{os.getpid()}")
        cleanup.callback(filesystem.remove, file)
        key.write(file)

    file, can_ask = str(given.get("key_file") or ""), sys.stdin.isatty()
    is_there = os.path.exists(file)
    if is_there and (file.startswith("/dev/") or not os.path.isfile(file)):
        hand_over(keys.read(file))  # a pipe, which the daemon cannot open
    given.setdefault("undecided", can_ask)
    try:
        while True:
            try:
                return session.ask(root, "sync_setup", given)
            except LaplasdError as error:
                if keys.UNDECIDED in str(error):
                    given |= {"encrypt": output.agrees(OFFER), "undecided": False}
                elif keys.NO_PLACE in str(error):
                    hand_over(key := keys.Key())
                    output.say(f"The remote's key is shown only this once. {WARNING}")
                    print(key.text, file=sys.stderr if "--json" in sys.argv else None, flush=True)
                elif keys.NEEDED in str(error) and can_ask and not given.get("key_file"):
                    hand_over(keys.parse(getpass.getpass("The remote is encrypted. Its key: ")))
                else:
                    raise
    finally:
        if not is_there and os.path.exists(file):
            output.say(f"The remote's key is in {file}. {WARNING}")
