"""The built-in families' classes for `method="vc"`. docs/vc.md justifies each dimension."""

from mixprop_families.vc.cells import cell_classes
from mixprop_families.vc.half_spaces import half_space_classes
from mixprop_families.vc.kernels import kernel_classes
from mixprop_families.vc.trees import tree_classes

__all__ = ["cell_classes", "half_space_classes", "kernel_classes", "tree_classes"]
