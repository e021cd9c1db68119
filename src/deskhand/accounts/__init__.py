"""Accounts, their staff, and how people and programs prove who they are.

Start with `roles`, whose Actor every feature takes. People go through `signup`, `invitations` and
`signin` to get `logins`, and programs use `tokens`. Changes go into the `audit` log.
"""
