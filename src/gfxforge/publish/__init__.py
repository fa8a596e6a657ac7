"""Takes images to a registry and the matrix to a GitHub release, and brings both back."""
