"""Tests of one continuous column."""
