"""The vault as operations receive it."""

from laplasd.device.settings import DeviceSettings, Notice
from laplasd.inferred.layers import Layers
from laplasd.vault import Vault


class ServedVault(Vault):
    """A vault together with the opt-in layers that are built on it."""

    def __init__(self, root: str, device: DeviceSettings, device_notices: list[Notice]) -> None:
        super().__init__(root, device, device_notices)
        self.layers = Layers(self)

    def close(self) -> None:
        self.layers.close()
        super().close()
