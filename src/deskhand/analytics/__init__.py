"""What the console's overview shows: daily `statistics`, and the `onboarding` checklist."""
