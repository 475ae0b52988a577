"""Solvers for when all jobs are known."""
