"""Splitting a track of measurements into levels, with a Gaussian state for each."""

from hmmgenome.segment.segmentation import Segmentation, segment

__all__ = ["Segmentation", "segment"]
