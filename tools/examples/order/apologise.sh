#!/bin/sh
# The order saga's last word to a customer whose order failed, for `engine-ctl worker`.
set -eu

cause=$(jq -r .failure.message)
letter=$(echo "$STEPCHAIN_STEP_ID" | sha256sum | cut -c 1-16)
mkdir -p letters
printf '%s: sorry, %s\n' "$STEPCHAIN_RUN_ID" "$cause" >"letters/$letter"
