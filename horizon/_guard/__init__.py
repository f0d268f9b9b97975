"""The limits that a person sets. Decisions are pure functions, apart from the code that enforces them.

`policy` holds a workspace's rules, `ranges` and `urls` judge addresses, and `egress` enforces that below the page.
`files` and `personal` judge what an agent may read, `secrets` keeps values from it, and `commitments` says which
actions wait for the person.
"""
