"""What every feature stands on: store, jobs, egress, secrets, clock and errors."""
