"""The questions that a `View` answers, each a function of the graph and the notes' text."""
