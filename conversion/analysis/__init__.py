"""Analyses that know no dialect: they ask ops only for their traits and effects."""
