"""Drawing curves, rankings and worlds from frames that are already measured."""
