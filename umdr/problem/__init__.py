"""Instances, schedules, criteria and generators."""
