"""What every feature stands on. Start with `db` and `errors`.

Storage: `db` with `sqlite` and `postgres`, `schema`, `migrations`, `installation`, `secrets`.
Background work: `jobs`, `signals`, `retry`. Load: `admission`, `fairness`, `rate_limits`.
Untrusted input: `validation`, `jsontext`, `yamltext`, `markdown`. Going out: `egress`, `mail`.
"""
