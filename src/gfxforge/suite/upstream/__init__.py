"""Runs the libraries' own tests case by case, so that a run can be sampled, split and resumed."""
