"""Models that run on this machine, in llama.cpp.

Start with `model`. It gets a GGUF file from `sources`, which may need a `conversion`, and loads it
into an `engine`. The engine talks through `process` to the child process in `worker`.
"""
