"""Finding policies and schedules."""
