"""What the operator of a server allows."""

from enum import StrEnum
from typing import NamedTuple

CLIENT_RATE = 30
CLIENT_QUEUE = 1000


class Public(StrEnum):
    """What can be done without a token."""

    NONE = "none"
    READ = "read"
    PREDICT = "predict"


class Policy(NamedTuple):
    public: Public | None = None
    """None, for a server on loopback: this machine may read and predict, and nobody else."""
    origins: tuple[str, ...] = ()
    """The other sites whose pages may read the replies."""
    proxies: tuple[str, ...] = ()
    """The addresses and networks whose X-Forwarded-For is believed."""
    client_rate: int = CLIENT_RATE
    """The jobs that a client without a token may start in a minute."""
    client_queue: int = CLIENT_QUEUE
    """The sequences that it may have waiting."""
    log_requests: bool = False
