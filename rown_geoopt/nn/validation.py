"""When a layer checks what it computes."""

import weakref

import torch
from torch import Tensor

from ..geometry import checks

_GUARDS: weakref.WeakValueDictionary[int, object] = weakref.WeakValueDictionary()


def leave_to(guard: object, model: torch.nn.Module) -> None:
    """While ``guard`` lives, the model's layers let NaN reach the loss, where the guard acts."""
    _GUARDS.update(dict.fromkeys(map(id, model.modules()), guard))


def validates(layer: torch.nn.Module, like: Tensor) -> bool:
    """As torch's distributions do by default, unless that would stall a GPU or cut a graph."""
    return (
        checks.is_free_to_read(like)
        and torch.distributions.Distribution._validate_args
        and not (id(layer) in _GUARDS and torch.is_grad_enabled())
    )
