"""For each way into a cell, whether it is open to a component, and the words for it."""
