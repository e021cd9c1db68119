"""Chat Completions, spoken directly. Through an SDK it would take most of a turn's CPU."""
