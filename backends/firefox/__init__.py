"""Stock Firefox over WebDriver BiDi, with no driver program.

BiDi carries pages, input and the network. What it has no command for (a live view with a caret, inserting text,
cancelling a download, stopping a script) is done by `assets/firefox/privileged`, which BiDi runs in Firefox's own
window. Each tab is a headless window of its own, and each clean context a container in one shared process.
"""
