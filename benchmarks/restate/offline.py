"""A network namespace with nothing but loopback. Restate listens on every interface, and reports to its maker."""

import socket

ENTER = ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]


def is_offline() -> bool:
    return [name for _, name in socket.if_nameindex()] == ["lo"]
