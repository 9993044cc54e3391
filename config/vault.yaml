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

# What `why` reads besides properties (docs/reasons.md): the conventions of decision records, and
# sentences such as "because of [[Load test]]". `wordings` adds phrases of your own. For example:
#   wordings:
#     because_of: [vanwege]
#     accepted: [goedgekeurd]
reasons:
  records: true
  prose: true
  wordings: {}

# Folders of templates, besides those that Obsidian's and Templater's settings name.
template_folders: []

# Folders or notes whose hits come after the others', and those that search leaves out.
# Both are still committed and synced.
rank_lower: []
hide_from_search: []

# What is withheld from packs, commit messages and assistants (docs/privacy.md). For example:
#   redact:
#     masked: [salary]
#     secret: [password]
#     folders: [Private]
redact: {}
