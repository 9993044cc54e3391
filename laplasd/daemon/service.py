"""The former place of `laplasd.system.login_service`."""

from laplasd.system.login_service import install_service, service_of

__all__ = ["install_service", "service_of"]
