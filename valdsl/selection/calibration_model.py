"""The logistic regressions of `calibrated`, cross-validated by verb: none scores a verb whose entry it saw."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from valdsl.database.bulk_insert import insert_table
from valdsl.selection import pretrained
from valdsl.selection.base import SelectionContext
from valdsl.util.errors import DataError

Array = NDArray[Any]

_SUBFRAME_WEIGHT = 0.04  # a shorter use of a listed frame is almost neutral
_VOTE_PRIOR = 0.15  # added to the variance of a verb's neighbors, so that few votes count for little
_ITEM_PRIOR = 1.0  # the same for all verbs that have a label or frame
_PENALTY = 2.0  # on the distance from the pretrained model, which a small dictionary therefore changes little
_MIN_CLASS_SIZE = 3  # of listed frames, and of unlisted ones
_NEWTON_STEP_COUNT = 9


@dataclass(frozen=True)
class _Claims:
    """The labels or frames to calibrate, one element or row each. The first column of `inputs` is the logit."""

    row_ids: Array
    folds: Array
    items: Array
    targets: Array
    weights: Array
    residuals: Array
    variances: Array
    inputs: Array
    vote_sums: Array  # by (residual or variance, the voters' fold, claim, kernel)

    def build_inputs(self, fold: int, rows: Array) -> Array:
        """Return the inputs of `rows` for the model of `fold`. Training rows get no votes from that fold."""
        is_training = self.folds != fold
        other_sums = np.delete(self.vote_sums[:, :, rows], fold, axis=1).sum(axis=1)
        residuals, variances = other_sums + self.vote_sums[:, fold, rows] * ~is_training[rows, None]
        item_residuals, item_variances = (
            np.bincount(self.items, values)[self.items[rows]] - values[rows]
            for values in (self.residuals * is_training, self.variances * is_training)
        )
        item_votes = item_residuals / (item_variances + _ITEM_PRIOR)
        return np.column_stack([self.inputs[rows], residuals / (variances + _VOTE_PRIOR), item_votes])


def calibrate_logits(context: SelectionContext, pretrained_context: SelectionContext) -> None:
    """Create the temporary table `calibrated_logits` from `label_estimates` and `frame_estimates`."""
    query = "select dictionary from dictionaries where run = ? and is_calibration order by rowid"
    dictionaries = [name for (name,) in context.connection.execute(query, [context.run]).fetchall()]
    pretrained.assign_folds(pretrained_context)
    context.run_steps("list_neighbors")
    labels, frames = (_load_claims(context, pretrained_context, name, dictionaries) for name in ("label", "frame"))
    _check_example_counts(frames)
    member_frames, member_labels = (column.to_numpy() for column in context.fetch_table("list_members").columns)
    tree_count = int(context.method.options["trees"])

    label_logits, frame_logits = np.zeros(len(labels.folds)), np.zeros(len(frames.folds))
    for fold in np.unique(np.r_[labels.folds, frames.folds]):
        rows, logits = _predict_fold(labels, fold, tree_count)
        label_logits[labels.folds == fold] = logits[labels.folds[rows] == fold]
        # Each frame gets the least calibrated logit of its labels as a further input.
        logits_by_id = np.full(max(labels.row_ids.max(), member_labels.max()) + 1, np.inf)
        logits_by_id[labels.row_ids[rows]] = logits
        min_logits = np.full(len(frames.folds), np.inf)
        np.minimum.at(min_logits, member_frames, logits_by_id[member_labels])
        rows, logits = _predict_fold(frames, fold, tree_count, np.where(np.isinf(min_logits), 0, min_logits))
        frame_logits[frames.folds == fold] = logits[frames.folds[rows] == fold]

    connection = context.connection
    connection.execute("create or replace temp table calibrated_logits (network varchar, row_id integer, logit float)")
    for name, claims, logits in (("label", labels, label_logits), ("frame", frames, frame_logits)):
        insert_table(connection, "calibrated_logits", name, pa.table({"row_id": claims.row_ids, "logit": logits}))


def _load_claims(
    context: SelectionContext, pretrained_context: SelectionContext, name: str, dictionaries: Sequence[str]
) -> _Claims:
    pretrained.list_examples(pretrained_context, name, dictionaries, _SUBFRAME_WEIGHT)
    context.run_step("list_rows", estimates=f"{name}_estimates")
    columns = [column.to_numpy() for column in context.fetch_table(f"list_{name}_inputs").columns]
    row_ids, folds, items, targets, weights, residuals, variances, *inputs = columns
    vote_sums = _sum_votes(context.fetch_table("list_votes"), len(row_ids))
    return _Claims(row_ids, folds, items, targets, weights, residuals, variances, np.column_stack(inputs), vote_sums)


def _sum_votes(votes: pa.Table, claim_count: int) -> Array:
    """Return the `vote_sums` of `_Claims`."""
    rows, voter_folds, residuals, variances, *kernels = (column.to_numpy() for column in votes.columns)
    cells = voter_folds.astype(np.intp) * claim_count + rows
    sums = np.empty((2, len(kernels), pretrained.FOLD_COUNT * claim_count), np.float32)
    for index, kernel in enumerate(kernels):
        nonzero = np.flatnonzero(kernel != 0)
        for kernel_sums, values in zip(sums[:, index], (residuals, variances), strict=True):
            kernel_sums[:] = np.bincount(cells[nonzero], values[nonzero] * kernel[nonzero], kernel_sums.size)
    return sums.transpose(0, 2, 1).reshape(2, pretrained.FOLD_COUNT, claim_count, len(kernels))


def _check_example_counts(frames: _Claims) -> None:
    listed_count, unlisted_count = (np.sum((frames.weights > 0) & (frames.targets == target)) for target in (1, 0))
    if min(listed_count, unlisted_count) < _MIN_CLASS_SIZE:
        counts = f"{listed_count} of the corpus's frames and rule out {unlisted_count}"
        raise DataError(f"too little to calibrate on: the dictionaries list {counts}; give more verbs, or more text")


def _predict_fold(claims: _Claims, fold: int, tree_count: int, *extra_inputs: Array) -> tuple[Array, Array]:
    """Fit a model without `fold`. Return the rows of `fold` and of the examples, and their logits."""
    rows = np.flatnonzero((claims.folds == fold) | (claims.weights > 0))
    inputs = np.column_stack([claims.build_inputs(fold, rows), *(x[rows] for x in extra_inputs), np.ones(len(rows))])
    is_training = claims.folds[rows] != fold
    examples = (inputs[is_training], claims.targets[rows][is_training], claims.weights[rows][is_training])
    logits = inputs @ _fit_regression(*examples)
    if tree_count and len(np.unique(examples[1])) > 1:
        from sklearn.ensemble import HistGradientBoostingClassifier

        trees = HistGradientBoostingClassifier(
            max_iter=tree_count, learning_rate=min(6 / tree_count, 0.5), max_leaf_nodes=8, early_stopping=False
        )
        logits = (logits + trees.fit(*examples).decision_function(inputs)) / 2
    return rows, logits


def _fit_regression(inputs: Array, targets: Array, weights: Array) -> Array:
    """Return the coefficients of a logistic regression that is penalized towards passing on its first input.

    scikit-learn has no such prior, and takes longer to import than this takes to run.
    """
    prior = np.eye(inputs.shape[1])[0]
    coefficients = np.zeros(inputs.shape[1])  # from here, Newton's method does not overshoot
    for _ in range(_NEWTON_STEP_COUNT):
        probabilities = 0.5 + 0.5 * np.tanh(inputs @ coefficients / 2)
        gradient = inputs.T @ (weights * (probabilities - targets)) + _PENALTY * (coefficients - prior)
        hessian = (inputs.T * (weights * probabilities * (1 - probabilities))) @ inputs
        coefficients -= np.linalg.solve(hessian + _PENALTY * np.eye(len(prior)), gradient)
    return coefficients
