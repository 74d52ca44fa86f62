_target_: resweep.worlds.sysadmin.SysAdmin
computers: 4
top_worth: 1
layout: 0
per_run: false
suggests:
  before: 300
  after: 300
