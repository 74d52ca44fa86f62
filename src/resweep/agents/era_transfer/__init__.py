"""An untold agent that keeps a posterior over earlier worlds. Start at agent.py."""

from resweep.agents.era_transfer.agent import EraTransfer

__all__ = ["EraTransfer"]
