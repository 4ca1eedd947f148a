#!/bin/sh
# A step's input is on standard input and its result goes to standard output, both as JSON.
# `engine-ctl help worker` has the exit statuses and the environment.
read -r name
case $name in
\"*) printf '"Hello, %s\n' "${name#\"}" ;;
*)
    echo "the name must be a string" >&2
    exit 65
    ;;
esac
