"""What a panel is tested under: an emulated device, mocked requests, and stored state."""
