"""Contained tasks: one untrusted page is read in a sandbox, with proof of how it was contained.

    gate --- lines of JSON --- launcher --- lines of JSON --- worker and browser, in the sandbox
                                  +--- egress proxy --- Unix socket ---+

- `gate` trusts only the policy's signer. It lets the launcher take each step once `admission` has passed its receipt.
- `launcher` is a process of its own. It measures the sandbox (`bubblewrap`) from outside, and signs `receipts`.
- `worker` drives the browser. Once the page has loaded, nothing that it says is trusted.
- `evidence` is made of signed parts alone, so it is verified by making it again.
"""
