"""Every write is a `Change`: a note's edit, a restore, a memory, a settled dispute, a verdict.

`making` carries one out, or leaves it in the `queue` if `permissions` say that it must wait for the
person. `log` lists what was made, and `undo` plans the change that takes one back. An approval or
an undo comes later than its plan, so `rebasing` merges it with what was written meanwhile.
"""
