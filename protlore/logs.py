"""Log lines as text or JSON, without sequences or secrets."""

import datetime
import json
import logging
import re

from protlore.errors import InputError

_PRIVATE = re.compile(
    r"[A-Z]{15,}|[a-z]{20,}"  # residues
    r"|[0-9a-f]{32,}"  # a job's id, a token or a sequence's digest
    r"|(?<=://)[^\s/@]+(?=@)|(?<=password=)\S+"
)
_STANDARD = {*logging.makeLogRecord({}).__dict__, "message", "asctime", "color_message"}


class _Text(logging.Formatter):
    """An exception may quote what it failed on, so each line is searched for what is private."""

    def format(self, record: logging.LogRecord) -> str:
        return _PRIVATE.sub("[hidden]", super().format(record))


class _Json(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        fields = {
            "time": datetime.datetime.fromtimestamp(record.created, datetime.UTC).isoformat(),
            "level": record.levelname.lower(),
            "logger": record.name,
            "process": record.process,
            "message": record.getMessage(),
        } | {name: value for name, value in vars(record).items() if name not in _STANDARD}
        if record.exc_info:
            fields["exception"] = self.formatException(record.exc_info)
        return json.dumps({name: _public(value) for name, value in fields.items()})


def _public(value: object) -> object:
    return value if isinstance(value, int | float | None) else _PRIVATE.sub("[hidden]", str(value))


def configure(handler: logging.Handler, style: str | None) -> None:
    """`style` is that of PROTLORE_LOG_FORMAT."""
    formatter = {"text": _Text, "json": _Json}.get((style or "text").strip().lower())
    if formatter is None:
        raise InputError("PROTLORE_LOG_FORMAT must be text or json.")
    handler.setFormatter(formatter())
    logging.basicConfig(handlers=[handler])
    logging.getLogger("protlore").setLevel(logging.INFO)
