"""Runs `commit` for `sync_commands`."""

from laplasd.cli import output, render_status, session


def run_report(command: str, vault: str | None, as_json: bool) -> None:
    output.show(session.ask(vault, command, {}), render_status.committed, as_json)
