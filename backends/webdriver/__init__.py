"""Grids, device clouds and Safari, over classic WebDriver.

The protocol has no events, no preload scripts and no private world, and a session takes one command at a time. So
each document gets the page scripts once it is found, in the page's own world, behind assets/webdriver/bridge.js.
Every answer of that bridge brings the page's news, from which `bridge` makes the contract's events; `context`
polls when nothing else asks. Selenium is imported on a session's own thread, and only there.
"""
