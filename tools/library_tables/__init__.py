"""The generator of the tables in libraries/."""
