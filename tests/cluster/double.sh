#!/bin/sh
# The app of the split report. It tells the test, whose folder is $1, which unit has begun on which
# host, and waits while the test has the gate locked.
host=$(uname -n)
unit=$STEPCHAIN_AS_OF-$(cksum <Input/trades.csv | cut -d ' ' -f 1)
echo "$host $unit $$ $(cut -d ' ' -f 22 /proc/$$/stat)" >>"$1/units"
flock --shared "$1/gate" true
exec "$(dirname "$0")/../chaos/double.sh"
