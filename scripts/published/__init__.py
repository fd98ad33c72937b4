"""The parts of check_builds.py."""
