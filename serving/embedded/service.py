"""What the gRPC and REST interfaces share."""

from __future__ import annotations

from serving.embedded.memory import Memory
from serving.embedded.metrics import Metrics
from serving.embedded.model import Model
from serving.embedded.workers import Workers


class Service:
    def __init__(self, model: Model, threads: int) -> None:
        self.model, self.workers, self.memory = model, Workers(threads), Memory()
        self.metrics = Metrics(model, self.workers, self.memory)
