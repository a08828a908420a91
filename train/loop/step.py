"""The loss and the update of one batch, for `model.fit`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import keras
import tensorflow as tf

from train.recipes import Recipe

_REACH = 8  # the average lies about one part in this many behind the latest step


class Trainer(keras.Model):
    """Wraps the functional model, so that the saved model holds nothing of training."""

    def __init__(
        self, network: keras.Model, tuned: Sequence[Any], tasks: int, recipe: Recipe, steps: int
    ) -> None:
        """`tuned` are the network's weights that learn."""
        super().__init__()
        self.network, self.tuned, self._tasks, self._recipe = network, tuple(tuned), tasks, recipe
        self.mean_loss = keras.metrics.Mean(name="mean_loss")
        self.tokens = keras.metrics.Sum(name="tokens", dtype="float64")
        if recipe.optimizer == "adam":
            rate = keras.optimizers.schedules.CosineDecay(
                recipe.learning_rate, steps, recipe.final_rate
            )
            optimizer = keras.optimizers.Adam(rate, beta_2=0.99, use_ema=recipe.averaged)
        else:
            optimizer = keras.optimizers.Adadelta(
                recipe.learning_rate, 0.95, 1e-6, use_ema=recipe.averaged
            )
        # It grows with the steps taken, so that one setting suits a corpus of any size.
        optimizer.ema_momentum = tf.Variable(0.0, trainable=False)
        optimizer.build(list(self.tuned))  # now, so that a checkpoint can fill it
        self.compile(optimizer, jit_compile=False)

    def optimizer_state(self) -> list[Any]:
        """The step, each weight's first accumulator, each one's second, and the averages."""
        slots = [variable for variable in self.optimizer.variables if len(variable.shape)]
        first = len(slots) - 2 * len(self.tuned)
        return [self.optimizer.iterations, *slots[first::2], *slots[first + 1 :: 2], *slots[:first]]

    @contextmanager
    def averaged(self) -> Iterator[None]:
        """The weights hold their averages, if the recipe keeps any, until the block ends."""
        latest = [weight.numpy() for weight in self.tuned]
        self.optimizer.finalize_variable_values(list(self.tuned))
        try:
            yield
        finally:
            for weight, value in zip(self.tuned, latest, strict=True):
                weight.assign(value)

    def batch_loss(
        self, inputs: dict[str, tf.Tensor], tags: tf.Tensor, training: bool
    ) -> tf.Tensor:
        """The mean negative log-likelihood of a sentence, over the tasks that it is tagged for."""
        outputs = self.network(inputs, training=training)

        def task_loss(task: int) -> tf.Tensor:
            crf, potentials = self.network.get_layer(f"crf_{task}"), outputs[f"potentials_{task}"]
            each = crf.log_likelihood(potentials, tags[..., task], outputs["lengths"])
            return -tf.reduce_mean(each)

        return tf.add_n([task_loss(task) for task in range(self._tasks)])

    def train_step(self, data: tuple[dict[str, tf.Tensor], tf.Tensor]) -> dict[str, Any]:
        inputs, tags = data
        weights = list(self.tuned)
        kernels = [weight for weight in weights if "kernel" in weight.name]
        with tf.GradientTape() as tape:
            loss = objective = self.batch_loss(inputs, tags, training=True)
            if self._recipe.l2:
                objective += self._recipe.l2 * 2 * tf.add_n(list(map(tf.nn.l2_loss, kernels)))
        # An embedding's sparse gradient repeats rows, which would falsify its norm.
        gradients = list(map(tf.convert_to_tensor, tape.gradient(objective, weights)))
        gradients, _ = tf.clip_by_global_norm(gradients, self._recipe.clip_norm)
        if self._recipe.weight_decay:
            kept = 1 - self._recipe.weight_decay * self._recipe.learning_rate
            for kernel in kernels:
                kernel.assign(kept * kernel)
        taken = tf.cast(self.optimizer.iterations, tf.float32)
        self.optimizer.ema_momentum.assign(taken / (taken + _REACH))
        self.optimizer.apply_gradients(zip(gradients, weights, strict=True))
        self.mean_loss.update_state(loss)
        self.tokens.update_state(tf.math.count_nonzero(inputs["word"]))
        return {"loss": self.mean_loss.result(), "tokens": self.tokens.result()}
