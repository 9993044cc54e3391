"""Writes to the notes themselves.

`plans` works out what a request changes, `permissions` says whether it may happen at once, and
`writing` either commits it through `commits` or leaves it in `queue` for the person to approve.
An approval or an undo comes later, so `rebasing` merges it with the edits made meanwhile.
"""
