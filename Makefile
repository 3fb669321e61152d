PREFIX ?= /usr/local
# SANITIZE=address (with undefined behaviour) or SANITIZE=thread builds and tests a variant.
SANITIZE ?=
# Python packages and engines are large, so they live outside the checkout.
CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/icekeel
JOBS ?= $(shell nproc)

BUILD := build$(if $(SANITIZE),/$(SANITIZE))
LIBRARIES := libmicrohttpd gnutls jansson libpq libcrypto zlib libxxhash inih uuid libcurl expat \
	libzstd snappy

CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes -Wvla
BRANCH_GUARD_x86_64 := -fcf-protection=full
BRANCH_GUARD_aarch64 := -mbranch-protection=standard
FLAGS_ := -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=3 -fstack-protector-strong -fstack-clash-protection \
	$(BRANCH_GUARD_$(shell uname -m)) -fno-strict-aliasing -fno-delete-null-pointer-checks
FLAGS_address := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
FLAGS_thread := -fsanitize=thread
# Only gcc defines this name by itself.
FLAGS_fuzzer := $(FLAGS_address) -fsanitize=fuzzer-no-link -D__SANITIZE_ADDRESS__
# Expanded late: the packages may be installed by this very run of make.
INCLUDES = -std=c11 -D_GNU_SOURCE -Iserver -I$(BUILD)/generated \
	$(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(LIBRARIES)))
COMPILE = $(CC) $(INCLUDES) $(WARNINGS) $(FLAGS_$(SANITIZE)) -fPIE -pthread $(CPPFLAGS) $(CFLAGS)
LINK = $(CC) $(FLAGS_$(SANITIZE)) -pie -pthread $(CFLAGS) -Wl,-z,relro,-z,now,-z,noexecstack \
	$(LDFLAGS)
LDLIBS = $(shell pkg-config --libs $(LIBRARIES))

