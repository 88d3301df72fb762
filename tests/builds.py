"""Which build is being tested."""

from conversion import verifier

IS_COMPILED = not verifier.__file__.endswith(".py")
