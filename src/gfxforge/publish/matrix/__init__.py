"""The compatibility matrix: the planned cells and the records, brought together and written out."""

from gfxforge.publish.matrix.model import Entry, Matrix, TargetRow, make_matrix

__all__ = ["Entry", "Matrix", "TargetRow", "make_matrix"]
