# The C files that Protobuf support generates.  The includer sets TOP to the repository's root.

PROTOBUF_INCLUDE ?= /usr/include
PROTOC_C ?= protoc-c

GENERATED_DIR := $(TOP)/build/generated
GENERATED_SOURCES := $(GENERATED_DIR)/descriptor.pb-c.c $(GENERATED_DIR)/builtin_imports.c
GENERATED_HEADERS := $(GENERATED_DIR)/descriptor.pb-c.h

OWN_IMPORTS_DIR := $(TOP)/src/formats/protobuf/imports
OWN_IMPORTS := $(sort $(wildcard $(OWN_IMPORTS_DIR)/*/*.proto $(OWN_IMPORTS_DIR)/*/*/*.proto))
SYSTEM_IMPORTS := $(patsubst %,$(PROTOBUF_INCLUDE)/google/protobuf/%.proto, \
	any api descriptor duration empty field_mask source_context struct timestamp type wrappers)

# Including this file must not change what a bare "make" builds.
GOAL_BEFORE_PROTOBUF := $(.DEFAULT_GOAL)

# Some members become bytes, which is the same on the wire: a default may hold a zero byte, options
# are read by their definitions, extensions included, and source locations are not read at all.
# The members of editions are put in here, since the system's file may be older than they are.
$(GENERATED_DIR)/descriptor.proto: $(PROTOBUF_INCLUDE)/google/protobuf/descriptor.proto $(TOP)/protobuf.mk
	mkdir -p $(@D)
	sed -E -e 's/^package .*/package pb;/' \
		-e 's/optional [A-Za-z]+ (default_value|options|source_code_info) =/optional bytes \1 =/' \
		-e '/^ *optional .* (edition|visibility) = [0-9]+;/d' \
		-e 's/^message FileDescriptorProto \{/& optional int32 edition = 14;/' \
		-e 's/^message DescriptorProto \{/& optional int32 visibility = 11;/' \
		-e 's/^message EnumDescriptorProto \{/& optional int32 visibility = 6;/' \
		$< > $@

$(GENERATED_DIR)/%.pb-c.c $(GENERATED_DIR)/%.pb-c.h: $(GENERATED_DIR)/%.proto
	$(PROTOC_C) --proto_path=$(@D) --c_out=$(@D) $<

$(GENERATED_DIR)/builtin_imports.c: $(OWN_IMPORTS_DIR)/embed.sh $(SYSTEM_IMPORTS) $(OWN_IMPORTS)
	mkdir -p $(@D)
	sh $< $(foreach f,$(SYSTEM_IMPORTS),$(f:$(PROTOBUF_INCLUDE)/%=%) $(f)) \
		$(foreach f,$(OWN_IMPORTS),$(f:$(OWN_IMPORTS_DIR)/%=%) $(f)) > $@.tmp
	mv $@.tmp $@

.SECONDARY: $(GENERATED_SOURCES) $(GENERATED_HEADERS)
.DEFAULT_GOAL := $(GOAL_BEFORE_PROTOBUF)
