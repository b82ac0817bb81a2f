#!/bin/sh
# Runs a command only after a person has allowed it:  deploy-gate.sh ./deploy production
# It exits with the command's own code, or with 125 if the command was not approved.
exec askbridge run --reason "A deploy." --irreversible --expires 3600 -- "$@"
