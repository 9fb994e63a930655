.DEFAULT_GOAL := help
.PHONY: help build install demo test race lint cross bench bench-test conformance record clean

GOLANGCI_LINT = $(shell cd tools && go tool -n golangci-lint)
# Between them these compile every file: the second has neither the assembly nor the Linux system calls.
PLATFORMS = linux/amd64 windows/arm64
QUERIES = 5000
SEED = 1

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-11s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build ./tenon
	CGO_ENABLED=0 go build -trimpath ./cmd/tenon

install: ## Install tenon in Go's bin directory
	CGO_ENABLED=0 go install -trimpath ./cmd/tenon

demo: ## Take the tour of the join strategies
	go run ./cmd/tenon demo

test: ## Run the tests, then the SQL scripts again with the costly assertions on
	go test ./...
	go test -tags invariants ./internal/sqltest

race: ## Run the tests under the race detector (needs a C compiler)
	go test -race -short ./...

lint: ## Check all code with gofmt, go vet and golangci-lint (needs a C compiler, for bench/)
	@unformatted=$$(gofmt -l .) && test -z "$$unformatted" || { echo "needs gofmt: $$unformatted"; exit 1; }
	go vet ./...
	go vet -tags invariants ./...
	cd bench && go vet ./...
	"$(GOLANGCI_LINT)" run
	"$(GOLANGCI_LINT)" run --build-tags invariants
	cd bench && "$(GOLANGCI_LINT)" run

cross: ## Check that each platform builds without cgo
	for platform in $(PLATFORMS); do \
		CGO_ENABLED=0 GOOS=$${platform%/*} GOARCH=$${platform#*/} go build ./... || exit 1; \
	done

bench: ## Time a suite beside DuckDB: make bench SUITE=equi ARGS=...
	cd bench && go run . $(ARGS) $(SUITE)

bench-test: ## Run the tests of bench/ (needs a C compiler)
	cd bench && go test ./...

conformance: ## Compare with a scratch PostgreSQL: make conformance [QUERIES=n] [SEED=n] [CORPORA=dir] [POSTGRES=postgres://...]
	go run ./internal/conformance random --postgres "$(POSTGRES)" --seed $(SEED) --queries $(QUERIES)
ifdef CORPORA
	go run ./internal/conformance scripts --postgres "$(POSTGRES)" $(wildcard $(CORPORA)/sqllogictest/*.test $(CORPORA)/postgres/*.sql)
endif

record: ## Rewrite the SQL scripts' answers from PostgreSQL: make record POSTGRES=postgres://... [SCRIPT=name]
	@test -n "$(POSTGRES)" || { echo "set POSTGRES to the connection string of a user who may create databases"; exit 2; }
	@go test ./internal/sqltest -count=1 -run 'TestRecord/$(SCRIPT)' -record "$(POSTGRES)"

clean: ## Remove what build made
	rm -f tenon tenon.exe
