# Turns docs/cli.md into a man page. Usage: awk -v version=1.0.0 -f man.awk docs/cli.md

BEGIN {
  print ".\\\" -*- coding: utf-8 -*-"
  print ".TH HARNESS 1 \"\" \"harness " version "\""
  print ".SH NAME"
  print "harness \\- signed evidence that a project's checks passed"
}
/^## harness$/ { print ".SH DESCRIPTION"; next }
/^##+ / {
  if (!commands++) print ".SH COMMANDS"
  sub(/^#+ /, "")
  gsub(/-/, "\\-")
  print ".SS " $0
  next
}
/^```/ { is_help = !is_help; print is_help ? ".nf" : ".fi"; next }
is_help {
  # Examples must paste as they were typed, and no line may read as a request.
  gsub(/\\/, "\\e")
  gsub(/-/, "\\-")
  gsub(/'/, "\\(aq")
  gsub(/`/, "\\(ga")
  print "\\&" $0
}
