#!/usr/bin/env bash
# The network that the Makefile hands to cargo: EVALFILE, or else the one in the environment.
set -euo pipefail
network() { make --silent --eval 'network: ; @echo "$$PLYOMETER_NETWORK"' network "$@"; }
export PLYOMETER_NETWORK=inherited
[ "$(network)" = inherited ]
[ "$(network EVALFILE=given)" = given ]
echo "EVALFILE wins, and without it PLYOMETER_NETWORK is kept"
