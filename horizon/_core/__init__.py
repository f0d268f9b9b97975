"""The running app: workspaces, panels, who may steer them, and approvals."""
