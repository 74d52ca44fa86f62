"""Writing into a folder of the user's. Every command's output goes through `claim`."""

from resweep.files.output import Output, check_writable, claim, new_subfolder
from resweep.files.record import MANIFEST, figure_files

__all__ = ["MANIFEST", "Output", "check_writable", "claim", "figure_files", "new_subfolder"]
