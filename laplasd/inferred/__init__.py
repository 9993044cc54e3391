"""The opt-in layers that guess: search by meaning, link prediction and a language model.

Nothing that they infer enters the vault or git until a person accepts it.
"""
