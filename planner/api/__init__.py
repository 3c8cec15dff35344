"""The functions behind `import planner`. The command line calls the same ones."""
