"""The commands that commit and sync, and report on both."""

from laplasd.cli import render_status
from laplasd.cli.output import Lines, Result
from laplasd.cli.table import Call, command, shows


@command("status")
def status(call: Call) -> None:
    """Show whether your notes are searchable, committed and backed up."""
    result = call.ask("status")
    call.show(result, render_status.status(result))


@shows("index", "index")
def index(result: Result) -> Lines:
    """Bring the search index up to date, and exit. This writes nothing to git or the notes."""
    return render_status.indexed(result)
