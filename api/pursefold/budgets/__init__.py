"""A budget's life: making, changing and erasing one."""
