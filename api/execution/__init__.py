"""Runs GraphQL operations with the schema's own resolvers, faster than the stock executor does."""
