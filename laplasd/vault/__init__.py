"""One open vault: its index, its history, and the view of it that assistants get."""

from laplasd.vault.vault import Vault, Watching

__all__ = ["Vault", "Watching"]