SOURCES := $(wildcard server/*/*.c)
UNIT_SOURCES := $(wildcard tests/unit/*.c tests/unit/*/*.c)
C_FILES = $(shell find server tests -name '*.[ch]')
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o)
UNIT_OBJECTS := $(UNIT_SOURCES:%.c=$(BUILD)/%.o)
FUZZ_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/fuzz/*.c tests/fuzz/targets/*.c))
MIGRATIONS := $(sort $(wildcard migrations/*.sql))
CONSOLE := server/api/console
CONSOLE_FILES := $(sort $(wildcard $(addprefix $(CONSOLE)/*.,html css js svg)))
SCRIPTS = .ci/run $(wildcard deploy/debian/p*) $(shell find deploy tests -name '*.sh')
MAN_PAGE := $(PREFIX)/share/man/man1/icekeel.1

VENV := $(CACHE)/venv
BIOME := BIOME_CONFIG_PATH=tests/console/biome.json $(CACHE)/biome/bin/biome
TEST_SETTINGS := ICEKEEL_TEST_BINARY=$(abspath $(BUILD)/icekeel) ICEKEEL_TEST_CACHE=$(CACHE)
PYTEST := $(TEST_SETTINGS) $(VENV)/bin/pytest -c tests/pyproject.toml
# Black-box tests wait a lot, so there are more workers than cores. Each has its own servers.
WORKERS ?= 4
SIDE_BY_SIDE := -n $(WORKERS) --dist loadfile

.PHONY: all run install deb clean format lint bench drill test test-unit test-blackbox \
	test-concurrency test-console test-engines test-packaging packages-build packages-test \
	packages-lint packages-engines packages-packaging fuzz fuzz-api
MAKEFLAGS += --no-print-directory

all: packages-build
	@$(MAKE) -s -j$(JOBS) $(BUILD)/icekeel

run: all
	@deploy/install-packages.sh dev
	@exec $(BUILD)/icekeel dev $(ARGS)

install: all
	install -D -m 755 $(BUILD)/icekeel "$(DESTDIR)$(PREFIX)/bin/icekeel"
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/share/doc/icekeel" README.md LICENSE
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/share/doc/icekeel/docs" docs/*
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/share/doc/icekeel/openapi" openapi/*.yaml
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/share/doc/icekeel/monitoring" deploy/monitoring/*
	install -D -m 644 /dev/null "$(DESTDIR)$(MAN_PAGE)"
	deploy/man/render.sh $(BUILD)/icekeel "$(PREFIX)/share/doc/icekeel" > "$(DESTDIR)$(MAN_PAGE)"

deb: all
	@deploy/install-packages.sh deb
	@rm -rf $(BUILD)/deb
	@$(MAKE) -s install PREFIX=/usr DESTDIR=$(BUILD)/deb/root
	@deploy/debian/build.sh $(BUILD)/deb $(BUILD)

clean:
	rm -rf build

# Tests

test: test-unit test-blackbox

test-unit: packages-test
	@$(MAKE) -s -j$(JOBS) $(BUILD)/unit-tests $(BUILD)/fuzz-replay
	$(BUILD)/unit-tests
	$(BUILD)/fuzz-replay tests/fuzz/corpus

test-blackbox: all packages-test
	$(PYTEST) $(SIDE_BY_SIDE) tests/blackbox $(ARGS)

test-concurrency: all packages-test
	$(PYTEST) $(SIDE_BY_SIDE) tests/blackbox -m concurrency $(ARGS)

test-console: all packages-test
	@deploy/install-packages.sh browser
	$(PYTEST) tests/console $(ARGS)

test-engines: all packages-engines
	$(PYTEST) tests/engines $(ARGS)

test-packaging: all packages-packaging
	$(PYTEST) tests/packaging $(ARGS)

bench: all packages-test
	@deploy/install-packages.sh engines
	@$(MAKE) -s $(BUILD)/floor
	@$(TEST_SETTINGS) PYTHONPATH=tests $(VENV)/bin/python -m bench $(ARGS)

drill: all packages-test
	@deploy/install-packages.sh drill
	@$(TEST_SETTINGS) PYTHONPATH=tests $(VENV)/bin/python -m drill $(ARGS)

fuzz: packages-build
	@deploy/install-packages.sh fuzz
	@$(MAKE) -s -j$(JOBS) SANITIZE=fuzzer CC=clang build/fuzzer/fuzzer
	@tests/fuzz/run.sh build/fuzzer "$(TARGET)" $(or $(DURATION),60) $(ARGS)

# It has Python packages of its own, since they bring plugins that would slow down every pytest.
fuzz-api: all
	@deploy/install-packages.sh dev test sandbox
	@tests/tools/install-python.sh $(CACHE)/schemathesis tests/fuzz/api/requirements.txt
	$(TEST_SETTINGS) tests/fuzz/api/sandbox.sh $(CACHE)/schemathesis/bin/pytest \
		-c tests/pyproject.toml --noconftest -q tests/fuzz/api $(ARGS)

lint: packages-lint $(BUILD)/generated/migrations.inc $(BUILD)/generated/console.inc
	clang-format --dry-run --Werror $(C_FILES)
	tests/tools/check-layers.sh
	$(COMPILE) -Werror -fsyntax-only -Itests/unit -Itests/fuzz $(filter %.c,$(C_FILES))
	printf '%s\n' $(SOURCES) | xargs -P$(JOBS) -I{} clang-tidy --quiet {} -- $(INCLUDES) $(WARNINGS)
	$(VENV)/bin/ruff check --no-cache tests
	$(VENV)/bin/ruff format --no-cache --check tests
	shellcheck $(SCRIPTS)
	$(BIOME) check --error-on-warnings $(CONSOLE)
	tsc --project tests/console/tsconfig.json

format: packages-lint
	clang-format -i $(C_FILES)
	$(VENV)/bin/ruff format --no-cache tests
	$(BIOME) check --write $(CONSOLE)

# What each target needs from the system and from PyPI

packages-build:
	@deploy/install-packages.sh build

packages-test:
	@deploy/install-packages.sh build dev test
	@tests/tools/install-python.sh $(VENV) tests/requirements.txt

packages-lint: packages-test
	@deploy/install-packages.sh lint
	@tests/tools/install-conda.sh $(CACHE)/biome biome=2.4.10

packages-packaging: packages-test
	@deploy/install-packages.sh deb packaging monitoring
	@tests/tools/install-python.sh $(VENV) tests/packaging/requirements.txt

packages-engines: packages-test
	@deploy/install-packages.sh engines
	@tests/tools/install-python.sh $(VENV) tests/engines/requirements.txt
	@$(TEST_SETTINGS) PYTHONPATH=tests $(VENV)/bin/python -m support.engines

# Building

$(BUILD)/icekeel: $(OBJECTS)
	$(LINK) -o $@ $^ $(LDLIBS)

$(BUILD)/unit-tests: $(UNIT_OBJECTS) $(filter-out %/cli/main.o,$(OBJECTS))
	$(LINK) -o $@ $^ $(LDLIBS) $(shell pkg-config --libs check)

# The fuzz targets have stand-ins for these, which need a connection or a database.
STAND_INS := MHD_lookup_connection_value MHD_lookup_connection_value_n http_client_send \
	gate_check_secret gate_check_token guard_count_failure
FUZZED := $(filter-out %/cli/main.o,$(OBJECTS))
LINK_FUZZED = $(LINK) $(STAND_INS:%=-Xlinker --wrap=%)

$(BUILD)/fuzz-replay: $(filter-out %/libfuzzer.o %/mutate.o,$(FUZZ_OBJECTS)) $(FUZZED)
	$(LINK_FUZZED) -o $@ $^ $(LDLIBS)

$(BUILD)/fuzzer: $(filter-out %/replay.o,$(FUZZ_OBJECTS)) $(FUZZED)
	$(LINK_FUZZED) -fsanitize=fuzzer -o $@ $^ $(LDLIBS)

$(BUILD)/floor: $(BUILD)/tests/bench/floor.o
	$(LINK) -o $@ $^ $(shell pkg-config --libs libmicrohttpd libpq)

$(BUILD)/%.o: %.c Makefile
	@mkdir -p $(@D)
	@echo "cc $<"
	$(COMPILE) $(if $(filter tests/%,$<),-Itests/unit -Itests/fuzz) -MMD -MP -c -o $@ $<

$(BUILD)/server/metastore/migrations.o: $(BUILD)/generated/migrations.inc
$(BUILD)/server/api/console.o: $(BUILD)/generated/console.inc

$(BUILD)/generated/migrations.inc: $(MIGRATIONS)
$(BUILD)/generated/console.inc: $(CONSOLE_FILES)

# One initialiser for each file: its name, less any .sql, and its text as a string of escapes.
$(BUILD)/generated/migrations.inc $(BUILD)/generated/console.inc:
	@mkdir -p $(@D)
	@for file in $^; do \
		echo "{\"$$(basename $$file .sql)\","; \
		od -An -v -tx1 $$file | sed 's/ /\\x/g; s/.*/"&"/'; \
		echo "},"; \
	done > $@

-include $(OBJECTS:.o=.d) $(UNIT_OBJECTS:.o=.d) $(FUZZ_OBJECTS:.o=.d)
