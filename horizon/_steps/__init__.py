"""The step runner: it checks a step, takes it, and makes its record. Also the call that it runs in."""
