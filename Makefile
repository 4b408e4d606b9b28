# The build contract of OpenBench: `make EXE=name EVALFILE=network` leaves `name` in this folder.
EXE ?= plyometer
SUFFIX := $(if $(filter Windows_NT,$(OS)),.exe)

# `make TUNE=1` declares the search's tunables as UCI options, for SPSA.
FEATURES := $(if $(TUNE),--features tune)

export PLYOMETER_NETWORK := $(EVALFILE)

# The short search makes a damaged EVALFILE fail the build, whose log OpenBench shows.
.PHONY: engine
engine:
	cargo build --release --locked --target-dir target $(FEATURES)
	target/release/plyometer$(SUFFIX) bench 1
	cp target/release/plyometer$(SUFFIX) "$(EXE)$(SUFFIX)"
