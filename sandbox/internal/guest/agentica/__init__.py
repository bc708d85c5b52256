"""The guest side of the sandbox. Scripts and preludes use `agentica.host`."""
