"""A package, so that its browsers close when its last test is done."""
