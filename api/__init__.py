"""The GraphQL schema and the web application that serves it."""
