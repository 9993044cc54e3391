"""Run the daemon in this process, from taking the lock to the last commit."""

import gc
import logging
import os
import signal
import sys
import threading
from collections.abc import Callable
from logging.handlers import RotatingFileHandler

from laplasd.daemon.access import daemon_or_lock
from laplasd.daemon.live_vault import LiveVault
from laplasd.device import registry
from laplasd.device.settings import DeviceSettings, Notice
from laplasd.errors import LaplasdError
from laplasd.serve.client import Client
from laplasd.serve.http_switch import Switch
from laplasd.serve.socket_server import SocketServer
from laplasd.system import filesystem, locations, resources, services

log = logging.getLogger(__name__)

LOG_BYTES, LOG_BACKUPS = 1_000_000, 3
_GIL_SWITCH = 0.001  # so that a query is not kept waiting by a long parse


def run(
    root: str,
    device: DeviceSettings,
    notices: list[Notice],
    on_ready: Callable[[], None],
    *,
    syncs: bool,
    allows_remote: bool,
) -> None:
    lock = daemon_or_lock(root)
    if isinstance(lock, Client):
        with lock:
            raise LaplasdError(
                "already_running", f"laplasd is already running on {root}. See `laplasd status`."
            )
    _start_logging(root)
    sys.setswitchinterval(_GIL_SWITCH)
    gc.set_threshold(50_000)  # a graph is many small objects that are never garbage
    resources.keep_memory_small()
    if agent := not os.environ.get("SSH_AUTH_SOCK") and services.lasting_ssh_agent():
        os.environ["SSH_AUTH_SOCK"] = agent  # a service is started without it
    registry.register(root)
    vault = LiveVault(root, device, notices, lock, syncs=syncs)
    _on_signal(vault.stop)
    path, link = locations.socket_path(root), locations.socket_link(root)
    locations.make_private(os.path.dirname(path))
    vault.start(allows_remote=allows_remote)
    vault.http = http = Switch(vault)
    try:
        http.resume()
        SocketServer(path, vault).start()
        filesystem.remove(link)
        os.symlink(path, link)
        log.info("running on %s (pid %d)", root, os.getpid())
        for notice in vault.notices:
            log.warning("%s: %s", notice.path, notice.reason)
        services.notify_service_manager("READY=1")
        on_ready()
        vault.stopping.wait()
    finally:
        services.notify_service_manager("STOPPING=1")
        filesystem.remove(path)
        filesystem.remove(link)
        vault.changes.close()
        http.close()
        vault.close()
        log.info("stopped")
        lock.release()


def _on_signal(stop: Callable[[], None]) -> None:
    """Any thread may get a signal, and then no handler runs while the main thread waits."""
    heard, tell = os.pipe()
    os.set_blocking(tell, False)
    signal.set_wakeup_fd(tell)
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda *_: None)

    def listen() -> None:
        os.read(heard, 1)
        stop()

    threading.Thread(target=listen, name="signals", daemon=True).start()


def _start_logging(root: str) -> None:
    locations.make_private(locations.state_folder(root))
    handlers: list[logging.Handler] = [
        RotatingFileHandler(
            locations.log_file(root), "a", LOG_BYTES, LOG_BACKUPS, "utf-8", errors="replace"
        ),
        logging.StreamHandler(),
    ]
    logging.basicConfig(
        level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s", handlers=handlers
    )
    logging.captureWarnings(True)
