_target_: resweep.worlds.drawn.Redraw
share: 0.3
draw: 1
