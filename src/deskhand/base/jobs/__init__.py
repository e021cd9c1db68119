"""Background work: `queue` stores durable jobs, `worker` runs them, `periodic` repeats tasks."""
