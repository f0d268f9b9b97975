"""The limits that a person sets. Decisions are pure functions, apart from the code that enforces them.

`policy` holds a workspace's rules. `ip_ranges` and `urls` judge addresses, and `egress` enforces that below the page.
`file_roots` says which files an agent may use, `secrets` keeps values from it, and `commitments` says which actions
wait for the person.
"""
