"""Runs the daemon in this process, from taking the lock to the last commit."""

import gc
import logging
import os
import sys
from collections.abc import Callable
from logging.handlers import RotatingFileHandler

from laplasd.daemon.background import daemon_or_lock
from laplasd.daemon.live_vault import LiveVault
from laplasd.daemon.scheduled_job import ScheduledJob
from laplasd.device import registry
from laplasd.device.settings import DeviceSettings, Notice
from laplasd.errors import LaplasdError
from laplasd.serve.client import Client
from laplasd.serve.http_service import HttpService
from laplasd.serve.socket_server import SocketServer
from laplasd.system import locations, locks, login_session, processes, resources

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
    """Serves the vault until a signal or the `stop` operation. Calls `on_ready` once it answers."""
    lock = _take_lock(root)
    _start_logging(root)
    _tune_process()
    registry.register(root)
    vault = LiveVault(root, device, notices, lock, syncs=syncs)
    processes.on_termination(vault.stop)
    vault.start(allows_remote=allows_remote)
    vault.http = http = HttpService(vault)
    server = SocketServer(vault)

    def check_folder_and_socket() -> float:
        vault.watcher.check_folder()
        server.ensure_listening()
        return device.poll_every

    self_check = ScheduledJob("self-check", check_folder_and_socket)
    try:
        http.resume()
        server.ensure_listening()
        self_check.run_within(device.poll_every)
        log.info("running on %s (pid %d)", root, os.getpid())
        for notice in vault.notices:
            log.warning("%s: %s", notice.path, notice.reason)
        login_session.notify_service_manager("READY=1")
        on_ready()
        vault.stopping.wait()
    finally:
        login_session.notify_service_manager("STOPPING=1")
        self_check.stop()
        server.close()
        vault.changes.close()
        http.close()
        vault.close()
        log.info("stopped")
        lock.release()


def _take_lock(root: str) -> locks.VaultLock:
    try:
        holder = daemon_or_lock(root)
    except PermissionError as error:
        if not (advice := login_session.privacy_advice(root)):
            raise
        login_session.notify_desktop(f"laplasd cannot read {os.path.basename(root)}", advice)
        raise LaplasdError("forbidden", f"{root} cannot be read. {advice}") from error
    if isinstance(holder, Client):
        with holder:
            message = f"laplasd is already running on {root}. See `laplasd status`."
            raise LaplasdError("already_running", message)
    return holder


def _tune_process() -> None:
    sys.setswitchinterval(_GIL_SWITCH)
    gc.set_threshold(10_000)  # a graph is many small objects that are never garbage
    resources.keep_memory_small()
    resources.never_download_offloaded_files()
    if not os.environ.get("SSH_AUTH_SOCK") and (agent := login_session.lasting_ssh_agent()):
        os.environ["SSH_AUTH_SOCK"] = agent  # a service is started without it


def _start_logging(root: str) -> None:
    locations.make_private(locations.state_folder(root))
    handlers: list[logging.Handler] = [
        RotatingFileHandler(
            locations.log_file(root), "a", LOG_BYTES, LOG_BACKUPS, "utf-8", errors="replace"
        ),
        logging.StreamHandler(),
    ]
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", handlers=handlers)
    for package in ("laplasd", "laplasd_indexer"):  # other libraries log only their warnings
        logging.getLogger(package).setLevel(logging.INFO)
    logging.captureWarnings(True)
