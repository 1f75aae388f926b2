# Builds src/formats/ without PostgreSQL, for the unit tests, fuzzers and benchmarks.
# The including Makefile sets TOP, BUILD and MODE_FLAGS.

-include $(TOP)/protobuf.mk

PACKAGES = jansson libpcre2-8 libprotobuf-c
FORMATS_CPPFLAGS := -I$(TOP)/src -I$(TOP)/build/generated -I$(TOP)/test/unit -D_GNU_SOURCE \
	-DCORPUS_DIR='"$(abspath $(TOP))/../shared/corpus"' $(shell pkg-config --cflags $(PACKAGES))
WARNINGS = -Wall -Wextra -Werror -Wno-unused-parameter -Wno-missing-field-initializers
FORMATS_LIBS := $(shell pkg-config --libs $(PACKAGES)) -lavro -lz -llzma -lzstd -lbz2 -lsnappy -lm

objects_of = $(patsubst $(abspath $(TOP))/%.c,$(BUILD)/%.o,$(abspath $(1)))

FORMATS_OBJECTS = $(call objects_of,$(shell find $(TOP)/src/formats -name '*.c') \
	$(GENERATED_SOURCES) $(TOP)/test/unit/host.c)

$(BUILD)/%.o: $(TOP)/%.c | $(GENERATED_SOURCES)
	@mkdir -p $(@D)
	@echo "  CC $*.c"
	@$(CC) -std=gnu11 -g $(MODE_FLAGS) $(WARNINGS) $(FORMATS_CPPFLAGS) -MMD -MP -c $< -o $@

.SECONDARY:

-include $(shell find $(BUILD) -name '*.d' 2>/dev/null)
