"""Genetic programming. Nothing in here knows about scheduling."""
