"""OpenTelemetry spans, which go out only if the standard OTEL_* variables ask for them.

Features start spans through `interface`. `environment` reads the variables, and only then loads
`sdk` and `exporters`.
"""
