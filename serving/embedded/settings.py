"""What the server's flags come to. Reading them needs no TensorFlow."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, slots=True, kw_only=True)
class Settings:
    model_name: str
    base: Path
    host: str
    grpc_port: int
    rest_port: int  # 0 is off
    poll_seconds: int  # 0 is never
    threads: int
    as_content: bool

    def address(self, port: int) -> str:
        return f"[{self.host}]:{port}" if ":" in self.host else f"{self.host}:{port}"
