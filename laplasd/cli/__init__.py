"""The `laplasd` command."""

import gc
import os
import sys

from laplasd.cli import output, table
from laplasd.errors import LaplasdError
from laplasd.system import startup, waits

USAGE_STATUS = 2


def main() -> None:
    """Runs the command in `sys.argv`, and prints any failure as one line."""
    startup.prepare_process()
    waits.listeners.append(output.say)
    try:
        status = _run(sys.argv[2:] if sys.argv[1:2] == ["--"] else sys.argv[1:])
        sys.stdout.flush()
        gc.freeze()  # which spares the exit a collection, a twentieth of a query's time
        if status:
            sys.exit(status)
    except BrokenPipeError:  # the reader has seen enough, as `head` does
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except LaplasdError as failure:
        output.fail(failure, USAGE_STATUS if isinstance(failure, table.UsageError) else 1)
    except OSError as error:
        output.fail(LaplasdError.from_system(error))
    except KeyboardInterrupt:
        sys.exit(130)


def _run(words: list[str]) -> int | None:
    if words and (command := table.find(words[0])):
        command, given = table.parse(command, words[1:])
        if given is not None:
            return command.execute(given)
        words = [*command.name.split(), "--help"]
    from laplasd.cli import app

    return app.answer(words)
