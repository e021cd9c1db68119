"""The parts of a presentation: a slide's shapes, and the order in which they are read."""
