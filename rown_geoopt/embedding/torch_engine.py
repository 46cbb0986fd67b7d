"""The loss and its gradient by autograd: the reference for the compiled engine."""

import torch

from ..nn import Batch, DistributionEmbedding, Scores
from .kernels.nodes import Array
from .objectives import Objective


def backward(
    embedding: DistributionEmbedding, batch: Batch, noise: Array, objective: Objective
) -> tuple[float, Scores]:
    """Set the table's gradients, which are sparse in their rows; return the loss and the scores."""
    with torch.enable_grad():
        scores = embedding.score(batch, torch.from_numpy(noise))
        loss = objective(scores)
    outputs = scores.ancestors, scores.negatives
    weights = [
        weight.masked_fill(weight.abs() < objective.least_weight, 0.0)
        for weight in torch.autograd.grad(loss, outputs)
    ]
    parameters = [parameter for parameter in embedding.parameters() if parameter.numel()]
    gradients = torch.autograd.grad(outputs, parameters, weights)
    targets = batch.ancestors[weights[0] != 0], batch.negatives[weights[1] != 0]
    rows = torch.cat([batch.nodes, *targets]).unique()
    for parameter, gradient in zip(parameters, gradients, strict=True):
        set_row_gradients(parameter, rows, gradient[rows])
    return loss.item(), scores


def set_row_gradients(parameter: torch.Tensor, rows: torch.Tensor, values: torch.Tensor) -> None:
    """Give ``parameter`` a gradient in the given rows alone, which ascend."""
    parameter.grad = torch.sparse_coo_tensor(
        rows[None], values, parameter.shape, is_coalesced=True, check_invariants=False
    )
