"""Queries that compute something from many terms or proteins."""
