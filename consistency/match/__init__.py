"""Align, diff and judge: functions of outlines and a resolver."""
