"""Rewords the messages that were written for a terminal, since a model has tools and no shell."""

import re

_TOOLS = {"show": "expand", "why": "recall_why", "open": "recall_open", "ask": "recall"}
_TOOLS |= {name: name for name in ("find", "recall", "match", "recent", "undo", "links")}
_COMMAND = re.compile(r"`laplasd (\w+)[^`]*`")
_OPTION = re.compile(r"`--(\w[\w-]*)[^`]*`")
_SENTENCE_END = re.compile(r"(?<=[.?!]) +(?=[A-Z`“])")
_SHELL = re.compile(r"`(?:laplasd|git|pip)[ \[]")
_FOR_THE_PERSON = "Only the person can look into this, so tell them."


def for_a_model(message: str) -> str:
    """Names the tool for a command that has one, and drops advice that needs a shell."""
    message = _COMMAND.sub(lambda c: f"`{_TOOLS[c[1]]}`" if c[1] in _TOOLS else c[0], message)
    sentences = _SENTENCE_END.split(message)
    kept = [each for each in sentences if not _SHELL.search(each)]
    ending = [_FOR_THE_PERSON] if len(kept) < len(sentences) else []
    return _OPTION.sub(lambda o: f"`{o[1].replace('-', '_')}`", " ".join([*kept, *ending]))
