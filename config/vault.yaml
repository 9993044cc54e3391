# A vault's settings, with their defaults. Copy this to .laplas/config.yaml in the vault. They are
# committed with the notes, and take effect when saved.

# obsidian or logseq. `auto` means logseq if logseq/config.edn exists.
flavor: auto

# Your own keys as roles. `none` makes a key an ordinary field with no edge. For example:
#   roles:
#     source: derived-from
#     up: part_of
#     supports: none
roles: {}

# Types that join question, hypothesis, decision, insight, blocker and pattern in the knowing layer.
knowing_types: []
