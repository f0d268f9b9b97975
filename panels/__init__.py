"""The window. The only package that imports Qt. Internal.

It shares one thread and one loop with the app, so it reads the app's objects directly, and never runs a nested loop.
`window` holds a `board` for each workspace, a board holds a `tile` for each panel, and a tile holds a `view`.
Whatever the person does to a page goes through `horizon._person.at_panel`.
"""
