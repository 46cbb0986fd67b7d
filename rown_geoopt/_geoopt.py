"""geoopt, which every module of the package takes from here.

geoopt 0.5.1 decorates its functions with ``torch.jit.script``, which torch 2.16 does not have. They
run as well without it, so a stand-in is lent for the time of the import.
"""

import torch

__all__ = ["geoopt"]

if hasattr(torch.jit, "script"):
    import geoopt
else:
    vars(torch.jit)["script"] = lambda function: function
    try:
        import geoopt
    finally:
        del torch.jit.script
