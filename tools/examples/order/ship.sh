#!/bin/sh
# The order saga's depot, for `engine-ctl worker`. The parcel's number comes from the step id, so a
# repeat is the same parcel.
set -eu

address=$(jq -r '.to // empty')
if [ -z "$address" ]; then
    echo "the order has no address" >&2
    exit 65 # failed for good
fi

parcel=$(echo "$STEPCHAIN_STEP_ID" | sha256sum | cut -c 1-16)
mkdir -p depot
printf '%s: shipped to %s\n' "$STEPCHAIN_RUN_ID" "$address" >"depot/$parcel"
echo "parcel $parcel has left" >&2
jq -n --arg parcel "$parcel" '{parcel: $parcel}'
