# The web console's files: built with Node, or taken from console/built in a release archive.

CONSOLE := $(or $(wildcard console/built),build/console)
CONSOLE_SOURCES := $(shell find console/src -type f ! -name '*.d.ts') console/build.mjs
CONSOLE_HOME = $(DESTDIR)$(datadir)/$(EXTENSION)/console

console: $(CONSOLE)/index.html

build/console/index.html: $(CONSOLE_SOURCES) console/package-lock.json
	[ console/node_modules/.package-lock.json -nt console/package-lock.json ] || \
		npm ci --prefix console --omit=dev --ignore-scripts --no-audit --no-fund --loglevel=error
	node console/build.mjs $(@D)

all: console-if-possible
console-if-possible:
	@{ [ -d console/built ] || command -v npm >/dev/null; } && $(MAKE) --no-print-directory console || \
		echo 'The console was left out: building it needs Node 18 or later, npm and its packages.' >&2

install: install-console
install-console: console-if-possible
	@rm -rf '$(CONSOLE_HOME)'
	@if [ -f $(CONSOLE)/index.html ]; then \
		$(MKDIR_P) '$(CONSOLE_HOME)' && $(INSTALL_DATA) $(CONSOLE)/* '$(CONSOLE_HOME)/'; fi

uninstall: uninstall-console
uninstall-console:
	rm -rf '$(DESTDIR)$(datadir)/$(EXTENSION)'

.PHONY: console console-if-possible install-console uninstall-console
