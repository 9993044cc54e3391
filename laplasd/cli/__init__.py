"""The `laplasd` command."""

import os
import sys

from laplasd.cli import output, shortcut
from laplasd.errors import LaplasdError
from laplasd.system import startup, waits


def main() -> None:
    """Runs the command in `sys.argv`, and prints any failure as one line."""
    startup.prepare_process()
    waits.listeners.append(output.say)
    try:
        if not shortcut.answer(sys.argv[1:]):
            from laplasd.cli.app import run_app

            run_app()
        sys.stdout.flush()
    except BrokenPipeError:  # the reader has seen enough, as `head` does
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except LaplasdError as failure:
        output.fail(failure)
    except OSError as error:
        output.fail(LaplasdError.from_system(error))
    except KeyboardInterrupt:
        sys.exit(130)
