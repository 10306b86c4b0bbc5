"""Johnson's procedure, tree distances and tree fitting."""
