"""The loss and the update of one batch, for `model.fit`."""

from __future__ import annotations

from typing import Any

import keras
import tensorflow as tf

from train.loop.averaging import WeightAverage
from train.loop.likelihood import log_likelihood
from train.recipes import Recipe


class Trainer(keras.Model):
    """Wraps the functional model, so that the saved model holds nothing of training."""

    def __init__(self, network: keras.Model, tasks: int, recipe: Recipe, steps: int) -> None:
        super().__init__()
        self.network, self._tasks, self._recipe = network, tasks, recipe
        self.average = WeightAverage(network.trainable_weights if recipe.averaged else ())
        self.mean_loss = keras.metrics.Mean("loss")
        self.tokens = keras.metrics.Sum("tokens", dtype=tf.float64)
        # The legacy optimizers update a weight in one op, and only the rows that a batch used.
        if recipe.optimizer == "adam":
            rate = keras.optimizers.schedules.CosineDecay(
                recipe.learning_rate, steps, recipe.final_rate
            )
            optimizer = keras.optimizers.legacy.Adam(rate, beta_2=0.99)
        else:
            optimizer = keras.optimizers.legacy.Adadelta(recipe.learning_rate, 0.95, 1e-6)
        self.compile(optimizer, jit_compile=False)

    def optimizer_state(self) -> list[tf.Variable]:
        """Made now rather than at the first step, so that a checkpoint can fill it."""
        self.optimizer._create_all_weights(self.network.trainable_weights)
        return [*self.optimizer.weights, *self.average.variables]

    def batch_loss(
        self, inputs: dict[str, tf.Tensor], tags: tf.Tensor, training: bool
    ) -> tf.Tensor:
        """The mean negative log-likelihood of a sentence, over the tasks that it is tagged for."""
        outputs = self.network(inputs, training=training)

        def task_loss(task: int) -> tf.Tensor:
            crf, potentials = self.network.get_layer(f"crf_{task}"), outputs[f"potentials_{task}"]
            each = log_likelihood(
                potentials, crf.transitions(), tags[..., task], outputs["lengths"]
            )
            return -tf.reduce_mean(each)

        return tf.add_n([task_loss(task) for task in range(self._tasks)])

    def train_step(self, data: tuple[dict[str, tf.Tensor], tf.Tensor]) -> dict[str, Any]:
        inputs, tags = data
        weights = self.network.trainable_weights
        kernels = [weight for weight in weights if "kernel" in weight.name]
        with tf.GradientTape() as tape:
            loss = objective = self.batch_loss(inputs, tags, training=True)
            if self._recipe.l2:
                objective += self._recipe.l2 * 2 * tf.add_n(list(map(tf.nn.l2_loss, kernels)))
        gradients = [self._summed(gradient) for gradient in tape.gradient(objective, weights)]
        gradients, _ = tf.clip_by_global_norm(gradients, self._recipe.clip_norm)
        self.optimizer.apply_gradients(zip(gradients, weights, strict=True))
        if self._recipe.weight_decay:
            kept = 1 - self._recipe.weight_decay * self._recipe.learning_rate
            for kernel in kernels:
                kernel.assign(kept * kernel)
        self.average.update(self.optimizer.iterations)
        self.mean_loss.update_state(loss)
        self.tokens.update_state(tf.math.count_nonzero(inputs["word"]))
        return {"loss": self.mean_loss.result(), "tokens": self.tokens.result()}

    def _summed(self, gradient: Any) -> Any:
        """An embedding's gradient repeats rows, which would falsify its norm."""
        if not isinstance(gradient, tf.IndexedSlices):
            return gradient
        if self._recipe.optimizer == "adam":  # it updates every row anyway
            return tf.convert_to_tensor(gradient)
        rows, place = tf.unique(gradient.indices)
        values = tf.math.unsorted_segment_sum(gradient.values, place, tf.size(rows))
        return tf.IndexedSlices(values, rows, gradient.dense_shape)
