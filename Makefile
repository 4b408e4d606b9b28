# The build contract of OpenBench: `make EXE=name EVALFILE=network` leaves `name` in this folder.
EXE ?= plyometer
SUFFIX := $(if $(filter Windows_NT,$(OS)),.exe)

# 1 declares the search's tunables as UCI options. OpenBench cannot pass it, so set it on an SPSA branch.
TUNE ?= 0
FEATURES := $(if $(filter 1,$(TUNE)),--features tune)

ifneq ($(EVALFILE),)
export PLYOMETER_NETWORK := $(EVALFILE)
endif

# The short search makes a damaged EVALFILE fail the build, whose log OpenBench shows.
.PHONY: engine
engine:
	cargo build --release --locked --target-dir target $(FEATURES)
	target/release/plyometer$(SUFFIX) bench 1
	cp target/release/plyometer$(SUFFIX) "$(EXE)$(SUFFIX)"
