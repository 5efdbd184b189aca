VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null)
PLATFORMS ?= linux-amd64 linux-arm64 darwin-amd64 darwin-arm64 windows-amd64
BUILD = CGO_ENABLED=0 go build -trimpath -ldflags '-s -w -X main.release=$(VERSION)'

.PHONY: build test lint dist clean

build:
	$(BUILD) -o bin/ ./cmd/irqcheck

test:
	go test ./...

lint:
	go vet ./...
	@unformatted=$$(gofmt -l .); test -z "$$unformatted" || { echo "gofmt would change: $$unformatted"; exit 1; }
	golangci-lint run

# One static binary for each platform, in dist/OS-ARCH.
dist:
	@for platform in $(PLATFORMS); do \
		echo "dist/$$platform"; \
		GOOS=$${platform%-*} GOARCH=$${platform#*-} $(BUILD) -o dist/$$platform/ ./cmd/irqcheck || exit 1; \
	done

clean:
	rm -rf bin dist
