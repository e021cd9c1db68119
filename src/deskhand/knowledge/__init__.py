"""What an assistant can look up: documents, their ingest, and search.

`manage` saves a document and enqueues `ingest`, which parses it (`readers/`) into the `index/`.
`knowledge_base` searches it. A *version* is an admin's edit, kept in `history`. A *revision* is one
request to ingest. An *edition* is one indexed copy, of which searches see the live one.
"""
