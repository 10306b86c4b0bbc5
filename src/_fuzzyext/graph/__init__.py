"""Links between objects, their forests, the band and strong components."""
