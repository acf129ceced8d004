"""Tables, every SQL statement, the queue and the embedded server."""
