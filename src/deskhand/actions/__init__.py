"""The path of a tool call, from the model's wish to what the customer is told.

Start with `runner`, which takes a call through `checks`, records a write in the `ledger` and sends
it. `results` stores how it ended, and `outcome_notices` tells the customer. A call that needs a
person's answer stops in `waiting`, until `decisions` or `email_verification` resumes it.
"""
