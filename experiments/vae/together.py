"""Train many small models as one, since each alone leaves a GPU idle.

Adam treats each weight by itself, so minimising the sum of their losses trains each as if alone.
"""

import copy
from collections.abc import Sequence

import torch
from torch import Tensor, nn


class StackedLinear(nn.Module):
    """Several linear layers, for input whose last two axes are (layer, feature), or flatten so."""

    def __init__(self, layers: Sequence[nn.Linear]) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.stack([layer.weight.T for layer in layers]))
        self.bias = nn.Parameter(torch.stack([layer.bias for layer in layers]))

    def forward(self, x: Tensor) -> Tensor:
        by_layer = x.reshape(-1, len(self.weight), x.shape[-1]).transpose(0, 1)
        output = torch.baddbmm(self.bias[:, None], by_layer, self.weight)
        return output.transpose(0, 1).reshape(*x.shape[:-1], -1)


def stack(models: Sequence[nn.Module]) -> nn.Module:
    """One model for data of shape (batch, model, feature). Only linear layers may have weights.

    The given models share its weights, and so are trained with it.
    """
    stacked = copy.deepcopy(models[0])
    for name, module in models[0].named_modules():
        if isinstance(module, nn.Linear):
            layers = [model.get_submodule(name) for model in models]
            joint = StackedLinear(layers)
            for layer, weight, bias in zip(layers, joint.weight, joint.bias, strict=True):
                layer.weight.data, layer.bias.data = weight.data.T, bias.data
            stacked.set_submodule(name, joint)
    return stacked


class SideBySide(nn.ModuleList):
    """The sum of several models' losses. On a GPU each model has a stream of its own.

    All see the whole batch, unless ``widths`` deals its second axis out among them. In a process
    group they keep to one stream, as DistributedDataParallel gathers their gradients on one.
    """

    def __init__(self, models: Sequence[nn.Module], widths: list[int] | None = None) -> None:
        super().__init__(models)
        self.widths = widths
        apart = next(self.parameters()).is_cuda and not torch.distributed.is_initialized()
        self.streams = [torch.cuda.Stream() for _ in models] if apart else []

    def forward(self, x: Tensor) -> Tensor:
        parts = x.split(self.widths, 1) if self.widths else [x] * len(self)
        if not self.streams:
            return sum(model(part) for model, part in zip(self, parts, strict=True))
        main, losses = torch.cuda.current_stream(), []
        for model, part, stream in zip(self, parts, self.streams, strict=True):
            stream.wait_stream(main)
            with torch.cuda.stream(stream):
                losses.append(model(part.contiguous()))
        for stream in self.streams:
            main.wait_stream(stream)
        return torch.stack(losses).sum()
