"""The shape of a host's descriptor, with one module for each of its tables."""
