"""The lab: every lesson live in a browser. It knows a lesson only by its signature."""
