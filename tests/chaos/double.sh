#!/bin/sh
# A report's app. It leaves a process behind, which the compute node must end, dead or alive.
sleep 900 >/dev/null 2>&1 &
sleep 0.05
awk -F, 'NR == 1 { print "book,amount"; next } { print $1 "," 2 * $2 }' \
    Input/trades.csv >Output/doubles.csv
