"""The pages for assistants: the editor in `routes`, its `playground`, and `model_status`."""
