"""Predictors, their training, and the worker that runs them."""
