"""Editing the IR: the rewriter with its undo journal, patterns, and the greedy driver."""
