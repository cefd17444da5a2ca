"""Studies of the error that comes from estimating a model."""
