#!/bin/sh
# Runs a command only after a person has approved it:  deploy-gate.sh ./deploy production
set -eu

# Exit code 0 means "answered", not "yes", so the answer itself is checked.
answer=$(askbridge ask "Run this now? $*" -o Approve -o Reject --no-text --irreversible --expires 3600)
if [ "$answer" != Approve ]; then
    echo "Not approved." >&2
    exit 1
fi
exec "$@"
