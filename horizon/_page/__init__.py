"""The page model: what an agent sees, and how an action is aimed, sent and verified.

It is written once, above the backend contract, together with the scripts in `assets/page`.
`page` follows one tab's events, `frames` talks to its scripts, `snapshot` turns their answers into lines,
`reader` remembers what one agent was shown, `acting` sends input, and `verification` says what came of it.
"""
