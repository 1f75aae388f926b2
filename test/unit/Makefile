# Unit tests of the formats, under AddressSanitizer and UndefinedBehaviorSanitizer.
#
#   make check                       every test_*.c
#   make test_json                   one program
#   make test_json ONLY=comment      those of its tests whose name has this in it
#
# Any other .c file here is support code, linked into each program that uses it.

TOP := $(abspath ../..)
BUILD = $(TOP)/build/unit
MODE_FLAGS = -DUSE_ASSERT_CHECKING -O1 -fno-omit-frame-pointer -Wno-clobbered \
	-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
.DEFAULT_GOAL = all

include $(TOP)/test/formats.mk

TESTS = $(basename $(wildcard test_*.c))
SUPPORT_OBJECTS = $(call objects_of,$(filter-out test_%.c host.c,$(wildcard *.c)))

.PHONY: all check $(TESTS)

all: $(addprefix $(BUILD)/,$(TESTS))

check: all
	@status=0; for test in $(TESTS); do $(BUILD)/$$test || status=1; done; exit $$status

$(TESTS): %: $(BUILD)/%
	@$< $(ONLY)

$(BUILD)/libsupport.a: $(SUPPORT_OBJECTS)
	@$(RM) $@ && $(AR) rcs $@ $^

$(addprefix $(BUILD)/,$(TESTS)): $(BUILD)/%: $(BUILD)/test/unit/%.o $(FORMATS_OBJECTS) \
		$(BUILD)/libsupport.a
	@$(CC) $(MODE_FLAGS) $^ $(FORMATS_LIBS) -o $@
