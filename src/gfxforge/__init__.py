"""Small ROCm images for one AMD GPU target. The command line is the public interface; these modules are not."""

__version__ = "0.1.0"
