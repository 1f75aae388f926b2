EXTENSION = pg_schemareg
EXTVERSION := $(shell sed -n "s/^default_version = '\(.*\)'/\1/p" $(EXTENSION).control)
MODULE_big = $(EXTENSION)

PG_CONFIG ?= pg_config
PKG_CONFIG ?= pkg-config
PG_RELEASE := $(word 2,$(shell $(PG_CONFIG) --version))

# Objects of different PostgreSQL releases, or built with other flags, each get a folder.
BUILD ?= build/pg$(PG_RELEASE)$(if $(WERROR),-werror)$(if $(ASSERTS),-asserts)$(if $(SANITIZE),-sanitize)
TOP = .
comma = ,

.DEFAULT_GOAL = all
-include protobuf.mk

# NO_HTTP=1 builds absent.c in place of the rest of src/server/.
SOURCES := $(filter-out src/server/$(if $(NO_HTTP),%,absent.c),$(sort $(shell find src -name '*.c'))) \
	$(if $(NO_HTTP),src/server/absent.c) $(filter %.c,$(GENERATED_SOURCES))
OBJS = $(patsubst %.c,$(BUILD)/%.o,$(SOURCES:./%=%))

SQL_PARTS = $(sort $(wildcard sql/[0-9][0-9]_*.sql))
CREATE_SCRIPT = build/$(EXTENSION)--$(EXTVERSION).sql
UPGRADE_SCRIPTS = $(patsubst sql/upgrade/%,build/%,$(wildcard sql/upgrade/$(EXTENSION)--*--*.sql))
DATA_built = $(CREATE_SCRIPT) $(UPGRADE_SCRIPTS)

REGRESS = $(sort $(basename $(notdir $(wildcard test/sql/*.sql))))
REGRESS_OPTS = --inputdir=test --outputdir=. --encoding=UTF8 --no-locale

LIBRARIES = jansson avro-c libprotobuf-c libpcre2-8 libzstd liblzma $(if $(NO_HTTP),,libmicrohttpd gnutls)
PG_CPPFLAGS := -Isrc -Ibuild/generated -isystem $(shell $(PG_CONFIG) --includedir-server) \
	$(if $(ASSERTS),-DUSE_ASSERT_CHECKING=1) $(shell $(PKG_CONFIG) --cflags $(LIBRARIES))
PG_CFLAGS = -std=gnu11 -fno-semantic-interposition -Wall -Wextra -Wno-unused-parameter -Wno-missing-field-initializers \
	-Wno-declaration-after-statement $(if $(WERROR),-Werror) \
	$(if $(SANITIZE),-fsanitize=address$(comma)undefined -fno-sanitize-recover=all)
SHLIB_LINK := -Wl,--version-script=$(BUILD)/exports.map $(shell $(PKG_CONFIG) --libs $(LIBRARIES)) -lbz2 -lm
EXTRA_CLEAN = build

# Nothing here gains from JIT inlining, and bitcode would make clang a requirement.
override with_llvm = no

PGXS := $(shell $(PG_CONFIG) --pgxs)
include $(PGXS)

.DELETE_ON_ERROR:

$(BUILD)/%.o: %.c | $(GENERATED_SOURCES) check-libraries
	@$(MKDIR_P) $(@D)
	$(COMPILE.c) -MMD -MP -o $@ $<

-include $(OBJS:.o=.d)

# src/formats/avro/codec.c declares a private struct of avro-c, and says how to add a release.
AVRO_C_RELEASES = 1.9 1.10 1.11 1.12
AVRO_C_VERSION = $(shell $(PKG_CONFIG) --modversion avro-c)

check-libraries:
	@$(PKG_CONFIG) --print-errors --exists $(LIBRARIES)
	$(if $(filter $(AVRO_C_RELEASES:%=%.%),$(AVRO_C_VERSION)),,$(if $(AVRO_C_VERSION),$(error \
		avro-c $(AVRO_C_VERSION) is not supported: src/formats/avro/codec.c relies on a private \
		struct, whose layout is known only for $(AVRO_C_RELEASES))))

# Changes when a part is added or removed, or another folder's objects are to be linked.
build/parts: FORCE
	@$(MKDIR_P) $(@D)
	@echo $(OBJS) $(SQL_PARTS) | cmp -s - $@ || echo $(OBJS) $(SQL_PARTS) >$@

$(CREATE_SCRIPT): $(SQL_PARTS) build/parts
	cat $(SQL_PARTS) >$@

# A line "\ir ../PART.sql" stands for that part of the install script.
$(UPGRADE_SCRIPTS): build/%: sql/upgrade/% sql/upgrade/owner.sql $(SQL_PARTS) build/parts
	awk '$$1 == "\\ir" { if (system("cat $(<D)/" $$2)) exit 1; next } { print }' $< >$@

# The server and all its libraries share one namespace, so only entry points are exported:
# SQL-callable functions and the workers' *_main.  (-fvisibility=hidden needs PostgreSQL 16.)
# For the same reason a call of jansson's json_object() would reach the server's, and crash it.
$(BUILD)/exports.map: $(OBJS) build/parts
	@if nm -A --undefined-only $(OBJS) | grep -w 'U json_object'; then \
		echo 'json_object() is also a PostgreSQL function: use json_pack("{}")' >&2; exit 1; fi
	@{ echo '{ global: _PG_init; Pg_magic_func; pg_finfo_*; *_main;'; \
		nm --defined-only $(OBJS) | sed -n 's/.* T pg_finfo_\(.*\)/\1;/p'; \
		echo 'local: *; };'; } >$@

$(shlib): $(BUILD)/exports.map

include console.mk

# For scripts/lint.
print-compile-flags: $(GENERATED_SOURCES)
	@echo $(CPPFLAGS) -std=gnu11

# The archive for PGXN, from the last commit.  It has the console ready built, and so needs no Node.
dist: console
	git archive --format=zip --prefix=$(EXTENSION)-$(EXTVERSION)/console/built/ \
		$$(printf -- '--add-file=%s ' $(CONSOLE)/*) --prefix=$(EXTENSION)-$(EXTVERSION)/ \
		--output=$(EXTENSION)-$(EXTVERSION).zip HEAD

.PHONY: FORCE check-libraries dist print-compile-flags
