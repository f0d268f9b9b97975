"""The window. The only package that imports Qt. Internal.

It shares one thread and one loop with the app, and never runs a nested loop. It reads the app's state, and gives the
person's commands, through `horizon._person` alone.
`window` holds a `board` for each workspace, a board holds a `tile` for each panel, and a tile holds a `view`.
"""
