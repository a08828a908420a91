"""What happens around each epoch: progress, the dev score, logs and the checkpoint."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import keras
import tensorflow as tf
from tqdm import tqdm

from keras_orthner.commands.shell import say
from train import runs
from train.loop.checkpoints import Progress, load_checkpoint, save_checkpoint
from train.loop.step import Trainer


class Supervisor(keras.callbacks.Callback):
    """Keeps the weights of the best epoch, and stops when `patience` epochs bring no better."""

    def __init__(
        self, trainer: Trainer, run: Path, dev_f1: Callable[[], float], patience: int | None
    ) -> None:
        super().__init__()
        self._weights = trainer.tuned
        self._state = [*self._weights, *trainer.optimizer_state()]
        self._averaged = trainer.averaged
        self._run, self._dev_f1, self._patience = run, dev_f1, patience
        self._checkpoint = run / runs.CHECKPOINT / "state.npz"
        self.progress: Progress = load_checkpoint(self._checkpoint, self._state)

    def out_of_patience(self) -> bool:
        history = self.progress.history
        # Before the first mention is found, a score of 0 is a slow start, not a plateau.
        if self._patience is None or not any(epoch["dev_f1"] for epoch in history):
            return False
        return len(history) - self.progress.best_epoch >= self._patience

    def restore_best(self) -> None:
        for variable, value in zip(self._weights, self.progress.best_weights, strict=True):
            variable.assign(value)

    def on_train_begin(self, logs: Any = None) -> None:
        steps = self.params["steps"]
        self._logs = tf.summary.create_file_writer(str(self._run / runs.LOGS))
        self._bar = tqdm(
            total=self.params["epochs"] * steps,
            initial=len(self.progress.history) * steps,
            bar_format="{percentage:3.0f}% |{bar}| {remaining} left",
            smoothing=0,
            leave=False,
            disable=None,
        )

    def on_epoch_begin(self, epoch: int, logs: Any = None) -> None:
        self._started = time.perf_counter()

    def on_train_batch_end(self, batch: int, logs: Any = None) -> None:
        self._bar.update()

    def on_epoch_end(self, epoch: int, logs: Mapping[str, float]) -> None:
        seconds = time.perf_counter() - self._started
        loss, progress = logs["loss"], self.progress
        with self._averaged():
            f1, scored = self._dev_f1(), [weight.numpy() for weight in self._weights]
        progress.history.append(
            {
                "epoch": epoch + 1,
                "loss": loss,
                "dev_f1": f1,
                "tokens": int(logs["tokens"]),
                "seconds": seconds,
            }
        )
        best = progress.best_epoch == epoch + 1
        if best:
            progress.best_weights = scored
        with self._logs.as_default(epoch + 1):
            tf.summary.scalar("loss", loss)
            tf.summary.scalar("dev_f1", f1)
        self._logs.flush()
        save_checkpoint(self._checkpoint, progress, self._state)
        epochs = self.params["epochs"]
        left = tqdm.format_interval((epochs - epoch - 1) * (time.perf_counter() - self._started))
        with tqdm.external_write_mode():
            say(
                f"epoch {epoch + 1:>{len(str(epochs))}}/{epochs}  loss {loss:6.3f}  "
                f"dev F1 {f1:5.2f}{'*' if best else ' '}  {left} left"
            )
        self.model.stop_training = self.out_of_patience()

    def on_train_end(self, logs: Any = None) -> None:
        self._bar.close()
        self._logs.close()
