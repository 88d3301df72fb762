"""What the declarations of several dialects share: checks, directives, windows and reshapes."""
