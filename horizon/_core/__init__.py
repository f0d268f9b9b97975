"""The running app: its workspaces, their panels, who may steer each, and the record of what was done."""
