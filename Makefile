BENCHMARKS := $(or $(ONLY),$(patsubst bench/%/main.go,%,$(wildcard bench/*/main.go)))
LIVE := $(or $(ONLY),$(filter-out lib,$(patsubst scripts/live/%.sh,%,$(wildcard scripts/live/*.sh))))

.PHONY: demo test race lint bench live

# Generates the shop example and runs a conversation with it.
demo:
	go generate ./examples/shop/...
	go run ./examples/shop/demo

test:
	go test -timeout 20m ./...

# The race detector needs cgo, and so a C compiler.
race:
	go test -race ./runtime/agent/... ./runtime/store/... ./runtime/tool/...

lint: bin/golangci-lint bin/python/bin/mypy
	go vet -tags live ./...
	bin/golangci-lint run ./...
	cd bench && go generate ./... && ../bin/golangci-lint run ./...
	go tool agentica-gen check ./...
	bin/python/bin/ruff check .
	bin/python/bin/ruff format --check .
	for config in $$(git ls-files '*pyproject.toml'); do (cd $$(dirname $$config) && $(CURDIR)/bin/python/bin/mypy) || exit 1; done

# Prints each figure beside its peer and target. ONLY=name picks one benchmark.
bench:
	@cd bench && status=0 && for name in $(BENCHMARKS); do \
		go generate ./$$name/... && go run ./$$name || status=1; \
	done; exit $$status

# Installs real servers and models, and tests against them on loopback. ONLY=name picks one.
live:
	@status=0; for name in $(LIVE); do bash scripts/live/$$name.sh || status=1; done; exit $$status

bin/golangci-lint: tools/go.mod
	cd tools && go build -o ../$@ github.com/golangci/golangci-lint/v2/cmd/golangci-lint

bin/python/bin/mypy: tools/requirements.txt
	python3 -m venv bin/python
	bin/python/bin/pip install --quiet --requirement $<
	touch $@
