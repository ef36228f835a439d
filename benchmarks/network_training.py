"""Train a network of `pretrained`: one hidden layer of rectified units, with the weighted logistic loss and Adam."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import expit

from valdsl.selection.network import BIAS, OUTPUT, Network

Array = NDArray[Any]

UNIT_COUNT = 16
EPOCH_COUNT = 16
BATCH_SIZE = 512
LEARNING_RATE = 0.02  # decays linearly to 0
INDICATOR_DROPOUT = 0.15  # these examples lose their indicators, and so stand for a language with other labels


@dataclass(frozen=True)
class Examples:
    """One row for each example. `features` and `indicators` have one column for each of their names."""

    feature_names: list[str]
    indicator_names: list[str]
    features: Array
    indicators: sparse.csr_array
    targets: Array
    weights: Array


def train_network(examples: Examples, rows: Array, feature_decay: float, indicator_decay: float) -> Network:
    """Fit a network to the `rows` of `examples`. The decays are the L2 penalties."""
    generator = np.random.default_rng(0)
    weights = (examples.weights[rows] / examples.weights[rows].mean()).astype(np.float32)
    means = np.average(examples.features[rows], axis=0, weights=weights)
    scales = np.sqrt(np.average((examples.features[rows] - means) ** 2, axis=0, weights=weights)) + 1e-2
    features = ((examples.features[rows] - means) / scales).astype(np.float32)
    targets, indicators = examples.targets[rows].astype(np.float32), examples.indicators[rows]
    is_option = np.array([name.startswith("option ") for name in examples.indicator_names], np.float32)
    options = indicators @ sparse.diags_array(is_option)

    parameters = [
        generator.normal(0, 0.5 / np.sqrt(features.shape[1]), (features.shape[1], UNIT_COUNT)).astype(np.float32),
        np.zeros((indicators.shape[1], UNIT_COUNT), np.float32),
        np.full(UNIT_COUNT, 0.3, np.float32),
        np.resize(np.float32([0.3, -0.3]), UNIT_COUNT),
    ]
    feature_weights, indicator_weights, biases, output_weights = parameters
    moments = [(np.zeros_like(parameter), np.zeros_like(parameter)) for parameter in parameters]
    step, step_count = 0, EPOCH_COUNT * -(-len(rows) // BATCH_SIZE)
    for _ in range(EPOCH_COUNT):
        is_retained = (generator.random(len(rows)) > INDICATOR_DROPOUT).astype(np.float32)
        retained = (sparse.diags_array(is_retained) @ (indicators - options) + options).tocsr()
        order = generator.permutation(len(rows))
        for start in range(0, len(rows), BATCH_SIZE):
            batch = order[start : start + BATCH_SIZE]
            batch_features, batch_indicators = features[batch], retained[batch]
            hidden = np.maximum(batch_features @ feature_weights + batch_indicators @ indicator_weights + biases, 0)
            errors = (expit(hidden @ output_weights) - targets[batch]) * weights[batch] / BATCH_SIZE
            hidden_errors = np.outer(errors, output_weights) * (hidden > 0)
            gradients = (
                batch_features.T @ hidden_errors + feature_decay * feature_weights,
                batch_indicators.T @ hidden_errors + indicator_decay * indicator_weights,
                hidden_errors.sum(axis=0),
                hidden.T @ errors + feature_decay * output_weights,
            )
            step += 1
            rate = LEARNING_RATE * (1 - step / step_count) * min(step / 20, 1)
            for parameter, gradient, (mean, square_mean) in zip(parameters, gradients, moments, strict=True):
                mean += 0.1 * (gradient - mean)
                square_mean += 0.01 * (gradient**2 - square_mean)
                parameter -= rate * mean / (np.sqrt(square_mean / (1 - 0.99**step)) + 1e-6)

    unscaled_weights = feature_weights / scales[:, None]  # so that prediction needs no standardization
    return {
        OUTPUT: output_weights.tolist(),
        BIAS: (biases - means @ unscaled_weights).tolist(),
        **dict(zip(examples.feature_names, unscaled_weights.tolist(), strict=True)),
        **dict(zip(examples.indicator_names, indicator_weights.tolist(), strict=True)),
    }
