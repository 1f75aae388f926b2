# Builds build/bench/avro_parse, optimized as the extension is.  avro_parse.py runs this.

TOP := $(abspath ../..)
BUILD = $(TOP)/build/bench
MODE_FLAGS = -O2 -ffunction-sections -fdata-sections
.DEFAULT_GOAL = $(BUILD)/avro_parse

include $(TOP)/test/formats.mk

# format.c names every format; the linker drops the table that needs the others.
SOURCES = avro_parse.c ../unit/host.c $(wildcard $(TOP)/src/formats/base/*.c $(TOP)/src/formats/avro/*.c)

$(BUILD)/avro_parse: $(call objects_of,$(SOURCES))
	@$(CC) -Wl,--gc-sections $^ $(FORMATS_LIBS) -o $@
