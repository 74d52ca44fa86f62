# Several changes at once. `change=[a,b]` is short for this.
# Those that build another world, such as `move_walls`, come first; the rest apply in order.
changes: ???
