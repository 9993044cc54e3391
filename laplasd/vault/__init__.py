"""Opens a vault: its index, its history, and the redacted view that assistants get."""

from laplasd.vault.vault import Vault, Watching

__all__ = ["Vault", "Watching"]
