"""Tests of one nominal or ordinal column."""
