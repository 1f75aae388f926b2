# libFuzzer targets, under AddressSanitizer and UndefinedBehaviorSanitizer.
#
#   make                             build every fuzz_*.c
#   make fuzz_json SECONDS=600       run one
#   make check SECONDS=10            run each in turn
#
# A target starts from seeds/NAME/ and uses NAME.dict, where those exist.  What it
# learns, and any input that fails, is kept under build/fuzz/.  Each target calls
# host_reset() from test/unit/host.h after an input.

TOP := $(abspath ../..)
BUILD = $(TOP)/build/fuzz
CC = clang
SANITIZERS = -fsanitize=address,undefined -fno-sanitize-recover=all
MODE_FLAGS = -DUSE_ASSERT_CHECKING -O1 -fno-omit-frame-pointer -fsanitize=fuzzer-no-link $(SANITIZERS)
SECONDS = 600
.DEFAULT_GOAL = all

include $(TOP)/test/formats.mk

TARGETS = $(basename $(wildcard fuzz_*.c))

.PHONY: all check $(TARGETS)

all: $(addprefix $(BUILD)/,$(TARGETS))

check: $(TARGETS)

$(TARGETS): %: $(BUILD)/%
	@mkdir -p $(BUILD)/corpus/$@
	$< -max_total_time=$(SECONDS) -timeout=60 -print_final_stats=1 -artifact_prefix=$(BUILD)/$@- \
		$(addprefix -dict=,$(wildcard $@.dict)) $(FUZZ_FLAGS) \
		$(BUILD)/corpus/$@ $(wildcard seeds/$@)

$(addprefix $(BUILD)/,$(TARGETS)): $(BUILD)/%: $(BUILD)/test/fuzz/%.o $(FORMATS_OBJECTS)
	@$(CC) -fsanitize=fuzzer $(SANITIZERS) $^ $(FORMATS_LIBS) -o $@

$(BUILD)/fuzz_jwt: $(BUILD)/src/server/auth/jwt.o
