"""The pages for assistants. `routes` has the list and the editor, whose fields `form` reads.

`playground` is the chat beside the editor, and `model_status` the banner about model downloads.
"""
