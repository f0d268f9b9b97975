"""Browsers behind one narrow contract. Internal.

`contract` says what an engine must do, `events` what it reports and `inputs` what it is sent.
A backend only drives its browser: it knows nothing of agents, snapshots or policy.
"""
